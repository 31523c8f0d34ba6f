"""Tuning by play: pairs of games on an executor, and the folder that lets it resume.

tune.json    the format's version, the settings, and the progress
tuned.toml   the values so far, as a file for --config
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from goengine.arena.openings import Openings
from goengine.arena.outcome import FORFEITS, Outcome
from goengine.arena.runner import GameRunner, Pairing
from goengine.arena.spsa import Parameter, Values, directions, gain, nudged
from goengine.files import write_atomically
from goengine.folders import Folder, open_folder, reading
from goengine.jobs.pool import Pool
from goengine.jobs.shared import share

_REPORT_GAMES = 20


@dataclass
class State:
    values: Values
    games: int = 0
    forfeits: int = 0
    seconds: float = 0.0

    def assignments(self) -> str:
        return " ".join(f"--set {name}={value:.3g}" for name, value in self.values.items())


def _play_pair(runner: GameRunner, pairing: Pairing) -> list[Outcome]:
    """Play an opening twice, with the colours swapped."""
    return [runner.play(pairing._replace(number=pairing.number + swap))[0] for swap in (0, 1)]


class Tuning:
    def __init__(self, openings: Openings, parameters: Sequence[Parameter], seed: int) -> None:
        self._openings = openings
        self._parameters = parameters
        self._seed = seed
        self.state = State({each.name: each.start for each in parameters})

    def run(
        self,
        runner: GameRunner,
        games: float,
        seconds: float,
        executor: Pool,
        results: Path | None,
        report: Callable[[str], None],
    ) -> None:
        """Go on until either limit. `state` stays valid if this is interrupted."""
        parameters = [asdict(each) for each in self._parameters]
        settings = runner.settings.to_json() | self._openings.to_json() | {"--parameter": parameters}
        with open_folder(results / "tune.json", "tuning") if results else nullcontext() as folder:
            if folder and folder.manifest.exists():
                folder.check_settings(settings)
                self._restore(folder)
                report(f"Resuming {results}; games already played: {self.state.games}")
            state = self.state
            zero = time.monotonic() - state.seconds
            play = partial(_play_pair, share(runner))
            for pair in executor.run(partial(play, pairing) for pairing in self._pairings(games, zero + seconds)):
                state.seconds = time.monotonic() - zero
                lead = sum(2 * outcome.points - 1 for outcome in pair)
                step = lead * gain(max(state.games / games, state.seconds / seconds))
                signs = directions(self._parameters, self._seed, pair[0].number)
                state.values = nudged(self._parameters, state.values, signs, step)
                state.games = state.games + 2
                state.forfeits += sum(outcome.ending in FORFEITS for outcome in pair)
                if folder:
                    self._save(folder, settings)
                if state.games % _REPORT_GAMES == 0:
                    report(f"{state.games} games, {state.seconds / 60:.1f} min: {state.assignments()}")

    def _pairings(self, games: float, until: float) -> Iterator[Pairing]:
        """Yield the pairings. Each is made when a worker is free, from the values as they are then."""
        for number, opening in islice(zip(count(1, 2), self._openings), self.state.games // 2, None):
            if number > games or time.monotonic() >= until:
                return
            signs = directions(self._parameters, self._seed, number)
            plus, minus = (nudged(self._parameters, self.state.values, signs, step) for step in (1, -1))
            yield Pairing(number, opening, parameters=(plus, minus))

    def _restore(self, folder: Folder) -> None:
        with reading(folder.manifest):
            stored = folder.stored["state"]
            values = {name: float(stored["values"][name]) for name in self.state.values}
            self.state = State(values, int(stored["games"]), int(stored["forfeits"]), float(stored["seconds"]))

    def _save(self, folder: Folder, settings: dict[str, Any]) -> None:
        folder.write_manifest({"settings": settings, "state": asdict(self.state)})
        lines = ["version = 1", "", "[set]", *(f"{name} = {value:.4g}" for name, value in self.state.values.items())]
        write_atomically(folder.manifest.with_name("tuned.toml"), "".join(f"{line}\n" for line in lines).encode())
