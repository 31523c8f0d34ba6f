"""What a review adds to an SGF tree, and how to find it again.

A node that we add to lists the additions in a private property, so that the next review can take exactly those away,
and can sum up the moves that it does not review itself.
"""

import re
from typing import TYPE_CHECKING

from goengine.board.points import Colour
from goengine.records.record import RecordedMove
from goengine.records.tree import Node, escape, one_line
from goengine.records.writing import sgf_point
from goengine.review.moves import MoveFigures

if TYPE_CHECKING:
    from goengine.board.game import Game

# Its values are "C", "variation", "try", a move's figures, or a property and one value, such as "BM 1".
OURS = "GOENGINE"
SETUP = frozenset(("AB", "AW", "AE"))
_PREFIX = "goengine: "  # starts each line of comment
_NUMBER = r"(\d{1,6}\.\d{1,6})"
_FIGURES = re.compile(rf"figures {_NUMBER} {_NUMBER} {_NUMBER} {_NUMBER}( mistake)?")


def is_move(node: Node) -> bool:
    return "B" in node.properties or "W" in node.properties


def moves_of(branch: Node, game: "Game") -> list[RecordedMove]:
    """Return the moves of a branch's main line, on the board of `game`."""
    vertices = {"": "pass", "tt": "pass"} | {sgf_point(vertex, game.height): vertex for vertex in game.vertices()}
    return [
        RecordedMove(colour, vertices.get(point.strip().lower(), f"[{one_line(point, 12)}]"))
        for node in branch.main_line()
        for colour in Colour
        for point in node.properties.get(colour.letter, [])[:1]
    ]


def add(node: Node, name: str, value: str) -> None:
    node.properties.setdefault(name, []).append(value)
    node.properties.setdefault(OURS, []).append(f"{name} {value}")


def add_comment(node: Node, text: str) -> None:
    # The user's part stays escaped as it was.
    earlier = "\n".join(node.properties.get("C", ()))
    ours = node.properties.setdefault(OURS, [])
    node.properties["C"] = [(earlier + "\n" if earlier else "") + _PREFIX + escape(text)]
    if "C" not in ours:
        ours.append("C")


def comments(node: Node) -> list[str]:
    """Return our lines of a node's comment."""
    return [line.removeprefix(_PREFIX) for line in node.text("C").split("\n") if line.startswith(_PREFIX)]


def clear_comments(node: Node) -> None:
    lines = "\n".join(node.properties.pop("C", ())).split("\n")
    text = "\n".join(line for line in lines if not line.startswith(_PREFIX))
    if text:
        # Cutting a line after a soft line break would leave its backslash to escape the bracket.
        node.properties["C"] = [text + "\n" * ((len(text) - len(text.rstrip("\\"))) % 2)]


def clear(node: Node) -> None:
    """Take away the comments, marks and figures that an earlier review added."""
    for addition in node.properties.pop(OURS, []):
        name, _, value = addition.partition(" ")
        if name == "C":
            clear_comments(node)
        elif name in ("BM", "DO", "TE", "TR") and value in node.properties.get(name, ()):
            node.properties[name].remove(value)
            if not node.properties[name]:
                del node.properties[name]


def is_engine_line(variation: Node) -> bool:
    """Return whether a review added a variation, and nobody has added to it since."""
    return all(
        "variation" in node.properties.get(OURS, ())
        and len(node.children) <= 1
        and node.properties.keys() <= {"B", "W", "C", OURS}
        and all(line.startswith(_PREFIX) for line in node.text("C").splitlines())
        for node in variation.main_line()
    )


def store(node: Node, move: MoveFigures) -> None:
    figures = (
        f"figures {move.points_lost:.3f} {move.winrate_lost:.4f} {move.winrate_before:.4f} {move.winrate_after:.4f}"
    )
    others = [value for value in node.properties.get(OURS, ()) if not value.startswith("figures ")]
    node.properties[OURS] = [*others, figures + " mistake" * move.is_mistake]


def stored(nodes: list[Node], moves: list[RecordedMove]) -> dict[int, MoveFigures]:
    """Return, by number, what reviews have found of the `moves` of a main line."""
    found = {}
    number = 0
    before = None
    for node in nodes:
        value = re.fullmatch(_NUMBER, node.text("SBKV"))
        after = float(value[1]) / 100 if value else before
        if is_move(node):
            number += 1
            if judgement := _stored(node, number, moves[number - 1], before, after):
                found[number] = judgement
        before = after
    return found


def _stored(
    node: Node, number: int, move: RecordedMove, before: float | None, after: float | None
) -> MoveFigures | None:
    ours = node.properties.get(OURS, [])
    for value in ours:
        if match := _FIGURES.fullmatch(value):
            points, winrate, before, after = map(float, match.groups()[:4])
            return MoveFigures(number, *move, points, winrate, before, after, bool(match[5]))
    # The first release stored no figures, but its comments, marks and SBKV give them.
    verdict = next((line for line in comments(node) if line.startswith("Black wins ")), None)
    if verdict is None or after is None:
        return None
    before = after if before is None else before
    loss = re.search(rf"(?:Loses|Seems to lose) {_NUMBER} points", verdict)
    winrate = max(0.0, move.colour.sign * (before - after)) if loss else 0.0
    is_mistake = any(value.startswith(("BM ", "DO ", "TR ")) for value in ours)
    return MoveFigures(number, *move, float(loss[1]) if loss else 0.0, winrate, before, after, is_mistake)
