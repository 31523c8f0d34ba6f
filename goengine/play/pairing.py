"""Making a game even: the handicap between two ranks, and the rank that level auto has reached over past games."""

import json
import re
from contextlib import suppress
from pathlib import Path

from goengine.board.points import Colour
from goengine.engine.level import FIRST_AUTO_RANK, STRONGEST, WEAKEST, Level, parse_level
from goengine.errors import GoError
from goengine.files import data_folder, write_json

FORMAT_VERSION = 1

_MOST_STONES = 9
_POINTS_PER_STEP = 6  # on 19x19; a larger margin moves level auto further
_MOST_STEPS = 3
_UNCOUNTED_STEPS = 2  # after a resignation or a loss on time


def suggested_handicap(ranks_apart: int, size: int) -> int:
    """A stone makes up for one rank on 19x19, and for more on a smaller board. One stone means Black without komi."""
    return min(round(abs(ranks_apart) * size**2 / 361), _MOST_STONES)


def nearest_level(rank: int, is_auto: bool = False) -> Level:
    return Level(min(max(rank, WEAKEST), STRONGEST), is_auto)


def _path() -> Path:
    return data_folder() / "play.json"


def remembered_level(first_rank: int | None = None) -> Level:
    """Return level auto as the last game left it, or else at `first_rank`. A damaged file counts as none."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, GoError):
        stored = json.loads(_path().read_bytes())
        if stored["version"] == FORMAT_VERSION and (level := parse_level(stored["auto"])):
            return level._replace(is_auto=True)
    return nearest_level(FIRST_AUTO_RANK if first_rank is None else first_rank, is_auto=True)


def follow_result(level: Level, user: Colour, result: str, size: int) -> Level:
    """Remember a stronger level auto if the user won, and a weaker if they lost. Return it."""
    steps = _UNCOUNTED_STEPS
    if margin := re.fullmatch(r"[BW]\+([0-9.]+)", result):
        steps = min(1 + int(float(margin[1]) * 19 / size / _POINTS_PER_STEP), _MOST_STEPS)
    direction = result.startswith(user.letter) - result.startswith(user.opponent.letter)
    level = nearest_level(level.rank + direction * steps, is_auto=True)
    _path().parent.mkdir(parents=True, exist_ok=True)
    write_json(_path(), {"version": FORMAT_VERSION, "auto": level.name})
    return level
