"""Tuning by play: pairs of games on an executor, and the folder that lets it resume.

tune.json    the format's version, the settings, and the progress
tuned.toml   the values so far, as a file for --config
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

from goengine.arena.luggage import Luggage
from goengine.arena.openings import Openings
from goengine.arena.outcome import FORFEITS, Outcome
from goengine.arena.settings import Settings
from goengine.arena.spsa import Parameter, Values, directions, gain, nudged
from goengine.arena.store import check_same
from goengine.arena.table import Pairing, Table
from goengine.errors import GoError
from goengine.files import write_atomically, write_json
from goengine.jobs.executor import Executor
from goengine.locks import claim_folder, locked

VERSION = 1
_REPORT_GAMES = 20


@dataclass
class State:
    values: Values
    games: int = 0
    forfeits: int = 0
    seconds: float = 0.0

    def assignments(self) -> str:
        return " ".join(f"--set {name}={value:.3g}" for name, value in self.values.items())


class _PairTable:
    """A worker that plays an opening twice, with the colours swapped."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def __call__(self, pairing: Pairing) -> list[Outcome]:
        return [self._table(pairing._replace(number=pairing.number + swap))[0] for swap in (0, 1)]

    def close(self) -> None:
        self._table.close()


class Tuning:
    def __init__(self, settings: Settings, openings: Openings, parameters: Sequence[Parameter], seed: int) -> None:
        self._settings, self._openings, self._parameters, self._seed = settings, openings, parameters, seed
        self._fixed = settings.to_json() | openings.to_json() | {"--parameter": [asdict(each) for each in parameters]}
        self.state = State({each.name: each.start for each in parameters})

    def run(
        self,
        games: float,
        seconds: float,
        executor: Executor,
        luggage: Luggage,
        folder: Path | None,
        report: Callable[[str], None],
    ) -> None:
        """Go on until either limit. `state` stays valid if this is interrupted."""
        with ExitStack() as stack:
            if folder:
                self._open(folder, stack)
            state = self.state
            if state.games:
                report(f"Resuming {folder}; games already played: {state.games}")
            zero = time.monotonic() - state.seconds
            table, pairings = _PairTable(Table(self._settings, luggage)), self._pairings(games, zero + seconds)
            for pair in stack.enter_context(closing(executor.run(table, pairings))):
                state.seconds, lead = time.monotonic() - zero, sum(2 * outcome.points - 1 for outcome in pair)
                share = lead * gain(max(state.games / games, state.seconds / seconds))
                signs = directions(self._parameters, self._seed, pair[0].number)
                state.values, state.games = nudged(self._parameters, state.values, signs, share), state.games + 2
                state.forfeits += sum(outcome.ending in FORFEITS for outcome in pair)
                if folder:
                    self._save(folder)
                if state.games % _REPORT_GAMES == 0:
                    report(f"{state.games} games, {state.seconds / 60:.1f} min: {state.assignments()}")

    def _pairings(self, games: float, until: float) -> Iterator[Pairing]:
        """Each is made when a place is free, from the values as they are then."""
        for number, opening in islice(zip(count(1, 2), self._openings), self.state.games // 2, None):
            if number > games or time.monotonic() >= until:
                return
            signs = directions(self._parameters, self._seed, number)
            plus, minus = (nudged(self._parameters, self.state.values, signs, share) for share in (1, -1))
            yield Pairing(number, opening, parameters=(plus, minus))

    def _open(self, folder: Path, stack: ExitStack) -> None:
        path = folder / "tune.json"
        claim_folder(path, "holds no tuning")
        stack.enter_context(locked(folder, "tuning"))
        if path.exists():
            settings, state = _read(path)
            check_same(folder, "tuning", settings, self._fixed)
            if state.values.keys() != self.state.values.keys():
                raise GoError(f"{path} is damaged")
            self.state = state

    def _save(self, folder: Path) -> None:
        content = {"version": VERSION, "settings": self._fixed, "state": asdict(self.state)}
        write_json(folder / "tune.json", content)
        lines = ["version = 1", "", "[set]", *(f"{name} = {value:.4g}" for name, value in self.state.values.items())]
        write_atomically(folder / "tuned.toml", "".join(f"{line}\n" for line in lines).encode())


def _read(path: Path) -> tuple[dict[str, Any], State]:
    try:
        content = json.loads(path.read_bytes())
        if (version := content["version"]) == VERSION:
            state = content["state"]
            values = {name: float(value) for name, value in state["values"].items()}
            counts = int(state["games"]), int(state["forfeits"]), float(state["seconds"])
            return dict(content["settings"]), State(values, *counts)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise GoError(f"{path} is damaged") from error
    raise GoError(f"{path} is in format {version!r}, and this version of goengine reads only format {VERSION}")
