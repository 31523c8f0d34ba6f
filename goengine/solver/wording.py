"""A solution in words."""

from goengine.board.points import Colour
from goengine.solver.solution import Fate, Solution, Variation


def _name(colour: Colour) -> str:
    return colour.name.title()


def group(solution: Solution) -> str:
    count = len(solution.target)
    return f"{_name(solution.defender)}'s {f'{count} stones' if count > 1 else 'stone'} at {solution.target[0]}"


def result(solution: Solution, variation: Variation) -> str:
    """Return a clause such as "White dies"."""
    defender = _name(solution.defender)
    if taker := solution.takes_ko_first(variation):
        return f"it is a ko, and {_name(taker)} takes it first"
    clauses = {Fate.DEAD: f"{defender} dies", Fate.SEKI: f"{defender} lives in seki", Fate.ALIVE: f"{defender} lives"}
    return "the result is unclear" if variation.fate is None else clauses[variation.fate]


def moves(variation: Variation) -> str:
    return " ".join(variation.line)


def _basis(variation: Variation) -> str:
    return "proved" if variation.proven else "not proved"


def answer(solution: Solution) -> str:
    """Return the result of best play, and the first moves that get it."""
    outcome = result(solution, solution.best)
    if solution.is_settled:
        return f"{outcome[0].upper()}{outcome[1:]}, and {_name(solution.best.first)} has no move that changes this."
    others = solution.moves[1:]
    also = f" {', '.join(others)} also {'work' if len(others) > 1 else 'works'}." if others else ""
    return f"{_name(solution.best.first)} plays {solution.move}: {outcome}.{also}"


def certainty(solution: Solution) -> str:
    if not solution.proven:
        return "This is not proved: it is the search's opinion."
    if solution.is_settled:
        return "This is proved."
    if solution.is_complete:
        return "This is proved, and so is that no other first move does as well."
    return "This is proved. There was no time to read every other first move."


def otherwise(solution: Solution) -> str:
    variation = solution.otherwise
    line = f": {moves(variation)}" if variation.line else ""
    return f"If {_name(variation.first)} moves first, {result(solution, variation)} ({_basis(variation)}){line}."


def attempt(solution: Solution, tried: Variation, length: int) -> str:
    """Return the verdict on the user's moves, which are the first `length` of `tried`."""
    works = solution.works(tried)
    verdict = "may or may not work" if works is None else "works" if works else "fails"
    if works and solution.is_complete and tried.line[0] not in solution.moves:
        verdict = f"works only against that answer, since {tried.line[0]} itself is wrong"
    rest = f" Play goes on {' '.join(tried.line[length:])}." if tried.line[length:] else ""
    return f"Your {' '.join(tried.line[:length])} {verdict}: {result(solution, tried)} ({_basis(tried)}).{rest}"
