"""A game against the user, and its SGF file. What SGF has no property for is JSON, in a private one."""

import json
import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from goengine.arena.clock import MatchTime, RefereeClock
from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.engine.level import parse_level
from goengine.errors import GoError
from goengine.files import data_folder, write_atomically
from goengine.records.reading import Record, parse_records, read_bytes
from goengine.records.writing import game_to_sgf

FORMAT_VERSION = 1

_PROPERTY = "GOENGINE"
_FACTS = ("PB", "PW", "BR", "WR", "DT")
_WRITTEN = {_PROPERTY, *_FACTS, "GM", "FF", "CA", "AP", "SZ", "KM", "RU", "HA", "RE", "AB", "AW", "AE", "PL", "B", "W"}


@dataclass
class SavedGame:
    game: Game
    colour: Colour  # the user's
    level: str
    path: Path | None = None  # None until it is first saved, in the data folder
    control: MatchTime | None = None
    clock: RefereeClock | None = None  # the user's, under that control
    has_teacher: bool = False
    is_rated: bool = False  # whether level auto has followed its result
    result: str = ""  # as in SGF
    facts: dict[str, str] = field(default_factory=dict)  # names, ranks and the date, by their SGF names

    def to_sgf(self) -> bytes:
        state = {
            "version": FORMAT_VERSION,
            "user": self.colour.letter,
            "level": self.level,
            "teacher": self.has_teacher,
            "rated": self.is_rated,
        }
        if self.clock:
            state |= {"time": str(self.control), "seconds": round(self.clock.seconds, 1), "periods": self.clock.count}
        level = parse_level(self.level)
        engine = self.colour.opponent.letter
        usual = {f"P{self.colour.letter}": "You", "DT": time.strftime("%Y-%m-%d")}
        ours = {f"P{engine}": "goengine", f"{engine}R": self.level if level and not level.is_auto else ""}
        return game_to_sgf(self.game, **usual | self.facts | ours | {"RE": self.result, _PROPERTY: json.dumps(state)})

    def save(self) -> None:
        self.path = self.path or _new_path()
        write_atomically(self.path, self.to_sgf())


def _new_path() -> Path:
    folder = data_folder() / "games"
    folder.mkdir(parents=True, exist_ok=True)
    stem = time.strftime("%Y-%m-%d-%H%M")
    number = 1
    while True:
        path = folder / (f"{stem}-{number}.sgf" if number > 1 else f"{stem}.sgf")
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        number += 1


def load_game(path: Path) -> SavedGame:
    """Go on from any record. It is saved back only if `play` wrote it, and nothing has been added that would be lost.

    In another program's record the user has the move, against level auto. Raise GoError if it cannot be read.
    """
    record, *others = parse_records(read_bytes(path))
    game = record.game()
    facts = {name: text for name, text in record.info.items() if name in _FACTS}
    saved = SavedGame(game, game.to_move, "auto", facts=facts)
    if text := record.tree().text(_PROPERTY):
        try:
            _restore(saved, json.loads(text))
        except GoError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
            raise GoError(f"its property {_PROPERTY} is damaged") from error
        saved.result = record.info.get("RE", "")
        saved.path = path if _has_only_ours(record) and not others else None
    return saved


def _restore(saved: SavedGame, state: dict[str, Any]) -> None:
    if state["version"] != FORMAT_VERSION:
        raise GoError(f"format version {state['version']!r} needs a newer goengine")
    parse_level(state["level"])
    saved.level = state["level"]
    saved.colour = Colour.parse(state["user"])
    saved.has_teacher = bool(state["teacher"])
    saved.is_rated = bool(state["rated"])
    if "time" in state:
        saved.control = MatchTime.parse(state["time"])
        saved.clock = RefereeClock(saved.control)
        saved.clock.seconds = float(state["seconds"])
        saved.clock.count = int(state["periods"])
        if not 0 <= saved.clock.available < math.inf:
            raise ValueError


def _has_only_ours(record: Record) -> bool:
    return all(len(node.children) <= 1 and node.properties.keys() <= _WRITTEN for node in record.tree().main_line())
