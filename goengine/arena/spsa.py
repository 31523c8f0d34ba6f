"""SPSA: nudge every parameter at random, play the nudge against its opposite, and follow the winner.

Each pair of games then says a little about all the parameters at once.
"""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from goengine.errors import GoError
from goengine.search.settings import Settings

_RANGES = {setting.name: setting.metadata["range"] for setting in fields(Settings)}
_STEP_SHARE = 0.4  # A step is by default this share of the value.
_LEAST_STEP = 0.1
# A game won moves a parameter by this share of its step, at first and at last.
_FIRST_GAIN = 0.04
_LAST_GAIN = 0.01

Values = dict[str, float]


@dataclass(frozen=True)
class Parameter:
    name: str
    start: float
    step: float  # large enough for a nudge to change the play, or nothing is learned

    @classmethod
    def parse(cls, text: str, defaults: Settings) -> "Parameter":
        """Read NAME, NAME=START or NAME=START:STEP."""
        name, equals, numbers = text.partition("=")
        start_text, colon, step_text = numbers.partition(":")
        start = float(getattr(defaults.changed({name: start_text if equals else getattr(defaults, name, 0)}), name))
        try:
            step = float(step_text) if colon else max(_STEP_SHARE * start, _LEAST_STEP)
        except ValueError:
            step = math.nan
        if not 0 < step < math.inf:
            raise GoError(f"the step of {name} must be a number above 0, not {step_text!r}")
        return cls(name, start, step)

    def clipped(self, value: float) -> float:
        low, high = _RANGES[self.name]
        return round(min(max(value, low), high), 6)


def directions(parameters: Sequence[Parameter], seed: int, number: int) -> list[int]:
    rng = random.Random(f"{seed} {number}")
    return [rng.choice((-1, 1)) for _ in parameters]


def nudged(parameters: Sequence[Parameter], values: Mapping[str, float], signs: Sequence[int], share: float) -> Values:
    """Move each value by a share of its step."""
    pairs = zip(parameters, signs, strict=True)
    return {each.name: each.clipped(values[each.name] + share * sign * each.step) for each, sign in pairs}


def gain(done: float) -> float:
    """Return the share of a step that a game won is worth, when a share of the tuning is done."""
    return _FIRST_GAIN * (_LAST_GAIN / _FIRST_GAIN) ** min(done, 1)
