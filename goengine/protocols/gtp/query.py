"""The arguments of the analysis commands: [COLOUR] [CENTISECONDS] [KEY VALUE...]..."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING

from goengine.board.points import Colour, coordinates, vertex_at
from goengine.protocols.gtp.syntax import BadSyntax, is_colour, parse_colour, parse_integer, parse_number, parse_vertex
from goengine.search.analysis import Avoid

if TYPE_CHECKING:
    from goengine.board.game import Game

_DETAILS = ("ownershipStdev", "movesOwnership", "movesOwnershipStdev", "noResultValue")
_EXTRAS = ("ownership", "rootInfo", "pvVisits", "pvEdgeVisits", *_DETAILS)
_LEAST_INTERVAL = 0.02  # Reports more frequent than this would crowd out the search.
_MAX_DEPTH = 1_000_000


@dataclass
class AnalyzeArguments:
    kata: bool  # KataGo's form, or else Leela Zero's
    colour: Colour
    interval: float | None = None  # seconds between reports
    min_moves: int = 0
    max_moves: int | None = None
    avoid: list[Avoid] = field(default_factory=list)
    extras: set[str] = field(default_factory=set)
    is_peek: bool = False  # LizGoban's way to ask Leela Zero for one value: an interval of 0

    @property
    def needs_details(self) -> bool:
        return not self.extras.isdisjoint(_DETAILS)


def parse_query(arguments: Iterable[str], game: "Game", kata: bool) -> AnalyzeArguments:
    words = deque(arguments)
    query = AnalyzeArguments(kata, game.to_move)
    allowed: dict[tuple[Colour, int], set[str]] = {}

    def take() -> str:
        if not words:
            raise BadSyntax
        return words.popleft()

    if words and is_colour(words[0]):
        query.colour = parse_colour(take())
    if words and not words[0][0].isalpha():
        words.appendleft("interval")
    while words:
        match take():
            case "interval":
                centiseconds = parse_number(take())
                if centiseconds < 0:
                    raise BadSyntax
                query.interval = max(centiseconds / 100, _LEAST_INTERVAL) if centiseconds else None
                query.is_peek = not (kata or centiseconds)
            case "minmoves":
                query.min_moves = _count(take())
            case "maxmoves":
                query.max_moves = _count(take()) or None
            case "avoid" | "allow" as key:
                colour = parse_colour(take())
                vertices = _vertices(take(), game)
                depth = min(_count(take()), _MAX_DEPTH)
                if key == "avoid":
                    query.avoid.append(Avoid(colour, frozenset(vertices), depth))
                else:
                    allowed.setdefault((colour, depth), set()).update(vertices)
            case key if kata and key in _EXTRAS:
                wanted = take().lower()
                if wanted not in ("true", "false"):
                    raise BadSyntax
                query.extras = query.extras | {key} if wanted == "true" else query.extras - {key}
            case _:
                raise BadSyntax
    everything = frozenset([*game.vertices(), "pass"])
    query.avoid += [Avoid(colour, everything - vertices, depth) for (colour, depth), vertices in allowed.items()]
    return query


def _count(word: str) -> int:
    if (count := parse_integer(word)) < 0:
        raise BadSyntax
    return count


def _vertices(word: str, game: "Game") -> set[str]:
    """Read a list such as "A1,pass,C3:F6", where a colon joins opposite corners of a rectangle."""
    vertices: set[str] = set()
    for item in filter(None, word.split(",")):
        corners = [parse_vertex(corner) for corner in item.split(":", 1)]
        for corner in corners:
            game.point(corner)
        if len(corners) == 1:
            vertices.update(corners)
        else:
            spans = (range(min(ends), max(ends) + 1) for ends in zip(*map(coordinates, corners), strict=True))
            vertices.update(vertex_at(*place) for place in product(*spans))
    return vertices
