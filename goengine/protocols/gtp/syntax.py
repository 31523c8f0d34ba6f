"""GTP's grammar: a line as a request, words as values, and text as a response."""

import codecs
import math
import re
from collections.abc import Sequence
from typing import NamedTuple, NewType

from goengine.board.points import Colour, coordinates
from goengine.errors import GoError

MAX_LINE_BYTES = 64 * 1024

Vertex = NewType("Vertex", str)  # Well formed, but perhaps off the board.

_CONTROL_CHARACTERS = bytes([*range(9), *range(10, 32), 127])
_ID = re.compile(r"[0-9]+")
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_MAX_FAILURE_CHARACTERS = 300


class GtpError(GoError):
    """A refusal in the exact words that controllers match."""


class BadSyntax(GtpError):
    def __init__(self) -> None:
        super().__init__("syntax error")


class CommandLine(NamedTuple):
    id: str  # empty if there is none
    name: str
    words: list[str]
    too_long: bool


def parse_request(line: bytes) -> CommandLine | None:
    """Return what a line asks for, or None if it is blank or a comment and so gets no response."""
    content = line.partition(b"#")[0]
    too_long = len(content) > MAX_LINE_BYTES
    cleaned = content.removeprefix(codecs.BOM_UTF8).translate(None, _CONTROL_CHARACTERS)
    # Bytes that are not UTF-8 may still name a file.
    words = [word.decode("utf-8", "surrogateescape") for word in cleaned.split()]
    if not words and not too_long:
        return None
    number = words.pop(0) if words and _ID.fullmatch(words[0]) else ""
    return CommandLine(number, words[0] if words else "", words[1:], too_long)


def success(number: str, text: str) -> str:
    """Frame a response. A blank line would end it early, so any in `text` is dropped."""
    first, *rest = text.split("\n")
    return "\n".join([f"={number} {first}", *(line for line in rest if line.strip()), "", ""])


def failure(number: str, text: str) -> str:
    return f"?{number} {' '.join(text.split())[:_MAX_FAILURE_CHARACTERS]}\n\n"


def is_colour(word: str) -> bool:
    return word.lower() in ("b", "black", "w", "white")


def is_integer(word: str) -> bool:
    return bool(_INTEGER.fullmatch(word))


def parse_colour(word: str) -> Colour:
    if not is_colour(word):
        raise BadSyntax
    return Colour.parse(word.lower())


def parse_vertex(word: str) -> Vertex:
    if word.lower() == "pass":
        return Vertex("pass")
    try:
        coordinates(word)
    except GoError as error:
        raise BadSyntax from error
    return Vertex(word.upper())


def parse_moves(words: Sequence[str]) -> list[tuple[Colour, Vertex]]:
    """Read COLOUR VERTEX pairs."""
    if len(words) % 2:
        raise BadSyntax
    return list(zip(map(parse_colour, words[::2]), map(parse_vertex, words[1::2]), strict=True))


def parse_integer(word: str) -> int:
    if not is_integer(word):
        raise BadSyntax
    return int(word)


def parse_number(word: str) -> float:
    try:
        number = float(word)
    except ValueError as error:
        raise BadSyntax from error
    if not math.isfinite(number) or "_" in word:
        raise BadSyntax
    return number


def format_number(number: float) -> str:
    """Write a number with a decimal point and no exponent, which is all that some clients can read."""
    text = f"{number:z.6f}".rstrip("0")
    return f"{text}0" if text.endswith(".") else text
