"""The table of presets. It imports nothing slow, so that the command line can read it before the search loads."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from goengine.search.settings import Settings

DEFAULT_PRESET = "zero"

_PUCT = {"puct", "puct_growth", "puct_variance", "first_play", "policy_temperature"}
_ROLLOUTS = {*_PUCT, "expand_after", "replies"}
_ZERO = {"root_first_play", "wide_root_noise", "value_weighting", "bias_correction", "transpositions"}
_BY_ROLLOUTS = Settings(puct_growth=0, puct_variance=1, static_score=0.3, dynamic_score=0, lcb_share=1)


class Preset(NamedTuple):
    """A kind of search. Its evaluator follows from the weights that it uses."""

    name: str
    uses_network: bool
    uses_rollouts: bool
    own_settings: set[str]  # those that it reads, of the ones that not every preset does
    settings: Settings

    def reads(self, name: str) -> bool:
        return name in self.own_settings or not any(name in each.own_settings for each in PRESETS.values())

    def changed(self, settings: Settings, changes: Mapping[str, float | str]) -> Settings:
        """Return changed settings, and warn of each change that has no effect on this preset."""
        wanted = settings.changed(changes)
        ignored = {name: getattr(self.settings, name) for name in changes if not self.reads(name)}
        for name, usual in ignored.items():
            if getattr(wanted, name) != usual:
                _warn_once(f"Warning: preset {self.name} ignores the setting {name}.")
        return wanted


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


_TABLE = (
    Preset("zero", True, False, _PUCT | _ZERO, Settings()),
    Preset("alphago", True, True, {*_ROLLOUTS, "mix", "rollouts"}, replace(_BY_ROLLOUTS, puct=0.8, expand_after=2)),
    Preset(
        "rave",
        False,
        True,
        {*_ROLLOUTS, "rave_visits"},
        replace(_BY_ROLLOUTS, puct=0.3, first_play=0.1, expand_after=4, resign_winrate=0.1),
    ),
    Preset(
        "uct",
        False,
        False,
        {"ucb", "expand_after"},
        Settings(static_score=0, dynamic_score=0, lcb_share=1, resign_winrate=0.05),
    ),
)
PRESETS = {preset.name: preset for preset in _TABLE}
