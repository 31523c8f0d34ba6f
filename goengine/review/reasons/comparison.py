"""The two lines that explain a mistake: the one after the move that was played, and the one after the better move."""

from collections.abc import Collection, Iterable
from statistics import fmean

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.review.lines import play_line
from goengine.review.moves import ReviewedMove, Snapshot
from goengine.review.places import around, clusters, distance, middle

LINE_READ = 8  # moves; the tail of a line rests on a visit or two
LEAST_STAKE = 1.5  # points
STAKE_SHARE = 0.4  # of the loss, which a place must account for to be its cause
CLEAR_SHARE = 0.65  # of a search's visits, which a reply must have for a reason to rest on it alone
_LISTED_STONES = 3


class SearchedLine:
    """A line that starts with the mover's move, and what its search expects. Values are the mover's."""

    def __init__(self, move: ReviewedMove, vertices: Iterable[str], searched: Snapshot) -> None:
        self._colour = move.colour
        self.steps = play_line(move.before.game, move.colour, list(vertices)[:LINE_READ])
        self.vertices = [step.vertex for step in self.steps]
        self.ownership = searched.ownership(move.colour)
        self.lead = move.colour.sign * searched.score_lead

    @property
    def reply(self) -> str:
        """The opponent's first move."""
        return self.vertices[1] if len(self.vertices) > 1 else "pass"

    def moves_of(self, colour: Colour) -> list[str]:
        return [step.vertex for step in self.steps if step.colour == colour and step.vertex != "pass"]

    def hold(self, colour: Colour, vertices: Iterable[str]) -> float:
        """Return how surely a player owns some vertices, from -1 to 1. For that player's stones, 1 is alive."""
        return colour.sign * self._colour.sign * fmean(self.ownership[vertex] for vertex in vertices)

    def links(self, colour: Colour, one: str, other: str, where: Collection[str], least: float) -> bool:
        """Return whether a path within `where` joins two vertices, over points that a player holds by `least`."""
        held = {vertex for vertex in where if self.hold(colour, [vertex]) >= least}
        return any(one in part and other in part for part in clusters(sorted({one, other} | held)))


class Comparison:
    """A move and the better one. `us` is the mover."""

    def __init__(self, move: ReviewedMove) -> None:
        self.move = move
        self.game: Game = move.before.game
        self.us = move.colour
        self.them = move.colour.opponent
        self.played = SearchedLine(move, (move.vertex, *move.punishment), move.after)
        self.better = SearchedLine(move, move.better_line, move.better or move.before)
        self.loss = self.better.lead - self.played.lead
        self.near = 3 if min(self.game.width, self.game.height) > 13 else 2  # lines within which a move is local
        earlier = self.game.moves
        self.last = earlier[-1].vertex if earlier and earlier[-1].colour == self.them else "pass"

    @property
    def is_reply_clear(self) -> bool:
        """Whether the search after the move that was played is of one mind about the opponent's reply."""
        search = self.move.after.search
        return search.best.visits >= CLEAR_SHARE * search.visits

    def is_near(self, one: str, other: str) -> bool:
        return distance(one, other) <= self.near

    def is_far(self, one: str, other: str) -> bool:
        return distance(one, other) > self.near + 1

    def chains(self, colour: Colour) -> list[list[str]]:
        return [chain for chain in self.game.chains() if self.game.stone_at(chain[0]) == colour]

    def lines_for(self, colour: Colour) -> tuple[SearchedLine, SearchedLine]:
        """Return the line that a player would choose, and the other one."""
        return (self.better, self.played) if colour == self.us else (self.played, self.better)

    def swing(self, vertices: Collection[str]) -> float:
        """Return how much less surely the mover owns some vertices after the move that was played, from -2 to 2."""
        return self.better.hold(self.us, vertices) - self.played.hold(self.us, vertices)

    def stake(self, vertices: Collection[str], reach: int = 2) -> float:
        """Return the points that the mover loses on and around some vertices."""
        place = around(self.game, vertices, reach)
        return len(place) * self.swing(place) if place else 0.0

    def explains(self, vertices: Collection[str], reach: int = 2) -> bool:
        """Return whether enough is lost around some vertices for them to be the cause."""
        return self.stake(vertices, reach) >= max(LEAST_STAKE, STAKE_SHARE * self.loss)

    def worth(self, outcome: SearchedLine) -> float | None:
        """Return the points that a line's first move gains over a pass, if a pass was searched."""
        return outcome.lead - self.us.sign * self.move.passed.score_lead if self.move.passed else None


def name(colour: Colour) -> str:
    return colour.name.title()


def stones_name(colour: Colour, stones: Collection[str]) -> str:
    """Name stones, such as "Black's stones C3, C4" or "White's 7 stones around Q4"."""
    if len(stones) > _LISTED_STONES:
        return f"{name(colour)}'s {len(stones)} stones around {middle(stones)}"
    return f"{name(colour)}'s stone{'s' * (len(stones) > 1)} {', '.join(sorted(stones))}"


def points(amount: float) -> str:
    return f"{amount:.0f} point{'s' * (round(amount) != 1)}"
