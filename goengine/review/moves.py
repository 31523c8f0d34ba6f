"""A reviewed move: the searches on both sides of it, what it lost, and why."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.search.analysis import Analysis

MISTAKE = 1.0  # points; a smaller loss is within the error of a short search
TURNING_POINT = 0.15  # of the win rate
POINTS_PER_GAME = 15  # what the whole win rate counts for, when losses are ranked
WEAK_REPLY = 2.0  # points; above MISTAKE, since the moves inside a tried line have only the quick search
MIRAGE = 0.25  # If less than this share of a loss is left after the best reply, there was no loss.


class Kind(StrEnum):
    """The kinds of reason, by their names in JSON."""

    LADDER = "ladder"
    KO = "ko"
    RACE = "capturing_race"
    SELF_ATARI = "self_atari"
    DIES = "group_dies"
    LIVES = "group_lives"
    CUT = "cut"
    CONNECTS = "missed_cut"
    THREAT = "unanswered_threat"
    SMALL_RESCUE = "small_rescue"
    SMALL_CAPTURE = "small_capture"
    DANGER = "group_in_danger"
    ATTACK = "missed_attack"
    DEAD_STONES = "dead_stones"
    NEEDLESS_ANSWER = "needless_answer"
    SENTE = "lost_sente"
    SMALL = "small_move"
    ENTERED = "territory_entered"
    NOT_ENTERED = "missed_entry"
    KEY_POINT = "key_point"
    EXCHANGE = "bad_exchange"
    UNKNOWN = "unknown"


class Reason(NamedTuple):
    kind: Kind
    text: str  # a phrase whose subject is the move, such as "lets Black's stone C3 die; D2 saves it"
    vertices: tuple[str, ...] = ()  # the stones or the points that it is about
    others: tuple[str, ...] = ()  # a race's other side; a cut's other chain and point; what a key point captures


@dataclass(eq=False)
class Snapshot:
    """A position of the game and the latest search of it. Its values are Black's, and need `analysis`."""

    game: Game
    colour: Colour  # to move
    analysis: Analysis | None = None
    deep: bool = False
    alternatives: dict[str, "Snapshot"] = field(default_factory=dict)  # after each of the best moves, the best first

    @property
    def search(self) -> Analysis:
        assert self.analysis
        return self.analysis

    @property
    def winrate(self) -> float:
        winrate = self.search.best.winrate if self.search.best.visits else self.search.winrate
        return self.colour.view(winrate)

    @property
    def score_lead(self) -> float:
        # The root's own mean includes the bad moves that were tried, which would hide part of every loss.
        return self.colour.sign * (self.search.best.score_lead if self.search.best.visits else self.search.score_lead)

    @property
    def line(self) -> tuple[str, ...]:
        """The engine's line from here."""
        return self.search.best.pv or (self.search.best.vertex,)

    def after(self, vertex: str) -> "Snapshot":
        """Return the position after a move, not yet searched. Raise GoError if the move is illegal."""
        game = self.game.copy()
        game.play(self.colour, vertex)
        return Snapshot(game, self.colour.opponent)

    def rank(self, alternatives: dict[str, "Snapshot"]) -> None:
        """Order some of the candidates by their own searches. The best gives this position its values and its line."""
        sign = self.colour.sign
        self.alternatives = dict(sorted(alternatives.items(), key=lambda pair: -sign * pair[1].score_lead))
        candidates = {candidate.vertex: candidate for candidate in self.search.candidates}
        searched = [
            replace(
                candidates.pop(vertex),
                visits=after.search.visits,
                winrate=self.colour.view(after.winrate),
                score_lead=sign * after.score_lead,
                pv=(vertex, *after.line),
            )
            for vertex, after in self.alternatives.items()
        ]
        self.analysis = replace(self.search, candidates=(*searched, *candidates.values()))

    def ownership(self, colour: Colour = Colour.BLACK) -> dict[str, float]:
        """Return, for each vertex, 1 if `colour` will surely own it, down to -1."""
        sign = colour.sign * self.colour.sign
        return {vertex: sign * value for vertex, value in zip(self.game.vertices(), self.search.ownership, strict=True)}


@dataclass(eq=False)
class ReviewedMove:
    number: int
    colour: Colour
    vertex: str
    before: Snapshot
    after: Snapshot
    is_handicap: bool = False
    reply: "ReviewedMove | None" = field(default=None, repr=False)  # the move made from `after`
    better: Snapshot | None = None  # after the engine's choice, with a search of its own
    passed: Snapshot | None = None  # after a pass in place of the move
    without: Snapshot | None = None  # `before`, searched with the move forbidden
    cause: Reason | None = None  # if the move is a mistake
    is_unsure: bool = False  # whether the searches around a mistake contradict each other
    chance_to_find: float | None = None  # that a player a few ranks above the mover chooses the better move

    @property
    def best(self) -> str:
        return self.vertex if self.is_handicap else self.before.line[0]

    @property
    def pv(self) -> tuple[str, ...]:
        return (self.vertex,) if self.is_handicap else self.before.line

    @property
    def better_line(self) -> tuple[str, ...]:
        """The engine's line in place of the move, by its own search if it has had one."""
        return (self.best, *self.better.line) if self.better else self.pv

    @property
    def punishment(self) -> tuple[str, ...]:
        """The engine's line after the move."""
        return self.after.line

    @property
    def reason(self) -> str:
        return self.cause.text if self.cause else ""

    @property
    def named(self) -> tuple[str, ...]:
        """The stones and points that the reason is about."""
        return self.cause.vertices + self.cause.others if self.cause else ()

    @property
    def has_concrete_reason(self) -> bool:
        return self.cause is not None and self.cause.kind != Kind.UNKNOWN

    def gain_over(self, other: Snapshot) -> float:
        """Return by how much the mover's lead is larger after the move than in another position."""
        return self.colour.sign * (self.after.score_lead - other.score_lead)

    @property
    def score_drop(self) -> float:
        """How far the mover's lead fell, be it the move's fault or a surprise to the engine."""
        return 0.0 if self.is_handicap else self.colour.sign * (self.before.score_lead - self.after.score_lead)

    @property
    def points_lost(self) -> float:
        return 0.0 if self.vertex == self.best else max(0.0, self.score_drop)

    @property
    def winrate_lost(self) -> float:
        drop = self.colour.sign * (self.before.winrate - self.after.winrate)
        return 0.0 if self.vertex == self.best else max(0.0, drop)

    @property
    def cost(self) -> float:
        """Both losses as one figure, in points."""
        return self.points_lost + POINTS_PER_GAME * self.winrate_lost

    @property
    def confirmed(self) -> bool:
        """Whether the positions on both sides of the move have had the deeper search."""
        return self.before.deep and self.after.deep

    @property
    def is_mirage(self) -> bool:
        """Whether the opponent punished the move just as the engine wanted, and a deeper search then found no gain."""
        reply = self.reply
        if not (reply and reply.vertex == reply.best and reply.after.deep and self.points_lost >= MISTAKE):
            return False
        return self.score_drop - reply.score_drop < MIRAGE * self.score_drop

    @property
    def loses_only_winrate(self) -> bool:
        return self.points_lost < MISTAKE and self.winrate_lost >= TURNING_POINT

    @property
    def is_costly(self) -> bool:
        return (self.points_lost >= MISTAKE or self.winrate_lost >= TURNING_POINT) and not self.is_mirage


class MoveFigures(NamedTuple):
    """The figures of a reviewed move, without its searches: what a file keeps of it."""

    number: int
    colour: Colour
    vertex: str
    points_lost: float
    winrate_lost: float
    winrate_before: float  # Black's
    winrate_after: float
    is_mistake: bool


@dataclass(eq=False)
class Try:
    """A line of the user's, in place of one of the game's moves or after its last."""

    steps: list[ReviewedMove]
    played: ReviewedMove | None  # the game's move

    @property
    def number(self) -> int:
        return self.steps[0].number

    @property
    def line(self) -> tuple[str, ...]:
        return tuple(step.vertex for step in self.steps)

    @property
    def before(self) -> Snapshot:
        return self.steps[0].before

    @property
    def after(self) -> Snapshot:
        return self.steps[-1].after

    @property
    def ends(self) -> list[Snapshot]:
        """The positions that the line is judged by."""
        return [self.before, *([self.played.after] if self.played else []), self.after]

    @property
    def pv(self) -> tuple[str, ...]:
        """How the engine would go on after the line."""
        return self.after.line

    @property
    def points_lost(self) -> float:
        """How far the first mover's lead falls over the whole line; 0 if each of their moves is the engine's."""
        if all(step.vertex == step.best for step in self.steps[::2]):
            return 0.0
        return max(0.0, self.before.colour.sign * (self.before.score_lead - self.after.score_lead))

    @property
    def weak_reply(self) -> ReviewedMove | None:
        """The opponent's worst move in the line, if it is bad enough to make the line look better than it is."""
        return next(iter(worst_first([step for step in self.steps[1::2] if step.points_lost >= WEAK_REPLY])), None)


def worst_first(moves: list[ReviewedMove]) -> list[ReviewedMove]:
    return sorted(moves, key=lambda move: -move.points_lost)
