"""`goengine tune`."""

import math
from dataclasses import asdict
from typing import Any

import click

from goengine.cli.games import MAX_GAMES, GameOptions, game_options, limit_options, report
from goengine.cli.options import Number
from goengine.errors import GoError
from goengine.search.presets import PRESETS

DEFAULT_MINUTES = 60
_USUAL = {
    "zero": ("puct", "first_play", "policy_temperature", "value_weighting", "dynamic_score"),
    "alphago": ("puct", "first_play", "mix", "rollouts"),
    "rave": ("puct", "first_play", "rave_visits", "policy_temperature"),
    "uct": ("ucb",),
}


@click.command(context_settings={"show_default": True})
@click.option(
    "--parameter",
    "texts",
    metavar="NAME[=START[:STEP]]",
    multiple=True,
    help="A setting to tune. Repeatable.  [default: the preset's main ones]",
)
@click.option("--minutes", type=Number(float, 1e-6, 10**6), help=f"For the whole tuning.  [default: {DEFAULT_MINUTES}]")
@click.option("--games", type=click.IntRange(2, MAX_GAMES), help="Stop after this many games instead.")
@click.option("--preset", type=click.Choice(PRESETS), default="zero", help="The search to tune.")
@click.option("--network", metavar="NAME|PATH", help="Its network.")
@limit_options
@game_options
def tune(
    texts: tuple[str, ...],
    minutes: float | None,
    games: int | None,
    preset: str,
    network: str | None,
    limits: list[str],
    options: GameOptions,
) -> None:
    """Tune settings of the search or of the clock by play.

    What it finds is an estimate: confirm it with `goengine match`.
    """
    from goengine.arena.entrants import our_command, preset_suffix
    from goengine.arena.spsa import Parameter
    from goengine.arena.tuning import Tuning
    from goengine.search.factory import load_weights

    parameters = list(
        {it.name: it for it in (Parameter.parse(t, PRESETS[preset].settings) for t in texts or _USUAL[preset])}.values()
    )
    if not options.time and (idle := [each.name for each in parameters if each.name.startswith("time_")]):
        raise GoError(f"{idle[0]} matters only on a clock: give --time")
    load_weights(preset, network, None, None)  # so that a bad file is found before any game
    command = our_command(f"--preset={preset}", *([f"--network={network}"] if network else []), *limits)
    settings, openings = options.arrange([command] * 2, ["" if network else preset_suffix(preset)] * 2)
    tuning = Tuning(openings, parameters, options.seed)

    def summary() -> tuple[dict[str, Any], str]:
        state = tuning.state
        lines = [f"{each.name:20}{each.start:8.3g} -> {state.values[each.name]:.3g}" for each in parameters]
        return asdict(state), "\n".join(
            [*lines, f"{state.games} games, {state.forfeits} forfeited", state.assignments()]
        )

    seconds = 60 * (minutes or (math.inf if games else DEFAULT_MINUTES))
    with options.showing("tuning", summary), options.open_runner(settings) as (runner, executor):
        tuning.run(runner, games or math.inf, seconds, executor, options.results, report)
