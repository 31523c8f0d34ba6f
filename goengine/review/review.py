"""A reviewed game: its positions, what each move lost, and which moves are worth a look."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, NamedTuple

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.records.record import Record
from goengine.search.analysis import Analysis

MISTAKE = 1.0  # points; a smaller loss is within the error of a short search
TURNING_POINT = 0.15  # of the win rate
KEY_MOVES_EACH = 4
WEAK_REPLY = 2.0  # points; above MISTAKE, since the moves inside a tried line have only the quick search
MIRAGE = 0.25  # If less than this share of a loss is left after the best reply, there was no loss.
# Where each phase ends, in moves for each point of the board: moves 50 and 150 on 19x19.
PHASES = {"opening": 0.14, "middle game": 0.417, "endgame": float("inf")}


@dataclass(eq=False)
class Snapshot:
    """A position of the game and the latest search of it. Its values are Black's, and need `analysis`."""

    game: Game
    colour: Colour  # to move
    analysis: Analysis | None = None
    deep: bool = False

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
    reason: str = ""
    reply: "ReviewedMove | None" = field(default=None, repr=False)  # the move made from `after`

    @property
    def best(self) -> str:
        return self.pv[0]

    @property
    def pv(self) -> tuple[str, ...]:
        return (self.vertex,) if self.is_handicap else self.before.search.best.pv or (self.before.search.best.vertex,)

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


class Judgement(NamedTuple):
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
    def pv(self) -> tuple[str, ...]:
        """How the engine would go on after the line."""
        return self.after.search.best.pv or (self.after.search.best.vertex,)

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


@dataclass(frozen=True)
class PlayerSummary:
    moves: int
    mean_loss: float | None
    loss_by_phase: dict[str, float | None]
    agreement: float | None  # the share of moves that were the engine's first choice
    worst: list[ReviewedMove]


@dataclass
class Review:
    source: str  # the file's name, fit to print
    record: Record
    evaluator: str
    start: Snapshot  # before the first move under review
    moves: list[ReviewedMove]
    notes: list[str] = field(default_factory=list)
    fault: str | None = None  # why the game could not be replayed to the end
    interrupted: bool = False
    player: Colour | None = None  # The other's moves get the quick search alone, and are not reported.
    tries: list[Try] = field(default_factory=list)
    in_depth: set[int] = field(default_factory=set)  # the moves that were asked for one by one

    @property
    def colours(self) -> list[Colour]:
        """The players under review."""
        return [self.player] if self.player else list(Colour)

    def covered(self) -> list[ReviewedMove]:
        """Return the moves of the players under review."""
        return [move for move in self.moves if move.colour in self.colours]

    def singles(self) -> list[ReviewedMove]:
        return [move for move in self.moves if move.number in self.in_depth]

    def numbers(self) -> list[int]:
        return [move.number for move in self.covered()]

    def name(self, colour: Colour) -> str:
        """Return a player's name and rank, or else the colour."""
        name, rank = (self.record.info.get(key.format(colour.letter)) for key in ("P{}", "{}R"))
        return (name or colour.name.title()) + (f" {rank}" if rank else "")

    def __getstate__(self) -> tuple[list[ReviewedMove], dict[str, Any]]:
        """Have the last move pickled first, or the chain of replies would be followed as deep as the game is long."""
        return self.moves[::-1], vars(self)

    def __setstate__(self, state: tuple[list[ReviewedMove], dict[str, Any]]) -> None:
        vars(self).update(state[1])

    def mistakes(self) -> list[ReviewedMove]:
        """Return the costly moves that the deeper search has confirmed, in the order of play."""
        return [move for move in self.covered() if move.is_costly and (move.confirmed or self.interrupted)]

    def key_moves(self) -> list[ReviewedMove]:
        chosen = {*key_moves(self.mistakes()), self.turning_point()}
        return [move for move in self.moves if move in chosen]

    def judgements(self) -> list[Judgement]:
        mistakes = set(self.mistakes())
        return [
            Judgement(
                move.number,
                move.colour,
                move.vertex,
                move.points_lost,
                move.winrate_lost,
                move.before.winrate,
                move.after.winrate,
                move in mistakes,
            )
            for move in self.moves
        ]

    def turning_point(self) -> ReviewedMove | None:
        found = find_turning_point(self.judgements(), self.record)
        return next((move for move in self.moves if found and move.number == found.number), None)

    def summary(self, colour: Colour) -> PlayerSummary:
        moves = [move for move in self.moves if move.colour == colour and not move.is_handicap]
        area = self.record.width * self.record.height
        losses: dict[str, list[float]] = {phase: [] for phase in PHASES}
        for move in moves:
            losses[next(phase for phase, end in PHASES.items() if move.number <= end * area)].append(move.points_lost)
        return PlayerSummary(
            len(moves),
            _mean([move.points_lost for move in moves]),
            {phase: _mean(values) for phase, values in losses.items()},
            _mean([move.vertex == move.best for move in moves]),
            worst_first([move for move in self.mistakes() if move.colour == colour])[:KEY_MOVES_EACH],
        )


def game_key(record: Record) -> str:
    """Return a digest that the copies of a game share, whatever their comments and variations."""
    facts = (record.width, record.height, record.moves, sorted(record.setups.items()))
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def find_turning_point(moves: Sequence[Judgement], record: Record) -> Judgement | None:
    """Return the mistake that cost the most win rate, among those of the player who ends up behind.

    What the opponent's last move had only just given away does not count: both may have missed the same thing.
    """
    winner = record.info.get("RE", "")[:2].upper()
    if winner not in ("B+", "W+") and moves:
        winner = "B+" if moves[-1].winrate_after > 0.5 else "W+"
    gifts = {(move.number + 1, move.colour.opponent): move.winrate_lost for move in moves}
    losers = [move for move in moves if move.is_mistake and move.colour.letter != winner[0]]
    swings = {move: move.winrate_lost - gifts.get((move.number, move.colour), 0) for move in losers}
    return max((move for move in losers if swings[move] >= TURNING_POINT), key=swings.__getitem__, default=None)


def worst_first(moves: list[ReviewedMove]) -> list[ReviewedMove]:
    return sorted(moves, key=lambda move: -move.points_lost)


def key_moves(costly: list[ReviewedMove]) -> list[ReviewedMove]:
    """Return each player's largest losses of points and of win rate, in the order of play."""
    chosen: set[ReviewedMove | None] = set()
    for colour in Colour:
        own = [move for move in costly if move.colour == colour]
        chosen |= {*worst_first(own)[:KEY_MOVES_EACH], largest_swing(own)}
    return [move for move in costly if move in chosen]


def largest_swing(moves: list[ReviewedMove]) -> ReviewedMove | None:
    swings = [move for move in moves if move.winrate_lost >= TURNING_POINT]
    return max(swings, key=lambda move: move.winrate_lost, default=None)


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
