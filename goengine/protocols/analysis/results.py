"""An analysis as the protocol reports it."""

from collections.abc import Sequence

import numpy as np

from goengine.board.game import Game
from goengine.engine.engine import Engine
from goengine.protocols.analysis.messages import Message
from goengine.protocols.analysis.query import Query
from goengine.search.analysis import Analysis, Candidate, RawEvaluation

_ILLEGAL = -1.0


class Reporter:
    """The results for one position. Creating it calls the engine; `result` does not."""

    def __init__(self, engine: Engine, query: Query, game: Game, human: RawEvaluation | None = None) -> None:
        self._query = query
        self._human = human
        self._sign = 1 if query.settings.view in (None, game.to_move) else -1
        self._vertices = [*game.vertices(), "pass"]
        self._raw_policy = engine.evaluate(game).policy if query.policy and engine.network_name else None
        needs_legal = query.policy and not engine.network_name
        self._legal = [vertex for vertex in self._vertices if needs_legal and game.is_legal(game.to_move, vertex)]

    def result(self, analysis: Analysis) -> Message:
        result: Message = {
            "rootInfo": {"currentPlayer": analysis.colour.letter, **self._values(analysis)},
            "moveInfos": [self._move(candidate, order) for order, candidate in enumerate(analysis.candidates)],
        }
        if self._query.ownership:
            result["ownership"] = _rounded(analysis.ownership, self._sign)
        if self._query.ownership_stdev and analysis.details:
            result["ownershipStdev"] = _rounded(analysis.details.ownership_stdev)
        if self._query.policy:
            policy = self._raw_policy or self._visit_shares(analysis)
            result["policy"] = [_short(policy.get(vertex, _ILLEGAL)) for vertex in self._vertices]
        if human := self._human:
            result["rootInfo"] |= {
                "humanWinrate": self._chance(human.win + human.no_result / 2),
                "humanScoreMean": _short(self._sign * human.score_mean),
                "humanScoreStdev": _short(human.score_stdev),
            }
            for move in result["moveInfos"]:
                move["humanPrior"] = _short(human.policy.get(move["move"], 0.0))
            if self._query.policy:
                result["humanPolicy"] = [_short(human.policy.get(vertex, _ILLEGAL)) for vertex in self._vertices]
        return result

    def _move(self, candidate: Candidate, order: int) -> Message:
        length = self._query.settings.pv_length + 1
        move: Message = {"move": candidate.vertex, "order": order, **self._values(candidate)}
        move |= {"edgeVisits": candidate.visits, "scoreMean": move["scoreLead"], "prior": _short(candidate.prior)}
        move |= {"lcb": self._chance(candidate.lcb), "pv": candidate.pv[:length]}
        move |= {"utilityLcb": _short(self._sign * candidate.utility_lcb), "edgeWeight": candidate.visits}
        if self._query.pv_visits:
            move["pvVisits"] = move["pvEdgeVisits"] = candidate.pv_visits[:length]
        if details := candidate.details:
            if self._query.moves_ownership:
                move["ownership"] = _rounded(details.ownership, self._sign)
            if self._query.moves_ownership_stdev:
                move["ownershipStdev"] = _rounded(details.ownership_stdev)
            if self._query.no_result:
                move["noResultValue"] = _short(details.no_result)
        return move

    def _values(self, source: Analysis | Candidate) -> Message:
        return {
            "visits": source.visits,
            "winrate": self._chance(source.winrate),
            "scoreLead": _short(self._sign * source.score_lead),
            "scoreStdev": _short(source.score_stdev),
            "scoreSelfplay": _short(self._sign * source.score_mean),
            "utility": _short(self._sign * source.utility),
            "weight": source.visits,
        }

    def _chance(self, of_mover: float) -> float:
        return _short(of_mover if self._sign > 0 else 1 - of_mover)

    def _visit_shares(self, analysis: Analysis) -> dict[str, float]:
        """Stand in for a network's policy. One more visit is spread over the legal moves, so that none gets 0."""
        visits = {candidate.vertex: candidate.visits for candidate in analysis.candidates}
        weights = {vertex: visits.get(vertex, 0) + 1 / len(self._legal) for vertex in self._legal}
        total = sum(weights.values())
        return {vertex: weight / total for vertex, weight in weights.items()}


def _short(value: float) -> float:
    return float(f"{value:z.6g}")


def _rounded(values: Sequence[float], sign: int = 1) -> list[float]:
    rounded: list[float] = (sign * np.array(values)).round(4).tolist()
    return rounded
