"""A review as one line of JSON."""

import json
from typing import Any

from goengine.board.points import Colour
from goengine.records.settings import rules_name
from goengine.review import remarks
from goengine.review.doubts import Stretch, unsure_stretches
from goengine.review.good_moves import good_moves, margin
from goengine.review.leaks import Leak
from goengine.review.lessons import Lesson
from goengine.review.moves import ReviewedMove, Snapshot, Try
from goengine.review.ranks import rank_fields
from goengine.review.request import spans_of
from goengine.review.review import Review


def to_json(review: Review) -> str:
    game = review.start.game
    turning_point = review.turning_point()
    mistakes = set(review.mistakes())
    shown = {miss: each.move.number for each in review.key_lessons() for miss in each.misses if miss is not each.move}
    fields = {
        "file": review.source,
        "width": game.width,
        "height": game.height,
        "komi": game.komi,
        "rules": rules_name(game.rules) or game.rules.to_json(),
        "handicap": game.handicap,
        "result": review.record.info.get("RE"),
        "evaluator": review.evaluator,
        "notes": review.notes + [review.coverage] * bool(review.coverage),
        "error": review.fault,
        "interrupted": review.interrupted,
        "covers": spans_of(move.number for move in review.moves),
        "player": review.player.letter if review.player else None,
        "players": {colour.letter: _player(review, colour) for colour in Colour},
        "key_moves": [move.number for move in review.key_moves()],
        "turning_point": turning_point.number if turning_point else None,
        "lessons": [_lesson(lesson) for lesson in review.lessons()],
        "slow_leaks": [_leak(leak) for leak in review.leaks()],
        "good_moves": [_good_move(move) for move in good_moves(review.covered())],
        "unsure": [_stretch(stretch) for stretch in unsure_stretches(review.moves)],
        "start": _start(review.start),
        "moves": [_move(move, move in mistakes) | {"repeats": shown.get(move)} for move in review.moves],
        "tries": [_try(each) for each in review.tries],
    }
    return json.dumps(fields)


def _player(review: Review, colour: Colour) -> dict[str, Any]:
    summary = review.summary(colour)
    return {
        "name": review.record.info.get(f"P{colour.letter}"),
        "rank": review.record.info.get(f"{colour.letter}R"),
        **rank_fields(review.ranks.get(colour)),
        "mean_loss": _rounded(summary.mean_loss),
        "loss_by_phase": {phase: _rounded(loss) for phase, loss in summary.loss_by_phase.items()},
        "agreement": _rounded(summary.agreement),
        "worst": [move.number for move in summary.worst],
    }


def _start(snapshot: Snapshot) -> dict[str, Any]:
    best = snapshot.search.best
    choice = {"best": best.vertex, "pv": best.pv, "alternatives": _alternatives(snapshot)}
    return {"color": snapshot.colour.letter, **_values(snapshot), **choice}


def _alternatives(snapshot: Snapshot) -> list[dict[str, Any]]:
    return [
        {"vertex": vertex, **_values(after), "visits": after.search.visits, "pv": (vertex, *after.line)}
        for vertex, after in snapshot.alternatives.items()
    ]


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
        "reason_kind": move.cause.kind if move.cause else None,
        "punishment": move.punishment if is_mistake else None,
        "better_line": move.better_line if is_mistake else None,
        "unsure": move.is_unsure,
        "alternatives": _alternatives(move.before),
    }


def _lesson(lesson: Lesson) -> dict[str, Any]:
    move = lesson.move
    return {
        "number": move.number,
        "first": lesson.span[0],
        "last": lesson.span[1],
        "moves": [miss.number for miss in lesson.misses],
        "text": remarks.lesson_text(lesson),
        "vertices": move.named,
        "chance_to_find": _rounded(move.chance_to_find),
    }


def _leak(leak: Leak) -> dict[str, Any]:
    numbers = [move.number for move in leak.losses]
    return {"color": leak.colour.letter, "moves": numbers, "points_lost": round(leak.points, 2)}


def _good_move(move: ReviewedMove) -> dict[str, Any]:
    return {"number": move.number, "margin": round(margin(move), 2)}


def _stretch(stretch: Stretch) -> dict[str, Any]:
    return {"first": stretch.first, "last": stretch.last, "points": round(stretch.points, 2)}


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
