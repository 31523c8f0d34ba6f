"""Problems in records: the position that one poses, and a solution as a tree of right and wrong lines."""

from pathlib import Path

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.records.record import Record
from goengine.records.syntax import parse_tree
from goengine.records.tree import Node
from goengine.records.writing import game_to_sgf, sgf_point, tree_to_sgf
from goengine.solver import wording
from goengine.solver.solution import Solution, Variation

_MARK = "Solved by goengine."
_HEAD = 1 << 16  # bytes, which hold a root


def posed_game(record: Record, before_move: int | None) -> Game:
    """Return the position before a move; by default a problem's set-up, whatever follows it, or a game's end."""
    if before_move is not None and before_move > len(record.moves) + 1:
        raise GoError(f"the game has only {len(record.moves)} moves")
    return record.game(1 if before_move is None and record.is_diagram else before_move)


def solution_to_sgf(game: Game, solution: Solution, name: str) -> bytes:
    """Write the position and its lines. Problem apps look for RIGHT, Correct or TE, and for WV or BM."""
    position = Game((game.width, game.height), game.komi, game.rules)
    position.set_up(game.stones(Colour.BLACK), game.stones(Colour.WHITE), to_move=solution.best.first)
    task = f"{solution.best.first.name.title()} to play. At stake: {wording.group(solution)}."
    root = parse_tree(game_to_sgf(position, GN=name, GC=_MARK, C=task).decode())[0]
    root.properties["TR"] = [sgf_point(vertex, game.height) for vertex in solution.target]
    if solution.is_settled:
        root.set_text("C", f"{task} {wording.answer(solution)}")
    else:
        for variation in (solution.best, *solution.variations):
            _add_line(root, solution, variation, game.height)
    return tree_to_sgf(root)


def is_solutions(path: Path) -> bool:
    """Return whether `solution_to_sgf` wrote a file."""
    with path.open("rb") as file:
        return f"GC[{_MARK}]".encode() in file.read(_HEAD)


def _add_line(root: Node, solution: Solution, variation: Variation, height: int) -> None:
    """A right line ends with the student's move, and a wrong one with the answer to it, unless they end in a ko."""
    is_right = variation.line[:1] in [(move,) for move in solution.moves]
    line = variation.moves
    if len(line) > 1 and len(line) % 2 != is_right and variation.status != "ko":
        line = line[:-1]
    node = root
    for turn, (colour, vertex) in enumerate(line):
        letter = colour.letter
        value = [sgf_point(vertex, height)]
        known = next((child for child in node.children if child.properties.get(letter) == value), None)
        node = known or node.add_child({letter: value})
        if turn == 0:
            node.properties |= {"TE": ["1"]} if is_right else {"BM": ["1"], "WV": [""]}
    if node is not root and not node.children:
        verdict = "Correct (RIGHT)" if is_right else "Wrong"
        doubt = "" if variation.proven else " This is not proved."
        node.set_text("C", f"{verdict}: {wording.result(solution, variation)}.{doubt}")
