"""What a player wants to know from a proof: the moves that work, and lines against the best resistance."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from goengine.board.points import PASS
from goengine.solver.allowance import Allowance
from goengine.solver.graph import ATTACKER
from goengine.solver.prover import Prover, Situation, Unproved
from goengine.solver.solution import Fate

LONGEST_LINE = 15
_FIRST_NODES = 4000  # for each move, in the first round
_GROWTH = 3
_FAVOURITES = 3  # of the network's moves, which are tried on their own


def in_rounds(
    moves: Iterable[int], test: Callable[[int, Allowance], bool], allowance: Allowance
) -> Iterator[tuple[int, bool]]:
    """Yield each move with its test's result, easiest first, so that a hard one does not use up the allowance."""
    waiting = list(moves)
    nodes = 0
    while waiting and (not nodes or allowance.nodes_left()):
        for move in list(waiting):
            with suppress(Unproved):
                result = test(move, allowance.part(nodes=nodes))
                waiting.remove(move)
                yield move, result
        nodes = max(_GROWTH * nodes, _FIRST_NODES)


def read_fate(
    prover: Prover, situation: Situation, order: Sequence[int], allowance: Allowance, may_live: bool = False
) -> Fate:
    """Return the fate, or raise Unproved. `order` has the likeliest first moves, which get half of the search.

    For a group that `may_live` an attack, life is tried first. That saves proving that there is no clean kill.
    """
    if may_live and not _achieves(prover, situation, Fate.KO_FOR_DEFENDER, order, allowance):
        return prover.life_or_seki(situation, allowance)
    _achieves(prover, situation, Fate.DEAD if situation.mover == ATTACKER else Fate.SEKI, order, allowance)
    return prover.fate(situation, allowance)


def _achieves(prover: Prover, situation: Situation, fate: Fate, order: Sequence[int], allowance: Allowance) -> bool:
    children = prover.moves(situation)
    favourites = [move for move in order if move in children and move != PASS]
    nodes = _FIRST_NODES
    while allowance.nodes_left():
        with suppress(Unproved):
            return prover.achieves(situation, situation.mover, fate, allowance.part(nodes=2 * nodes))
        for rank, move in enumerate(favourites[:_FAVOURITES]):
            with suppress(Unproved):
                if prover.achieves(children[move], situation.mover, fate, allowance.part(nodes=nodes >> rank)):
                    break
                favourites.remove(move)
        nodes *= 2
    return prover.achieves(situation, situation.mover, fate, allowance)


def judge_moves(
    prover: Prover, situation: Situation, fate: Fate, order: Sequence[int], allowance: Allowance
) -> Iterator[tuple[int, bool]]:
    """Yield as many moves as the allowance settles, and whether each gets the mover a fate. PASS is not among them."""
    children = prover.moves(situation)
    moves = [move for move in dict.fromkeys([*order, *children]) if move in children and move != PASS]
    return in_rounds(moves, lambda move, part: prover.achieves(children[move], situation.mover, fate, part), allowance)


def hopeless_moves(prover: Prover, situation: Situation, order: Sequence[int], allowance: Allowance) -> list[int]:
    """Return moves that are proved not even to get a ko."""
    least = Fate.KO_FOR_DEFENDER if situation.mover == ATTACKER else Fate.KO_FOR_ATTACKER
    return [move for move, works in judge_moves(prover, situation, least, order, allowance) if not works]


def must_answer(prover: Prover, situation: Situation, fate: Fate, allowance: Allowance) -> bool:
    """Return whether the mover would get less than a fate by passing. Raise Unproved at the limit."""
    return not prover.achieves(prover.moves(situation)[PASS], situation.mover, fate, allowance)


def resistances(prover: Prover, situation: Situation, fate: Fate, allowance: Allowance) -> Iterator[int]:
    """Yield the moves that lose nothing and must be answered, from the one that was hardest to refute."""
    children = prover.moves(situation)
    hope = Fate(max(fate, 1) if situation.mover == ATTACKER else min(fate + 1, Fate.ALIVE))
    hope = min(hope, Fate.SEKI) if situation.mover == ATTACKER else hope
    work = {}
    for move in children.keys() - {PASS}:
        with suppress(Unproved):  # A move that is not in the table was as good as a pass.
            work[move] = prover.work(children[move], hope, allowance.part(nodes=_FIRST_NODES))
    for move in sorted(work, key=lambda move: (-work[move], move)):
        with suppress(Unproved):
            part = allowance.part(0.3)
            child = children[move]
            if prover.achieves(child, situation.mover, fate, part) and must_answer(prover, child, fate, part):
                yield move


def read_line(
    prover: Prover, situation: Situation, start: Sequence[int], fate: Fate, allowance: Allowance
) -> list[int]:
    """Continue the moves of `start`, which lead to a fate, until no threat is left or a ko has been taken."""
    line: list[int] = []
    with suppress(Unproved):
        while len(line) < len(start) or (situation.target and not (fate.is_ko and situation.ko and line)):
            if len(line) < len(start):
                move: int | None = start[len(line)]
            elif must_answer(prover, situation, fate, allowance):
                move = next(
                    (move for move, works in judge_moves(prover, situation, fate, (), allowance) if works), None
                )
            else:
                move = next(resistances(prover, situation, fate, allowance), None) if len(line) < LONGEST_LINE else None
            if move is None or len(line) > 2 * LONGEST_LINE:
                break
            line.append(move)
            situation = prover.moves(situation)[move]
    return line
