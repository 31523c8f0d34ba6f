"""Slow, obvious twins of the board's kernels. A board here is a dict from (column, row) to ".", "X" or "O"."""

from goengine.board.points import Colour, coordinates, vertex_at

MARKS = {None: ".", Colour.BLACK: "X", Colour.WHITE: "O"}
OTHER = {"X": "O", "O": "X"}


def board_of(game):
    board = dict.fromkeys(map(coordinates, game.vertices()), ".")
    for colour in Colour:
        board |= dict.fromkeys(map(coordinates, game.stones(colour)), MARKS[colour])
    return board


def names(points):
    return {vertex_at(*point) for point in points}


def around(board, points):
    return {near for x, y in points for near in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)) if near in board}


def flood(board, start, marks):
    found = {start}
    frontier = {start}
    while frontier := {near for near in around(board, frontier) - found if board[near] in marks}:
        found |= frontier
    return frozenset(found)


def components(board, marks):
    found = []
    for point in board:
        if board[point] in marks and not any(point in group for group in found):
            found.append(flood(board, point, marks))
    return found


def chain(board, point):
    return flood(board, point, board[point])


def liberties(board, point):
    return {near for near in around(board, chain(board, point)) if board[near] == "."}


def played(board, point, mark):
    """Return the board after a move on an empty point, captures and suicide included."""
    board = board | {point: mark}
    for near in around(board, [point]):
        if board[near] == OTHER[mark] and not liberties(board, near):
            board |= dict.fromkeys(chain(board, near), ".")
    return board if liberties(board, point) else board | dict.fromkeys(chain(board, point), ".")


def ko_point(before, after, point):
    """Return where the opponent may not retake at once, or None."""
    taken = [other for other in before if before[other] != "." and after[other] == "."]
    is_ko = len(taken) == 1 and after[point] != "." and played(after, taken[0], before[taken[0]]) == before
    return taken[0] if is_ko else None
