"""What is known about a game once it is over."""

from dataclasses import dataclass

# Ways to lose that are a fault of the engine, not a matter of its strength.
FORFEITS = ("crash", "hang", "illegal move", "refusal", "time")


@dataclass(frozen=True)
class Outcome:
    """Pairs hold A's value, then B's."""

    number: int  # From 1. A is Black in the odd games, and games 2n-1 and 2n share an opening.
    result: str  # as in SGF: "B+3.5", "W+R", "B+T", "W+F" or "0"
    ending: str  # "resignation", "two passes", "move cap", or one of FORFEITS
    detail: str  # who scored the game, or what went wrong
    length: int  # moves, with the opening
    moves: tuple[int, int]  # chosen by each engine
    seconds: tuple[float, float]  # spent on those

    @property
    def a_is_black(self) -> bool:
        return self.number % 2 == 1

    @property
    def summary(self) -> str:
        return f"{self.result} in {self.length} moves ({'; '.join(filter(None, [self.ending, self.detail]))})"

    @property
    def points(self) -> float:
        """A's: 1, 0.5 or 0."""
        return 0.5 if self.result == "0" else float(self.result.startswith("B") == self.a_is_black)
