"""A match or a tournament: the games that are still to play, handed to an executor."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Protocol

from goengine.arena.luggage import Luggage
from goengine.arena.openings import Openings
from goengine.arena.outcome import Outcome
from goengine.arena.settings import Settings
from goengine.arena.store import open_store
from goengine.arena.table import Pairing, Table
from goengine.jobs.executor import Executor


class Scoreboard(Protocol):
    """A match's `Standings`, or a `Tournament`."""

    outcomes: dict[int, Outcome]  # by number

    @property
    def decision(self) -> str | None:
        """What has been shown, if no more games are needed."""

    def pairings(self, openings: Openings, games: int) -> Iterable[Pairing]: ...

    def add(self, outcome: Outcome) -> None: ...

    def progress(self, outcome: Outcome) -> str: ...

    def to_json(self) -> dict[str, Any]: ...

    def to_text(self) -> str: ...


def play_games(
    settings: Settings,
    openings: Openings,
    games: int,
    board: Scoreboard,
    executor: Executor,
    luggage: Luggage,
    folder: Path | None,
    report: Callable[[str], None],
) -> None:
    """Play until each two engines have `games` games, or there is a decision. `board` stays valid if interrupted."""
    with ExitStack() as stack:
        store = stack.enter_context(open_store(folder, settings.to_json() | openings.to_json())) if folder else None
        if store and store.outcomes:
            for outcome in store.outcomes:
                if _turn(outcome.number, len(settings.commands)) <= games:
                    board.add(outcome)
            report(f"Resuming {folder}; games already played: {len(board.outcomes)}")
        if board.decision:
            return
        pairings = (pairing for pairing in board.pairings(openings, games) if pairing.number not in board.outcomes)
        for outcome, sgf in stack.enter_context(closing(executor.run(Table(settings, luggage), pairings))):
            if store:
                store.add(outcome, sgf)
            board.add(outcome)
            report(board.progress(outcome))
            if board.decision:
                return


def _turn(number: int, engines: int) -> int:
    """Return which game between its two engines a game is, from 1."""
    return (number - 1) // (engines * (engines - 1)) * 2 + 2 - number % 2
