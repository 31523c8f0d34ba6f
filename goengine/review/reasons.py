"""Why a mistake is one, in words.

A reason is given only if the board shows it and the search agrees that it matters. Otherwise the most that is said is
where the ownership changed.
"""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from goengine.board.game import Game
from goengine.board.points import Colour, coordinates
from goengine.features.inspect import liberties_of, liberty_counts, read_ladder, vital_points
from goengine.review.review import ReviewedMove

SWING = 0.4  # a change in ownership, which runs from -1 to 1, that shows that some points were at stake
SETTLED = 0.35  # ownership beyond which stones count as alive, or as dead
LEAST_GROUP = 3  # stones
LEAST_LADDER = 5  # moves; a shorter chase is no ladder to a human eye
LEAST_AREA_LOSS = 1.0  # points
_AREAS = (
    ("in the lower left", "on the lower side", "in the lower right"),
    ("on the left side", "in the centre", "on the right side"),
    ("in the upper left", "on the upper side", "in the upper right"),
)


def find_reason(move: ReviewedMove) -> str:
    """Return a phrase such as "runs a ladder that fails", or "" if nothing can be shown."""
    case = _Case(move)
    checks = (case.lost_ladder, case.broken_ladder, case.self_atari, case.missed_capture, case.missed_vital_point)
    return next(filter(None, (check() for check in (*checks, case.life_and_death, case.area))), "")


class _Case:
    def __init__(self, move: ReviewedMove) -> None:
        self.move, self.before, self.after = move, move.before.game, move.after.game
        self.us, self.them = move.colour, move.colour.opponent
        self.owned_before, self.owned_after = move.before.ownership(self.us), move.after.ownership(self.us)
        self.liberties_before, self.liberties_after = liberty_counts(self.before), liberty_counts(self.after)
        self.quiet = self.before.prisoners(self.us) == self.after.prisoners(self.us)
        self.chain = next((chain for chain in self.after.chains() if move.vertex in chain), [])

    def lost_ladder(self) -> str:
        runners = [stone for stone in self.chain if self.liberties_before.get(stone) == 1]
        if runners and self.quiet and self.liberties_after[self.move.vertex] == 2:
            captured, line = read_ladder(self.after, self.move.vertex)
            if captured and len(line) + 1 >= LEAST_LADDER and self._mean(self.owned_after, self.chain) < SETTLED:
                return "runs a ladder that fails"
        return ""

    def broken_ladder(self) -> str:
        for chain in self._put_in_atari(self.after):
            captured, line = read_ladder(self.after, chain[0])
            if not captured and len(line) >= LEAST_LADDER and self._mean(self.owned_after, chain) < 0:
                return f"chases {chain[0]} in a ladder that is broken"
        return ""

    def self_atari(self) -> str:
        reply = self.move.after.search.best.vertex
        if self.chain and self.quiet and liberties_of(self.after, self.move.vertex) == [reply]:
            return f"self-atari: {reply} captures {_stones(len(self.chain))}"
        return ""

    def missed_capture(self) -> str:
        best = self.before.copy()
        if not best.is_legal(self.us, self.move.best):
            return ""
        best.play(self.us, self.move.best)
        taken = [stone for stone in self.after.stones(self.them) if not best.stone_at(stone)]
        if taken and self._swing(taken) >= SWING:
            return f"misses the capture of {_stones(len(taken))} with {self.move.best}"
        for chain in self._put_in_atari(best):
            if self._swing(chain) >= SWING:
                captured, line = read_ladder(best, chain[0])
                if captured:
                    how = "in a ladder" if len(line) >= LEAST_LADDER else f"with {self.move.best}"
                    return f"misses the capture of {_stones(len(chain))} at {chain[0]} {how}"
        return ""

    def missed_vital_point(self) -> str:
        if self.move.best in vital_points(self.before) and self._swing([self.move.best]) >= SWING:
            return f"misses the vital point of the nakade at {self.move.best}"
        return ""

    def life_and_death(self) -> str:
        changed: dict[Colour | None, list[list[str]]] = {self.us: [], self.them: []}
        for chain in self.before.chains():
            if self._mean(self.owned_before, chain) > SETTLED and self._mean(self.owned_after, chain) < -SETTLED:
                changed[self.before.stone_at(chain[0])].append(chain)
        colour = max((self.us, self.them), key=lambda colour: sum(map(len, changed[colour])))
        if sum(map(len, changed[colour])) < LEAST_GROUP:
            return ""
        group = f"{colour.name.title()}'s group at {max(changed[colour], key=len)[0]}"
        return f"{group} dies" if colour == self.us else f"lets {group} live"

    def area(self) -> str:
        losses: Counter[str] = Counter()
        for vertex in self.owned_before:
            column, row = coordinates(vertex)
            name = _AREAS[_third(row, self.before.height)][_third(column, self.before.width)]
            losses[name] += round(100 * self._swing([vertex]))
        name, hundredths = losses.most_common(1)[0]
        return f"the loss is largest {name}" if hundredths >= 100 * LEAST_AREA_LOSS else ""

    def _put_in_atari(self, game: Game) -> list[list[str]]:
        """Return the opponent's chains that had two liberties before the move and have one in `game`."""
        liberties = liberty_counts(game)
        chains = [chain for chain in game.chains() if game.stone_at(chain[0]) == self.them]
        return [chain for chain in chains if (self.liberties_before.get(chain[0]), liberties[chain[0]]) == (2, 1)]

    def _swing(self, vertices: list[str]) -> float:
        return self._mean(self.owned_before, vertices) - self._mean(self.owned_after, vertices)

    @staticmethod
    def _mean(ownership: dict[str, float], vertices: Iterable[str]) -> float:
        return fmean(ownership[vertex] for vertex in vertices)


def _third(index: int, side: int) -> int:
    return int(3 * (index + 0.5) / side)


def _stones(count: int) -> str:
    return f"{count} stones" if count > 1 else "1 stone"
