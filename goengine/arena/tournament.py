"""A round robin's result so far, as data and as text."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from goengine.arena.client import excerpt
from goengine.arena.outcome import FORFEITS, Outcome
from goengine.arena.ratings import rate
from goengine.arena.settings import side_name


class Tournament:
    decision = None  # Nothing ends it early.

    def __init__(self, names: Sequence[str]) -> None:
        self.outcomes: dict[int, Outcome] = {}  # by number
        self._names = names
        self._pairs = list(combinations(range(len(names)), 2))

    def _pair_of(self, outcome: Outcome) -> tuple[int, int]:
        return self._pairs[(outcome.number - 1) // 2 % len(self._pairs)]

    def add(self, outcome: Outcome) -> None:
        self.outcomes[outcome.number] = outcome

    def progress(self, outcome: Outcome) -> str:
        black, white = map(side_name, self._pair_of(outcome)[:: 1 if outcome.a_is_black else -1])
        return f"Game {outcome.number}: {black} (Black) against {white}, {outcome.summary}."

    def to_json(self) -> dict[str, Any]:
        count = len(self._names)
        points = np.zeros((count, count))
        forfeits = [0] * count
        for outcome in self.outcomes.values():
            a, b = self._pair_of(outcome)
            points[a, b], points[b, a] = points[a, b] + outcome.points, points[b, a] + 1 - outcome.points
            forfeits[b if outcome.points else a] += outcome.ending in FORFEITS
        players = [
            {
                "label": side_name(index),
                "name": self._names[index],
                "games": round(points[index].sum() + points[:, index].sum()),
                "points": points[index].sum(),
                "points_against": points[index].tolist(),
                "forfeits": forfeits[index],
                "elo": round(elo, 1),
                "elo_interval": [round(elo - reach, 1), round(elo + reach, 1)],
            }
            for index, (elo, reach) in enumerate(rate(points))
        ]
        return {"games": len(self.outcomes), "players": players}

    def to_text(self) -> str:
        if not self.outcomes:
            return "No game was finished."
        lines = [f"{'':3}{'Elo':>6}  {'95% interval':>14}  {'Games':>5}  {'Score':>6}  {'Forfeits':>8}  Player"]
        for it in sorted(self.to_json()["players"], key=lambda player: -player["elo"]):
            interval = "{:+.0f} to {:+.0f}".format(*it["elo_interval"])
            figures = f"{it['games']:5}  {it['points'] / max(it['games'], 1):6.1%}  {it['forfeits']:8}"
            lines.append(f"{it['label']:3}{it['elo']:+6.0f}  {interval:>14}  {figures}  {excerpt(it['name'])}")
        return "\n".join(lines)
