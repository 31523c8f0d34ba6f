"""Setting up the lines that the user wants judged: those they typed, and the variations of their record."""

from collections.abc import Iterator

from goengine.errors import GoError
from goengine.review.annotations import SETUP, is_engine_line, is_move, moves_of
from goengine.review.moves import ReviewedMove, Snapshot, Try
from goengine.review.request import MAX_LINE, Line, Request
from goengine.review.review import Review

MAX_VARIATIONS = 50


def add_tries(review: Review, request: Request) -> None:
    """Add the tries, not yet searched. A typed line that cannot be played raises GoError; a variation gets a note."""
    tries: dict[Line, Try] = {}
    for line in request.tries:
        try:
            tries[line] = play_try(review, line, request)
        except GoError as error:
            raise GoError(f"cannot try {line.number}:{','.join(line.vertices)}: {error}") from error
    if request.variations:
        _add_variations(review, request, tries)
    review.tries = sorted(tries.values(), key=lambda each: each.number)


def _add_variations(review: Review, request: Request, tries: dict[Line, Try]) -> None:
    covered = {move.number for move in review.covered()}
    found = [(number, line) for number, line in _variations(review) if number in covered]
    if not found:
        review.notes.append("The record has no variation at these moves.")
    if len(found) > MAX_VARIATIONS:
        review.notes.append(f"Only the first {MAX_VARIATIONS} variations were judged; use --moves for the rest.")
    for number, line in found[:MAX_VARIATIONS]:
        try:
            if isinstance(line, GoError):
                raise line
            tries[line] = play_try(review, line, request)
        except GoError as error:
            review.notes.append(f"A variation at move {number} was not judged: {error}.")


def _variations(review: Review) -> Iterator[tuple[int, Line | GoError]]:
    """Return each branch off the main line that is not the engine's own, or why it cannot be judged."""
    record = review.record
    is_set_up = False  # whether stones are still to be set up before the game's next move
    nodes = list(record.tree().main_line())
    played = len(record.moves)
    found: list[tuple[int, Line | GoError]] = []
    for node in reversed(nodes):
        for branch in reversed(node.children[1:]):
            if played >= len(record.moves) or is_engine_line(branch):
                continue
            moves = moves_of(branch, review.start.game)
            mover = record.moves[played].colour
            line: Line | GoError = Line(played + 1, tuple(move.vertex for move in moves))
            if is_set_up or any(each.properties.keys() & SETUP for each in branch.main_line()):
                line = GoError("stones are set up there")
            elif not 0 < len(moves) <= MAX_LINE:
                line = GoError(f"it must have from 1 to {MAX_LINE} moves")
            elif any((move.colour == mover) == bool(index % 2) for index, move in enumerate(moves)):
                line = GoError("a player moves out of turn")
            found.append((played + 1, line))
        is_set_up = bool(node.properties.keys() & SETUP) or (is_set_up and not is_move(node))
        played -= is_move(node)
    return reversed(found)


def play_try(review: Review, line: Line, request: Request) -> Try:
    """Return a line's positions, not yet searched. Raise GoError if it cannot be played."""
    played = next((move for move in review.moves if move.number == line.number), None)
    if played:
        before = played.before
    elif line.number <= len(review.record.moves):
        raise GoError(f"the review stops before move {line.number}")
    elif review.moves:
        end = review.record.game(rules=request.rules)
        before = Snapshot(end, end.to_move)
    else:
        before = review.start
    steps: list[ReviewedMove] = []
    game_move = played  # While the line follows the game, it shares the game's searches and so its figures.
    for number, vertex in enumerate(line.vertices, line.number):
        if game_move and game_move.vertex == vertex:
            after = game_move.after
            game_move = game_move.reply
        else:
            after = before.after(vertex)
            game_move = None
        steps.append(ReviewedMove(number, before.colour, vertex, before, after))
        before = after
    return Try(steps, played)
