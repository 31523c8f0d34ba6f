"""Checking the values in a message."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from goengine.board.points import Colour, to_point, to_vertex, vertex_at
from goengine.errors import GoError
from goengine.protocols.analysis.messages import BadField, Message

_T = TypeVar("_T")
_D = TypeVar("_D")
Reader = Callable[[Any], _T]  # raises GoError

_PAIR = re.compile(r"\( *([0-9]{1,2}) *, *([0-9]{1,2}) *\)")


def required(message: Message, name: str, read: Reader[_T]) -> _T:
    if message.get(name) is None:
        raise BadField(name, f"{name} is missing")
    try:
        return read(message[name])
    except GoError as error:
        raise BadField(name, f"{name}: {error}") from None


def optional(message: Message, name: str, read: Reader[_T], default: _D) -> _T | _D:
    return default if message.get(name) is None else required(message, name, read)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise GoError("expected a string")
    return value


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise GoError("expected true or false")
    return value


def table(value: Any) -> Message:
    if not isinstance(value, dict):
        raise GoError("expected an object")
    return value


def number(least: float, most: float) -> Reader[float]:
    def read(value: Any) -> float:
        if type(value) not in (int, float) or not least <= value <= most:
            raise GoError(f"expected a number from {least:g} to {most:g}")
        return float(value)

    return read


def integer(least: int, most: int) -> Reader[int]:
    def read(value: Any) -> int:
        if type(value) not in (int, float) or not least <= value <= most or value % 1:
            raise GoError(f"expected a whole number from {least} to {most}")
        return int(value)

    return read


def or_in_words(read: Reader[_T]) -> Reader[_T]:
    """Also take a number that is written as a string, as in a configuration file."""

    def read_either(value: Any) -> _T:
        if isinstance(value, str):
            with suppress(ValueError):
                value = float(value)
        return read(value)

    return read_either


def list_of(read_item: Reader[_T], most: int) -> Reader[list[_T]]:
    def read(value: Any) -> list[_T]:
        if not isinstance(value, list) or len(value) > most:
            raise GoError(f"expected a list of at most {most} items")
        return [read_item(item) for item in value]

    return read


def colour(value: Any) -> Colour:
    return Colour.parse(text(value))


def vertex_on(width: int, height: int) -> Reader[str]:
    """Read "D4", "pass", or "(3,15)", which counts from the top left corner."""

    def read(value: Any) -> str:
        if not (pair := _PAIR.fullmatch(text(value))):
            return to_vertex(to_point(value, width, height))
        column, row = int(pair[1]), int(pair[2])
        if column >= width or row >= height:
            raise GoError(f"{value} is off the {width}x{height} board")
        return vertex_at(column, height - 1 - row)

    return read
