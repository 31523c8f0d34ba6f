"""What a search reports, and what it can be told to leave out."""

from collections.abc import Iterable
from dataclasses import dataclass

from goengine.board.points import Colour


@dataclass(frozen=True)
class Details:
    """Means over the positions that the search evaluated. Points are top row first and left to right."""

    ownership: tuple[float, ...]
    ownership_stdev: tuple[float, ...]
    no_result: float  # the chance of an endless repetition


@dataclass(frozen=True)
class Candidate:
    """A move that the search tried. Values are from the view of the player who would make it."""

    vertex: str
    visits: int
    winrate: float  # from 0 to 1, a draw counting a half
    score_lead: float
    score_stdev: float
    prior: float
    lcb: float  # a lower confidence bound on the win rate
    pv: tuple[str, ...]  # the expected line, starting with this move
    pv_visits: tuple[int, ...]
    score_mean: float = 0.0  # the margin that the engine expects its own play to reach
    utility: float = 0.0  # what the search maximises: from -1 for a loss to 1 for a win, plus the score terms
    utility_lcb: float = 0.0
    details: Details | None = None  # if they were asked for


@dataclass(frozen=True)
class Analysis:
    """The state of a search. Values are from the view of `colour`, the player to move."""

    colour: Colour
    visits: int
    winrate: float
    score_lead: float
    score_stdev: float
    candidates: tuple[Candidate, ...]  # best first, and never empty; after one visit, the policy's first choice
    ownership: tuple[float, ...]  # from -1 to 1 for each point, top row first and left to right
    score_mean: float = 0.0
    utility: float = 0.0
    details: Details | None = None

    @property
    def best(self) -> Candidate:
        return self.candidates[0]


@dataclass(frozen=True)
class RootStandings:
    """How the root's moves stand, for deciding when to stop. It is much cheaper to read than an Analysis."""

    visits: int
    kept: int  # of those, from earlier searches
    choices: int  # legal moves, with the pass
    leader: str  # the most visited move
    leader_visits: int
    leader_prior: float
    runner_up_visits: int
    winrate: float  # the leader's
    is_disputed: bool  # whether a move with a fair share of the leader's visits has a better value


@dataclass(frozen=True)
class Avoid:
    """Moves that `colour` may not try in the first `depth` moves of the search. To allow some, avoid all the rest."""

    colour: Colour
    vertices: frozenset[str]
    depth: int = 1


def barred_at_root(avoid: Iterable[Avoid], colour: Colour) -> set[str]:
    return {vertex for rule in avoid if rule.colour == colour and rule.depth > 0 for vertex in rule.vertices}


@dataclass(frozen=True)
class RawEvaluation:
    """A network's prediction of a position, without search, from the view of `colour`, the player to move."""

    colour: Colour
    win: float
    loss: float
    no_result: float
    score_lead: float
    score_mean: float  # the margin that the network expects its own play to reach
    score_stdev: float
    policy: dict[str, float]  # by vertex, for legal moves only, "pass" included
    ownership: tuple[float, ...]
