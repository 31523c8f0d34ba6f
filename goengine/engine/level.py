"""Levels: their names, and how each one chooses among the moves that people of its rank would think of."""

from typing import NamedTuple, Self

from goengine.board.ranks import parse_rank, rank_name
from goengine.errors import GoError

WEAKEST = parse_rank("20k")
STRONGEST = parse_rank("5d")
FIRST_AUTO_RANK = parse_rank("12k")
FULL_STRENGTH = "max"


class Level(NamedTuple):
    rank: int
    is_auto: bool = False  # If so, it plays above or below its rank to keep the game close.

    @property
    def name(self) -> str:
        return f"{'auto-' * self.is_auto}{rank_name(self.rank)}"


def parse_level(text: str) -> Level | None:
    """Read "20k" to "5d", "auto", "auto-8k", or "max", which is None."""
    name = text.strip().lower()
    if name == FULL_STRENGTH:
        return None
    if name == "auto":
        return Level(FIRST_AUTO_RANK, is_auto=True)
    is_auto = name.startswith(("auto-", "auto "))
    refusal = GoError(f"{text!r} is not a level; choose from 20k to 1k, 1d to 5d, auto and max")
    try:
        rank = parse_rank(name[len("auto-") :] if is_auto else name)
    except GoError as error:
        raise refusal from error
    if not WEAKEST <= rank <= STRONGEST:
        raise refusal
    return Level(rank, is_auto)


class Skill(NamedTuple):
    """How a rank chooses. docs/levels.md says how these were calibrated."""

    temperature: float  # of the rank policy
    candidates: float  # moves that are drawn from it and read
    visits: float  # of the search among them
    care: float  # A move that reads a point better is exp(care) times as likely to be played.

    @classmethod
    def of(cls, rank: float) -> Self:
        """Interpolate between the calibrated ranks."""
        rank = min(max(rank, WEAKEST), STRONGEST)
        low = max(each for each in _SKILLS if each <= rank)
        high = min(each for each in _SKILLS if each >= rank)
        share = (rank - low) / (high - low or 1)
        return cls(*(a + share * (b - a) for a, b in zip(_SKILLS[low], _SKILLS[high], strict=True)))


_SKILLS = {
    parse_rank("20k"): Skill(1.05, 1, 1, 0.0),
    parse_rank("15k"): Skill(0.92, 1.4, 1, 0.05),
    parse_rank("10k"): Skill(0.87, 2, 1, 0.1),
    parse_rank("5k"): Skill(0.82, 3, 1, 0.2),
    parse_rank("1d"): Skill(0.7, 5, 1, 0.6),
    parse_rank("5d"): Skill(0.7, 6, 40, 2.0),
}
