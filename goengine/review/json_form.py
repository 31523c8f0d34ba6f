"""A review as one line of JSON."""

import json
from typing import Any

from goengine.board.points import Colour
from goengine.records.settings import rules_name
from goengine.review.request import spans_of
from goengine.review.review import Review, ReviewedMove, Snapshot, Try


def to_json(review: Review) -> str:
    game, turning_point, mistakes = review.start.game, review.turning_point(), set(review.mistakes())
    fields = {
        "file": review.source,
        "width": game.width,
        "height": game.height,
        "komi": game.komi,
        "rules": rules_name(game.rules) or game.rules.to_json(),
        "handicap": game.handicap,
        "result": review.record.info.get("RE"),
        "evaluator": review.evaluator,
        "notes": review.notes,
        "error": review.fault,
        "interrupted": review.interrupted,
        "covers": spans_of(move.number for move in review.moves),
        "player": review.player.letter if review.player else None,
        "players": {colour.letter: _player(review, colour) for colour in Colour},
        "key_moves": [move.number for move in review.key_moves()],
        "turning_point": turning_point.number if turning_point else None,
        "start": _start(review.start),
        "moves": [_move(move, move in mistakes) for move in review.moves],
        "tries": [_try(each) for each in review.tries],
    }
    return json.dumps(fields)


def _player(review: Review, colour: Colour) -> dict[str, Any]:
    summary = review.summary(colour)
    return {
        "name": review.record.info.get(f"P{colour.letter}"),
        "rank": review.record.info.get(f"{colour.letter}R"),
        "mean_loss": _rounded(summary.mean_loss),
        "loss_by_phase": {phase: _rounded(loss) for phase, loss in summary.loss_by_phase.items()},
        "agreement": _rounded(summary.agreement),
        "worst": [move.number for move in summary.worst],
    }


def _start(snapshot: Snapshot) -> dict[str, Any]:
    best = snapshot.search.best
    return {"color": snapshot.colour.letter, **_values(snapshot), "best": best.vertex, "pv": best.pv}


def _move(move: ReviewedMove, is_mistake: bool) -> dict[str, Any]:
    return {
        "number": move.number,
        "color": move.colour.letter,
        "vertex": move.vertex,
        **_values(move.after),
        "points_lost": round(move.points_lost, 2),
        "best": move.best,
        "pv": move.pv,
        "visits": move.before.search.visits,
        "mistake": is_mistake,
        "reason": move.reason or None,
    }


def _try(tried: Try) -> dict[str, Any]:
    return {
        "number": tried.number,
        "line": tried.line,
        **_values(tried.after),
        "points_lost": round(tried.points_lost, 2),
        "pv": tried.pv,
    }


def _values(snapshot: Snapshot) -> dict[str, float]:
    return {"winrate": round(snapshot.winrate, 4), "score_lead": round(snapshot.score_lead, 2)}


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 3)
