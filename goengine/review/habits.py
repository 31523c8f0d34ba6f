"""One player's habits over several games: where the points go, by phase and by kind of mistake."""

from collections import defaultdict
from statistics import fmean
from typing import Any, NamedTuple

from rich.console import Console

from goengine.engine.rank_estimate import Evidence, RankEstimate
from goengine.review import wording
from goengine.review.layout import show_heading, show_paragraph, table
from goengine.review.moves import Kind
from goengine.review.ranks import estimate_rank, rank_fields, rank_sentence
from goengine.review.review import PHASES, Review

EXAMPLES = 2  # of each kind
KINDS_SHOWN = 3  # with their examples, in the terminal
HABITS = {
    Kind.LADDER: "Misreading a ladder",
    Kind.KO: "Losing a ko",
    Kind.RACE: "Losing a capturing race",
    Kind.SELF_ATARI: "Self-atari",
    Kind.DIES: "Letting your stones die",
    Kind.LIVES: "Missing a kill",
    Kind.CUT: "Letting yourself be cut",
    Kind.CONNECTS: "Missing a cut",
    Kind.THREAT: "Leaving a threat unanswered",
    Kind.SMALL_RESCUE: "Saving small stones",
    Kind.SMALL_CAPTURE: "Capturing small stones",
    Kind.DANGER: "Leaving a group in danger",
    Kind.ATTACK: "Missing an attack",
    Kind.DEAD_STONES: "Spending moves on dead stones",
    Kind.NEEDLESS_ANSWER: "Answering what can wait",
    Kind.SENTE: "Giving up sente",
    Kind.SMALL: "Playing a small move",
    Kind.ENTERED: "Letting your area be entered",
    Kind.NOT_ENTERED: "Missing a way in",
    Kind.KEY_POINT: "Leaving the key point to the opponent",
    Kind.EXCHANGE: "Making a bad exchange",
    Kind.UNKNOWN: "No single cause",
}


class HabitExample(NamedTuple):
    game: int  # counted from 1
    file: str
    number: int
    name: str
    points_lost: float
    phase: str
    verdict: str


class Habits:
    """It keeps a few figures of each review that it is given, and no board."""

    def __init__(self, player: str) -> None:
        self.games = 0
        self._player = player
        self._losses: dict[str, list[float]] = {phase: [] for phase in PHASES}
        self._examples: dict[Kind, list[HabitExample]] = defaultdict(list)
        self._evidence: list[Evidence] = []

    @property
    def rank(self) -> RankEstimate | None:
        return estimate_rank(self._evidence)

    def add(self, review: Review) -> None:
        self.games += 1
        self._evidence += [evidence for colour, evidence in review.evidence.items() if colour == review.player]
        for move in review.covered():
            if not move.is_handicap:
                self._losses[review.phase(move)].append(move.points_lost)
        for move in review.key_moves():
            place = (self.games, review.source, move.number, wording.move_name(move))
            example = HabitExample(*place, round(move.points_lost, 2), review.phase(move), wording.verdict(move))
            self._examples[move.cause.kind if move.cause else Kind.UNKNOWN].append(example)

    def to_dict(self) -> dict[str, Any]:
        """Return the habits as JSON has them, the costliest kind first."""
        mistakes = [example for examples in self._examples.values() for example in examples]
        phases = {
            phase: {
                "moves": len(losses),
                "mean_loss": round(fmean(losses), 3) if losses else None,
                "key_mistakes": sum(example.phase == phase for example in mistakes),
            }
            for phase, losses in self._losses.items()
        }
        kinds: list[dict[str, Any]] = [
            {
                "kind": kind,
                "key_mistakes": len(examples),
                "games": len({example.game for example in examples}),
                "points_lost": round(sum(example.points_lost for example in examples), 2),
                "examples": [
                    each._asdict() for each in sorted(examples, key=lambda each: -each.points_lost)[:EXAMPLES]
                ],
            }
            for kind, examples in self._examples.items()
        ]
        kinds.sort(key=lambda each: (each["kind"] == Kind.UNKNOWN, -each["points_lost"]))
        return {"player": self._player, "games": self.games, **rank_fields(self.rank), "phases": phases, "kinds": kinds}


def show_habits(console: Console, habits: Habits) -> None:
    found = habits.to_dict()
    show_heading(console, f"The habits of {found['player']} in {habits.games} game{'s' * (habits.games != 1)}\n")
    if rank := habits.rank:
        show_paragraph(console, rank_sentence(found["player"], rank))
        console.print()
    rows = [["Phase", "Moves", "Points lost a move", "Key mistakes"]]
    for phase, figures in found["phases"].items():
        if figures["moves"]:
            rows.append(
                [phase.capitalize(), str(figures["moves"]), f"{figures['mean_loss']:.1f}", str(figures["key_mistakes"])]
            )
    console.print(table(rows, "lrrr"))
    console.print()
    rows = [["Key mistakes", "Times", "Games", "Points lost"]]
    for each in found["kinds"]:
        rows.append([HABITS[each["kind"]], str(each["key_mistakes"]), str(each["games"]), f"{each['points_lost']:.0f}"])
    console.print(table(rows, "lrrr") if found["kinds"] else "No clear mistake was found.")
    for each in found["kinds"][:KINDS_SHOWN]:
        show_heading(console, HABITS[each["kind"]])
        for example in each["examples"]:
            show_paragraph(console, f"Game {example['game']}, {example['file']}, {example['name']}")
            show_paragraph(console, example["verdict"], indent=4)
