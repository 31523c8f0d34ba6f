"""The answer to a problem."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from goengine.board.points import Colour

# What the other side is given when a result must hold without ko. It must outlast a group's own threats.
KO_THREATS = 12


class Fate(IntEnum):
    """What becomes of the target, from the worst for the defender to the best."""

    DEAD = 0  # even if the defender has ko threats
    KO_FOR_ATTACKER = 1  # a ko that the attacker wins if neither has threats, as whoever takes it first does
    KO_FOR_DEFENDER = 2
    SEKI = 3  # It cannot be captured, even if the attacker has ko threats, but it cannot be sure of two eyes.
    ALIVE = 4

    @property
    def is_ko(self) -> bool:
        return self in (Fate.KO_FOR_ATTACKER, Fate.KO_FOR_DEFENDER)


@dataclass(frozen=True)
class Variation:
    """A line of play, and the fate that it leads to."""

    first: Colour  # The players take turns from this one.
    line: tuple[str, ...]  # vertices, or "pass"
    fate: Fate | None  # None if the network cannot tell
    proven: bool

    @property
    def moves(self) -> list[tuple[Colour, str]]:
        return [(self.first.opponent if turn % 2 else self.first, vertex) for turn, vertex in enumerate(self.line)]

    @property
    def status(self) -> str:
        return "unknown" if self.fate is None else "ko" if self.fate.is_ko else self.fate.name.lower()


@dataclass(frozen=True)
class Solution:
    """A problem as it was understood, and its answer. Stones and points are vertices, top row first."""

    defender: Colour
    target: tuple[str, ...]  # the stones at stake; the first is one of their largest chain
    region: tuple[str, str]  # the bottom left and the top right corner
    best: Variation  # best play by both sides
    moves: tuple[str, ...]  # the first moves that work, best first
    otherwise: Variation  # best play if the other side moves first
    enclosure: tuple[str, ...] = ()  # the points that a proof covers
    is_settled: bool = False  # whether passing is as good as any move; `moves` is then no full list
    is_complete: bool = False  # whether every other first move is proved not to work
    variations: tuple[Variation, ...] = ()  # other first moves and other answers, if they were asked for
    tried: Variation | None = None  # the moves that the caller tried, and best play after them

    @property
    def status(self) -> str:
        """After best play: "alive", "dead", "seki", "ko" or "unknown"."""
        return self.best.status

    @property
    def move(self) -> str:
        return self.moves[0]

    @property
    def proven(self) -> bool:
        return self.best.proven

    @property
    def line(self) -> tuple[str, ...]:
        return self.best.line

    def as_opinion(self) -> "Solution":
        """Return the same answer without any claim to a proof."""
        best, otherwise, *others = (
            replace(each, proven=False) for each in (self.best, self.otherwise, *self.variations)
        )
        return replace(self, best=best, otherwise=otherwise, variations=tuple(others), enclosure=(), is_complete=False)

    def takes_ko_first(self, variation: Variation) -> Colour | None:
        if variation.fate is None or not variation.fate.is_ko:
            return None
        return self.defender if variation.fate == Fate.KO_FOR_DEFENDER else self.defender.opponent

    def works(self, variation: Variation) -> bool | None:
        """Return whether a variation is as good as best play for the player to move, or None if that is not known."""
        if variation.fate is None or self.best.fate is None:
            return None
        gain = variation.fate - self.best.fate
        return gain >= 0 if self.best.first == self.defender else gain <= 0

    def to_json(self) -> dict[str, Any]:
        def described(variation: Variation) -> dict[str, Any]:
            taker = self.takes_ko_first(variation)
            return {
                "status": variation.status,
                "takes_ko_first": taker and str(taker),
                "proven": variation.proven,
                "line": list(variation.line),
            }

        return {
            **described(self.best),
            "move": self.move,
            "moves": list(self.moves),
            "settled": self.is_settled,
            "all_moves_read": self.is_complete,
            "to_move": str(self.best.first),
            "defender": str(self.defender),
            "target": self.target[0],
            "stones": list(self.target),
            "region": list(self.region),
            "enclosure": list(self.enclosure),
            "other_side_first": described(self.otherwise),
            **({"tried": described(self.tried) | {"works": self.works(self.tried)}} if self.tried else {}),
        }
