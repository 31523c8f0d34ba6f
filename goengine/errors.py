"""The errors that users can cause."""

import math
import reprlib
from numbers import Integral
from typing import Any


class GoError(ValueError):
    """Bad input. The message is one line that names the cause, and is shown without a traceback."""


class IllegalMove(GoError):
    """A move that the rules forbid."""


def check_type(name: str, value: object, kind: Any, wanted: str) -> None:
    if not isinstance(value, kind):
        raise GoError(f"{name} must be {wanted}, not {reprlib.repr(value)}")


def check_number(name: str, value: Any, kind: type, least: float, most: float = math.inf) -> None:
    """Raise GoError unless a value is a number in a range. `kind` is from the module `numbers`."""
    check_type(name, value, kind, "a whole number" if kind is Integral else "a number")
    if not least <= value <= most:
        raise GoError(
            f"{name} must be {f'at least {least}' if most == math.inf else f'from {least} to {most}'}, not {value}"
        )
