"""Reviews, and the analysis of given moves, for callers in Python."""

import io
import json
from collections.abc import Iterable
from typing import Any

from rich.console import Console

from goengine.board.game import Game
from goengine.board.points import Colour, to_vertex
from goengine.engine.engine import Engine
from goengine.errors import GoError
from goengine.records.reading import Record, parse_records
from goengine.records.writing import game_to_sgf
from goengine.review import html_form, json_form, reviewer, sgf_form, terminal
from goengine.review.request import Request, parse_line, parse_moves
from goengine.review.review import Review
from goengine.search.analysis import Avoid, Candidate


class GameReview:
    """A finished review, in each of the forms that `goengine analyze` writes."""

    def __init__(self, review: Review) -> None:
        self._review = review

    def to_dict(self) -> dict[str, Any]:
        return json.loads(json_form.to_json(self._review))

    def to_sgf(self) -> bytes:
        return sgf_form.to_sgf(self._review)

    def to_html(self) -> bytes:
        return html_form.to_html([self._review])

    def __str__(self) -> str:
        text = io.StringIO()
        terminal.show_review(Console(file=text, color_system=None, width=80), self._review)
        return text.getvalue()


def review_game(
    game: Record | Game,
    engine: Engine | None = None,
    *,
    player: str | Colour | None = None,
    moves: str | Iterable[int] = (),
    tries: Iterable[str] = (),
    variations: bool = False,
    visits: int | None = None,
    seconds: float | None = None,
) -> GameReview:
    """Review a game as `goengine analyze` does. Without `visits` or `seconds`, the engine's own limits hold, if any."""
    record = game if isinstance(game, Record) else parse_records(game_to_sgf(game))[0]
    lines = tuple(map(parse_line, [tries] if isinstance(tries, str) else tries))
    listed = moves if isinstance(moves, str) else ",".join(map(str, moves))
    engine = engine or Engine()
    if visits is None and seconds is None:
        visits = engine.visits
        seconds = engine.seconds
    request = Request(
        visits=visits,
        seconds=seconds,
        moves=parse_moves(listed) if listed else (),
        player=None if player is None else str(player),
        tries=lines,
        variations=variations,
    ).focused()
    review = reviewer.prepare(record, request, "game")
    engine.warm_up(game=review.start.game)
    reviewer.run(review, engine, request)
    if review.interrupted:
        raise KeyboardInterrupt
    return GameReview(review)


def analyze_moves(
    game: Game,
    moves: Iterable[str],
    engine: Engine | None = None,
    *,
    colour: Colour | str | None = None,
    visits: int | None = None,
    seconds: float | None = None,
) -> list[Candidate]:
    """Search each of some moves within the limits, and return them with the largest lead first."""
    mover = game.to_move if colour is None else Colour.parse(colour)
    vertices = dict.fromkeys(to_vertex(game.point(move)) for move in ([moves] if isinstance(moves, str) else moves))
    for vertex in vertices:
        game.copy().play(mover, vertex)
    engine = engine or Engine()
    candidates = []
    for vertex in vertices:
        others = Avoid(mover, frozenset({"pass", *game.vertices()} - {vertex}))
        best = engine.analyze(game, mover, visits=visits, seconds=seconds, avoid=[others]).best
        if best.vertex != vertex:
            raise GoError(f"the engine does not play {vertex} here, since some rules forbid it")
        candidates.append(best)
    return sorted(candidates, key=lambda candidate: -candidate.score_lead)
