"""A match: the games that are still to play, handed to an executor."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from goengine.arena.openings import Openings
from goengine.arena.settings import Settings
from goengine.arena.standings import Standings
from goengine.arena.store import open_store
from goengine.arena.table import Pairing, Table
from goengine.jobs.executor import Executor


def play_match(
    settings: Settings,
    openings: Openings,
    games: int,
    standings: Standings,
    executor: Executor,
    folder: Path | None,
    report: Callable[[str], None],
) -> None:
    """Play until there are `games` games or the SPRT decides. `standings` stays valid if this is interrupted."""
    with ExitStack() as stack:
        store = stack.enter_context(open_store(folder, settings.to_json() | openings.to_json())) if folder else None
        if store and store.outcomes:
            for outcome in store.outcomes:
                if outcome.number <= games:
                    standings.add(outcome)
            report(f"Resuming {folder}; games already played: {len(standings.outcomes)}")
        if standings.decision:
            return
        pairings = (pairing for pairing in _pairings(openings, games) if pairing.number not in standings.outcomes)
        for outcome, sgf in stack.enter_context(closing(executor.run(Table(settings), pairings))):
            if store:
                store.add(outcome, sgf)
            standings.add(outcome)
            report(standings.progress(outcome))
            if standings.decision:
                return


def _pairings(openings: Openings, games: int) -> Iterator[Pairing]:
    for number, opening in zip(range(1, games + 1, 2), openings, strict=False):
        yield Pairing(number, opening)
        if number < games:
            yield Pairing(number + 1, opening)
