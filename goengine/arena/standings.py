"""A match's result so far, from A's side, as data and as text."""

from collections import Counter
from typing import Any

from goengine.arena.outcome import FORFEITS, Outcome
from goengine.arena.statistics import SPRT_BOUND, Sprt, estimate_elo, score_interval, to_elo


class Standings:
    def __init__(self, sprt: Sprt | None = None) -> None:
        self.outcomes: dict[int, Outcome] = {}  # by number
        self._sprt = sprt
        self._results: Counter[float] = Counter()  # games, by A's points
        self._pairs = [0] * 5  # finished pairs, by twice A's points

    def add(self, outcome: Outcome) -> None:
        self.outcomes[outcome.number] = outcome
        self._results[outcome.points] += 1
        if twin := self.outcomes.get(outcome.number + (1 if outcome.a_is_black else -1)):
            self._pairs[round(2 * (outcome.points + twin.points))] += 1

    @property
    def decision(self) -> str | None:
        """The hypothesis that the SPRT has accepted."""
        return self._sprt.decision(self._pairs) if self._sprt else None

    def progress(self, outcome: Outcome) -> str:
        """Describe the latest game and the running total, in one line."""
        verdict = {1: "A wins", 0.5: "draw", 0: "B wins"}[outcome.points]
        total = f"+{self._results[1]} -{self._results[0]} ={self._results[0.5]}"
        ratio = f", LLR {self._sprt.log_likelihood_ratio(self._pairs):+.2f}" if self._sprt else ""
        return f"Game {outcome.number}: {verdict}, {outcome.summary}. {total}{ratio}"

    def to_json(self) -> dict[str, Any]:
        outcomes = self.outcomes.values()
        games = len(outcomes)
        points = sum(outcome.points for outcome in outcomes)
        interval = score_interval(points, games)
        summary: dict[str, Any] = {
            "games": games,
            "wins": self._results[1],
            "losses": self._results[0],
            "draws": self._results[0.5],
            "score": round(points / games, 4) if games else None,
            "score_interval": [round(score, 4) for score in interval],
            "elo": _rounded(estimate_elo(points, games)),
            "elo_interval": [_rounded(to_elo(score)) for score in interval],
            "black_wins": sum(outcome.result.startswith("B") for outcome in outcomes),
            "endings": dict(sorted(Counter(outcome.ending for outcome in outcomes).items())),
            "forfeits": {},
            "seconds_per_move": {},
        }
        for index, side in enumerate("ab"):
            moves = sum(outcome.moves[index] for outcome in outcomes)
            seconds = sum(outcome.seconds[index] for outcome in outcomes)
            summary["seconds_per_move"][side] = round(seconds / moves, 4) if moves else None
            summary["forfeits"][side] = sum(it.ending in FORFEITS and it.points == index for it in outcomes)
        if self._sprt:
            summary["sprt"] = {
                "elo0": self._sprt.elo0,
                "elo1": self._sprt.elo1,
                "pairs": list(self._pairs),
                "llr": round(self._sprt.log_likelihood_ratio(self._pairs), 3),
                "bounds": [round(-SPRT_BOUND, 3), round(SPRT_BOUND, 3)],
                "decision": self.decision,
            }
        return summary

    def to_text(self) -> str:
        it = self.to_json()
        if not it["games"]:
            return "No game was finished."
        low, high = it["score_interval"]
        elo_low, elo_high = it["elo_interval"]
        seconds = {side: "-" if mean is None else f"{mean:.3f} s" for side, mean in it["seconds_per_move"].items()}
        rows = {
            "Games": f"{it['games']}: A won {it['wins']}, lost {it['losses']} and drew {it['draws']}",
            "Score": f"{it['score']:.1%} (95% interval {low:.1%} to {high:.1%})",
            "Elo": f"{it['elo']:+.0f} (95% interval {_signed(elo_low, '-inf')} to {_signed(elo_high, '+inf')})",
            "Black won": str(it["black_wins"]),
            "Endings": ", ".join(f"{ending} {count}" for ending, count in it["endings"].items()),
            "Forfeits": f"A {it['forfeits']['a']}, B {it['forfeits']['b']}",
            "Time a move": f"A {seconds['a']}, B {seconds['b']}",
        }
        if test := it.get("sprt"):
            verdict = f"{test['decision']} accepted" if test["decision"] else "undecided"
            hypotheses = f"H0: {test['elo0']:+g} Elo, H1: {test['elo1']:+g} Elo"
            rows["SPRT"] = f"{verdict} ({hypotheses}), LLR {test['llr']:+.2f} with bounds at +-{SPRT_BOUND:.2f}"
        return "\n".join(f"{name:13}{text}" for name, text in rows.items())


def _rounded(elo: float | None) -> float | None:
    return None if elo is None else round(elo, 1)


def _signed(elo: float | None, infinite: str) -> str:
    return infinite if elo is None else f"{elo:+.0f}"
