"""Amateur ranks. A rank is a number of stones above 1 dan: 20k is -20, 1k is -1, 1d is 0 and 5d is 4."""

import re

from goengine.errors import GoError

_RANK = re.compile(r"([0-9]{1,2})[ -]?(k|kyu|d|dan)[?*]?")
_MOST_KYU = 30
_MOST_DAN = 9


def parse_rank(text: str) -> int:
    """Read a rank such as "5k", "5 kyu" or "2D". A server's mark after it, as in "5k?", is ignored."""
    if match := _RANK.fullmatch(text.strip().lower()):
        number = int(match[1])
        is_kyu = match[2].startswith("k")
        if 1 <= number <= (_MOST_KYU if is_kyu else _MOST_DAN):
            return -number if is_kyu else number - 1
    raise GoError(f"{text!r} is not a rank; ranks go from {_MOST_KYU}k to 1k, and on from 1d to {_MOST_DAN}d")


def rank_name(rank: float) -> str:
    """Return the name of the nearest rank, such as "5k"."""
    nearest = round(rank)
    return f"{-nearest}k" if nearest < 0 else f"{nearest + 1}d"
