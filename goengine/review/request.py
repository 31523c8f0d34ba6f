"""What the user asks of a review: which moves, whose, which lines of their own, and how hard to search."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from goengine.board.points import Colour, coordinates
from goengine.board.rules import Rules
from goengine.errors import GoError
from goengine.records.record import Record

MAX_LINE = 50  # moves in a tried line

Span = tuple[int, int | None]  # the first move and the last; None is the end of the game


class Line(NamedTuple):
    """Moves to play, the colours in turn, in place of the game's move `number`."""

    number: int
    vertices: tuple[str, ...]


@dataclass(frozen=True)
class Request:
    """What to review, and how hard. Without `visits` or `seconds`, the whole review fits a time budget."""

    first: int = 1
    last: int | None = None
    visits: int | None = None  # for each position of the quick pass
    seconds: float | None = None
    rules: Rules | None = None
    moves: tuple[Span, ...] = ()  # in place of `first` and `last`
    player: str | None = None  # a name or a colour
    tries: tuple[Line, ...] = ()
    variations: bool = False  # whether to judge the record's own
    deep_visits: int | None = None  # for each deeper search, in place of a multiple of `visits`

    @property
    def spans(self) -> set[Span]:
        """The moves that were chosen, and those that a tried line replaces."""
        return {*(self.moves or [(self.first, self.last)]), *((line.number, line.number) for line in self.tries)}

    @property
    def is_partial(self) -> bool:
        return self.player is not None or (1, None) not in self.spans

    @property
    def is_plain(self) -> bool:
        """Whether it asks for the whole game, of one player or of both, and for no line."""
        return self.spans == {(1, None)} and not self.variations

    def focused(self) -> "Request":
        """Return the request, narrowed to the moves that its lines replace if it asks for nothing else."""
        if self.moves or self.variations:
            return self
        return replace(self, moves=tuple((line.number, line.number) for line in self.tries))

    def numbers(self, length: int) -> list[int]:
        """Return the chosen moves of a game of `length` moves, in order."""
        return sorted(
            {number for first, last in self.spans for number in range(first, min(last or length, length) + 1)}
        )


def parse_moves(text: str) -> tuple[Span, ...]:
    """Read a list such as "60,70,100-110,200-"."""
    spans = []
    for item in re.sub(r"\s*-\s*", "-", text).replace(",", " ").split() or [text]:
        match = re.fullmatch(r"(\d{1,6})(-(\d{1,6})?)?", item)
        first = int(match[1]) if match else 0
        last = first if not (match and match[2]) else int(match[3]) if match[3] else None
        if first < 1 or (last is not None and last < first):
            raise GoError(f"{item!r} is not a move number or a range such as 50-120")
        spans.append((first, last))
    return tuple(spans)


def parse_line(text: str) -> Line:
    """Read a line such as "31:D4,E5"."""
    number, _, moves = text.partition(":")
    vertices = tuple(word.replace("PASS", "pass") for word in moves.upper().replace(",", " ").split())
    if not (re.fullmatch(r"\d{1,6}", number.strip()) and int(number) and vertices):
        raise GoError(f"{text!r} is not a move number and a line, such as 31:D4,E5")
    if len(vertices) > MAX_LINE:
        raise GoError(f"a line may have at most {MAX_LINE} moves")
    for vertex in vertices:
        if vertex != "pass":
            coordinates(vertex)
    return Line(int(number), vertices)


def spans_of(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Return the first and the last of each run of consecutive numbers."""
    chosen = set(numbers)
    firsts = sorted(number for number in chosen if number - 1 not in chosen)
    lasts = sorted(number for number in chosen if number + 1 not in chosen)
    return list(zip(firsts, lasts, strict=True))


def find_player(record: Record, wanted: str) -> Colour:
    """Return the player meant by a colour, a whole name, or some words of a name, in any letter case."""
    words = wanted.casefold().split()
    names = {colour: record.info.get(f"P{colour.letter}", "") for colour in Colour}
    name_words = {colour: name.casefold().split() for colour, name in names.items()}
    found = (
        [colour for colour in Colour if words == [str(colour)]]
        or [colour for colour in Colour if words and words == name_words[colour]]
        or [colour for colour in Colour if words == [colour.letter.lower()]]
        or [colour for colour in Colour if words and {*words} <= {*name_words[colour]}]
    )
    if len(found) == 1:
        return found[0]
    players = " and ".join(f"{colour.name.title()} is {name or 'unnamed'}" for colour, name in names.items())
    raise GoError(f"{wanted!r} names {'both players' if found else 'neither player'}: {players}")
