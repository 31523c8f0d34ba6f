"""A reviewed game: its positions, what each move lost, and which moves are worth a look."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from goengine.board.points import Colour
from goengine.engine.rank_estimate import Evidence, RankEstimate
from goengine.records.record import Record
from goengine.review.leaks import Leak, find_leak
from goengine.review.lessons import KEY_MOVES_EACH, Lesson, key_lessons, main_lessons
from goengine.review.moves import TURNING_POINT, MoveFigures, ReviewedMove, Snapshot, Try, worst_first

# Where each phase ends, in moves for each point of the board: moves 50 and 150 on 19x19.
PHASES = {"opening": 0.14, "middle game": 0.417, "endgame": float("inf")}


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
    coverage: str = ""  # a sentence that names the reviewed moves, if they are not the whole game
    is_searched: bool = False
    is_reused: bool = False  # whether the searches are an earlier review's
    evidence: dict[Colour, Evidence] = field(default_factory=dict)  # of each player's rank
    ranks: dict[Colour, RankEstimate] = field(default_factory=dict)

    @property
    def colours(self) -> list[Colour]:
        """The players under review."""
        return [self.player] if self.player else list(Colour)

    def covered(self) -> list[ReviewedMove]:
        """Return the moves of the players under review."""
        return [move for move in self.moves if move.colour in self.colours]

    def singles(self) -> list[ReviewedMove]:
        """Return the moves that are looked at in depth."""
        return [move for move in self.moves if move.number in self.in_depth or len(self.moves) == 1]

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

    def key_lessons(self) -> list[Lesson]:
        """Return each player's largest mistakes and the turning point, a point missed many times counting once."""
        return key_lessons(self.moves, self.mistakes(), self.colours, self.turning_point())

    def key_moves(self) -> list[ReviewedMove]:
        return [lesson.move for lesson in self.key_lessons()]

    def lessons(self) -> list[Lesson]:
        """Return the few key lessons that have the most to teach, in the order of play."""
        return main_lessons(self.key_lessons(), self.turning_point())

    def leaks(self) -> list[Leak]:
        return [leak for colour in self.colours if (leak := find_leak(self.moves, colour))]

    def snapshots(self) -> list[Snapshot]:
        """Return the game's own positions that are under review."""
        return list(dict.fromkeys([self.start, *(each for move in self.moves for each in (move.before, move.after))]))

    def phase(self, move: ReviewedMove) -> str:
        area = self.record.width * self.record.height
        return next(phase for phase, end in PHASES.items() if move.number <= end * area)

    def judgements(self) -> list[MoveFigures]:
        mistakes = set(self.mistakes())
        return [
            MoveFigures(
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
        losses: dict[str, list[float]] = {phase: [] for phase in PHASES}
        for move in moves:
            losses[self.phase(move)].append(move.points_lost)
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


def find_turning_point(moves: Sequence[MoveFigures], record: Record) -> MoveFigures | None:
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


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
