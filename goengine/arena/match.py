"""A match or a tournament: the games that are still to play, handed to an executor."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import combinations
from pathlib import Path

from goengine.arena.openings import Openings
from goengine.arena.runner import GameRunner, Pairing
from goengine.arena.standings import Standings
from goengine.arena.store import read_outcomes, save_game
from goengine.arena.tournament import Tournament
from goengine.folders import open_folder
from goengine.jobs.pool import Pool
from goengine.jobs.shared import share


def play_games(
    runner: GameRunner,
    openings: Openings,
    games: int,
    standings: Standings | Tournament,
    executor: Pool,
    results: Path | None,
    report: Callable[[str], None],
) -> None:
    """Play until each two engines have `games` games, or there is a decision. `standings` is valid at any moment."""
    engines = len(runner.settings.commands)
    with ExitStack() as stack:
        if results:
            folder = stack.enter_context(open_folder(results / "match.json", "match"))
            settings = runner.settings.to_json() | openings.to_json()
            if outcomes := read_outcomes(results):  # Until then, a mistyped command can still be put right.
                folder.check_settings(settings)
                for outcome in outcomes:
                    if _turn(outcome.number, engines) <= games:
                        standings.add(outcome)
                report(f"Resuming {results}; games already played: {len(standings.outcomes)}")
            folder.write_manifest({"settings": settings})
        if standings.decision:
            return
        play = partial(GameRunner.play, share(runner))
        missing = (each for each in _schedule(engines, openings, games) if each.number not in standings.outcomes)
        for outcome, sgf in executor.run(partial(play, pairing) for pairing in missing):
            if results:
                save_game(results, outcome, sgf)
            standings.add(outcome)
            report(standings.progress(outcome))
            if standings.decision:
                return


def _schedule(engines: int, openings: Openings, games: int) -> Iterator[Pairing]:
    """Yield rounds in which every two engines play one opening twice, so that it is fair wherever it is stopped."""
    pairs = list(combinations(range(engines), 2))
    for played, opening in zip(range(0, games, 2), openings, strict=False):
        for index, pair in enumerate(pairs):
            first = played * len(pairs) + 2 * index + 1
            yield from (Pairing(first + swap, opening, pair) for swap in range(min(games - played, 2)))


def _turn(number: int, engines: int) -> int:
    """Return which game between its two engines a game is, from 1."""
    return (number - 1) // (engines * (engines - 1)) * 2 + 2 - number % 2
