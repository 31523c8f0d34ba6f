"""The games in a results folder. Each has an SGF file and then a JSON file, which is what makes it count."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from goengine.arena.outcome import Outcome
from goengine.files import write_atomically, write_json
from goengine.folders import reading

_RESULT = re.compile(r"0|[BW]\+\S+")


def save_game(folder: Path, outcome: Outcome, sgf: bytes) -> None:
    stem = folder / f"game-{outcome.number:06}"
    write_atomically(stem.with_suffix(".sgf"), sgf)
    write_json(stem.with_suffix(".json"), asdict(outcome))


def read_outcomes(folder: Path) -> list[Outcome]:
    return [_read_outcome(path) for path in sorted(folder.glob("game-*.json"))]


def _read_outcome(path: Path) -> Outcome:
    with reading(path, "; delete it to have that game played again"):
        fields = json.loads(path.read_bytes())
        a_moves, b_moves = map(int, fields["moves"])
        a_seconds, b_seconds = map(float, fields["seconds"])
        number, length = (int(fields[key]) for key in ("number", "length"))
        result, ending, detail = (str(fields[key]) for key in ("result", "ending", "detail"))
        if not _RESULT.fullmatch(result) or path.stem != f"game-{number:06}":
            raise ValueError(path)
    return Outcome(number, result, ending, detail, length, (a_moves, b_moves), (a_seconds, b_seconds))
