"""From a proof to a solution: the moves that work, the main line, the other side's first move, and variations."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from goengine.board.points import PASS, Colour
from goengine.solver.allowance import Allowance
from goengine.solver.graph import DEFENDER
from goengine.solver.problem import Opinion, Problem
from goengine.solver.prover import Prover, Situation, Unproved
from goengine.solver.reading import judge_moves, must_answer, read_fate, read_line, resistances
from goengine.solver.rectangle import vertices_of
from goengine.solver.solution import Fate, Solution, Variation

_MOST_ANSWERS = 4  # to a right move, among the variations


def proved_solution(
    problem: Problem,
    prover: Prover,
    fate: Fate,
    order: Sequence[int],
    other_side: Opinion,
    allowance: Allowance,
    with_variations: bool,
) -> Solution:
    """Return the solution of a problem whose fate is proved, with as much more as the allowance settles.

    `order` has the likeliest first moves. Raise Unproved if not even one that works is found.
    """
    mover = problem.mover
    start = prover.start(mover)
    target = set(prover.enclosure.target)

    def variation(first: Colour, moves: Sequence[int], fate: Fate, allowance: Allowance) -> Variation:
        line = read_line(prover, prover.start(first), moves, fate, allowance)
        return Variation(first, problem.playable(first, line), fate, True)

    is_settled = False
    with suppress(Unproved):
        is_settled = not must_answer(prover, start, fate, allowance.part(0.3))
    verdicts = dict(judge_moves(prover, start, fate, order[:1] if is_settled else order, allowance.part(0.6)))
    moves = [move for move in dict.fromkeys([*order, *verdicts]) if verdicts.get(move)]
    is_complete = len(verdicts) == len(prover.moves(start)) - 1
    if is_settled:
        moves = [*(move for move in order[:1] if move in moves), PASS]
    elif not moves:
        raise Unproved
    elif fate.is_ko:
        moves = _best_kos_first(prover, start, fate, moves, allowance.part(0.3))
    best = variation(mover, [] if is_settled else moves[:1], fate, allowance.part(0.4))
    later = [*map(problem.game.point, best.line[2:3])]
    if fate.is_ko and {*later} & {*moves[1:]}:  # The first move then only wastes a ko threat.
        moves = list(dict.fromkeys([*later, *moves]))
        best = variation(mover, later, fate, allowance.part(0.4))

    try:
        other_fate = read_fate(prover, prover.start(mover.opponent), other_side.moves, allowance.part(0.6))
        otherwise = variation(mover.opponent, [], other_fate, allowance.part(0.5))
    except Unproved:
        otherwise = problem.believed(mover.opponent, target, other_side)

    branches = _branches(prover, start, fate, moves, order, allowance) if with_variations and not is_settled else ()
    return replace(
        problem.solution(target, best, moves, otherwise),
        enclosure=vertices_of(prover.enclosure.points),
        is_settled=is_settled,
        is_complete=is_complete and not is_settled,
        variations=tuple(variation(mover, line, result, allowance.part(0.2)) for line, result in branches),
    )


def _best_kos_first(prover: Prover, start: Situation, fate: Fate, moves: list[int], allowance: Allowance) -> list[int]:
    """Sort moves that all lead to a ko by the ko threats that it takes to win it."""
    children = prover.moves(start)
    sign = -1 if start.mover == DEFENDER else 1
    try:
        return sorted(moves, key=lambda move: sign * prover.ko_strength(children[move], fate, allowance))
    except Unproved:
        return moves


def _branches(
    prover: Prover, start: Situation, fate: Fate, right: Sequence[int], order: Sequence[int], allowance: Allowance
) -> Iterator[tuple[list[int], Fate]]:
    """Yield the start of each line that a student may meet, and its fate: the right moves first, then the wrong."""
    children = prover.moves(start)
    for move in right:
        yield [move], fate
        if children[move].target:
            for answer in islice(resistances(prover, children[move], fate, allowance.part(0.2)), _MOST_ANSWERS):
                yield [move, answer], fate
    for move in dict.fromkeys([*order, *children]):
        if move in children and move != PASS and move not in right:
            with suppress(Unproved):
                yield [move], prover.fate(children[move], allowance.part(0.2))
