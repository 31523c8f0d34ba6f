"""A match or a tournament on disk.

`match.json` holds the format's version and the settings. Each game has an SGF file and a JSON file; the JSON file is
written second, and it is what makes the game count. Every write is atomic, so a match may be killed at any moment.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from goengine.arena.outcome import Outcome
from goengine.errors import GoError
from goengine.files import write_atomically, write_json
from goengine.locks import claim_folder, locked

VERSION = 1

_MANIFEST = "match.json"
_RESULT = re.compile(r"0|[BW]\+\S+")


class Store:
    """The games in a results folder. Get one from `open_store`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.outcomes = [_read_outcome(path) for path in sorted(folder.glob("game-*.json"))]

    def add(self, outcome: Outcome, sgf: bytes) -> None:
        stem = self._folder / f"game-{outcome.number:06}"
        write_atomically(stem.with_suffix(".sgf"), sgf)
        write_json(stem.with_suffix(".json"), asdict(outcome))


@contextmanager
def open_store(folder: Path, settings: dict[str, Any]) -> Iterator[Store]:
    """Create a results folder, or reopen one that has the same settings, and keep other matches out of it."""
    manifest = folder / _MANIFEST
    claim_folder(manifest, "holds no match")
    with locked(folder, "match"):
        stored = _read_settings(manifest) if manifest.exists() else settings
        store = Store(folder)
        if store.outcomes:  # Until a game has been played, a mistyped command can still be put right.
            check_same(folder, "match", stored, settings)
        write_json(manifest, {"version": VERSION, "settings": settings})
        yield store


def check_same(folder: Path, noun: str, stored: dict[str, Any], settings: dict[str, Any]) -> None:
    for name in settings | stored:
        if stored.get(name) != settings.get(name):
            was, now = (json.dumps(it.get(name), ensure_ascii=False) for it in (stored, settings))
            raise GoError(f"{folder} holds a {noun} with other settings: {name} was {was}, and is now {now}")


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(path.read_bytes())
        version = manifest["version"]
        if version == VERSION:
            return dict(manifest["settings"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise GoError(f"{path} is damaged, or does not describe a match") from error
    raise GoError(f"{path} is in format {version!r}, and this version of goengine reads only format {VERSION}")


def _read_outcome(path: Path) -> Outcome:
    try:
        fields = json.loads(path.read_bytes())
        (a_moves, b_moves), (a_seconds, b_seconds) = map(int, fields["moves"]), map(float, fields["seconds"])
        number, length = int(fields["number"]), int(fields["length"])
        result, ending, detail = (str(fields[key]) for key in ("result", "ending", "detail"))
        if not _RESULT.fullmatch(result) or path.stem != f"game-{number:06}":
            raise ValueError(path)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise GoError(f"{path} is damaged; delete it to have that game played again") from error
    return Outcome(number, result, ending, detail, length, (a_moves, b_moves), (a_seconds, b_seconds))
