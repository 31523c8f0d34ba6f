"""Positions with known answers, one JSON object to a line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from goengine.board.game import Game


def read_cases(path: Path) -> Iterator[tuple[dict[str, Any], Game]]:
    """Each has `size`, `komi`, `rules`, the `black` and `white` stones, the `moves` played next, and `to_move`."""
    for case in map(json.loads, path.read_bytes().splitlines()):
        game = Game(case["size"], case["komi"], case["rules"])
        game.set_up(case["black"], case["white"])
        game.handicap = 0  # Any bonus is in the komi already.
        for move in case["moves"]:
            game.play(*move)
        if game.to_move.letter != case["to_move"].upper():
            game.set_up(to_move=case["to_move"])
        yield case, game
