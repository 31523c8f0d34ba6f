"""SGF out, always in UTF-8."""

from string import ascii_lowercase as LETTERS
from typing import TYPE_CHECKING

from goengine import __version__
from goengine.board.points import Colour, coordinates
from goengine.records.settings import rules_name
from goengine.records.tree import Node

if TYPE_CHECKING:
    from goengine.board.game import Game


def sgf_point(vertex: str, height: int) -> str:
    if vertex == "pass":
        return ""
    column, row = coordinates(vertex)
    return LETTERS[column] + LETTERS[height - 1 - row]


def game_to_sgf(game: "Game", **root_properties: str) -> bytes:
    """Write a game on one line. `root_properties`, such as PB="Ann", are plain text, and override ours."""
    from goengine.board.game import Move

    root = node = Node()
    facts = {
        "GM": "1",
        "FF": "4",
        "AP": f"goengine:{__version__}",
        "SZ": str(game.width) if game.width == game.height else f"{game.width}:{game.height}",
        "KM": f"{game.komi:g}",
        "RU": rules_name(game.rules),
        "HA": str(game.handicap or ""),
    }
    for name, text in (facts | root_properties).items():
        root.set_text(name, text)
    for index, step in enumerate(game.history):
        if isinstance(step, Move):
            node = node.add_child({step.colour.letter: [sgf_point(step.vertex, game.height)]})
            continue
        node = node.add_child() if index else root
        for name, vertices in (("AE", step.empty), ("AB", step.black), ("AW", step.white)):
            if vertices:
                node.properties[name] = [sgf_point(vertex, game.height) for vertex in vertices]
        node.properties["PL"] = [Colour(step.to_move).letter]
    return tree_to_sgf(root)


def tree_to_sgf(root: Node) -> bytes:
    """Write a tree, whose CA this sets."""
    # It comes first, since some readers decode each value as they meet it.
    root.properties = {"CA": ["UTF-8"]} | {name: values for name, values in root.properties.items() if name != "CA"}
    return tree_to_text(root).encode(errors="replace")


def tree_to_text(root: Node) -> str:
    parts: list[str] = []
    pending: list[Node | str] = [")\n", root, "("]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
            continue
        parts.append(";" + "".join(f"{name}[{']['.join(values)}]" for name, values in item.properties.items()))
        for child in reversed(item.children):
            pending += [child] if len(item.children) == 1 else [")", child, "\n("]
    return "".join(parts)
