"""SGF out, always in UTF-8."""

import re
from pathlib import Path
from string import ascii_lowercase as LETTERS
from typing import TYPE_CHECKING

from sgfmill import sgf_grammar

from goengine import __version__
from goengine.board.points import Colour, coordinates
from goengine.errors import GoError
from goengine.files import write_atomically
from goengine.records.record import Record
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
        "RU": rules_name(game.rules) or game.rules.to_word(),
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


def write_record(game: "Record | Game", path: str | Path, **root_properties: str) -> None:
    """Write an SGF file. A record keeps its comments and variations. `root_properties` are as for `game_to_sgf`."""
    for name in root_properties:
        if not re.fullmatch("[A-Z]+", name):
            raise GoError(f"{name!r} is not the name of an SGF property, such as PB")
    texts = {name: str(value) for name, value in root_properties.items()}
    if isinstance(game, Record):
        root = game.tree()
        for name, text in texts.items():
            root.set_text(name, text)
        content = tree_to_sgf(root)
    else:
        content = game_to_sgf(game, **texts)
    write_atomically(Path(path), content)


def tree_to_sgf(root: Node) -> bytes:
    """Write a tree on one line, and set its CA."""
    root.properties["CA"] = ["UTF-8"]
    tree = sgf_grammar.make_coarse_game_tree(root, lambda node: node.children, _raw_properties)
    return sgf_grammar.serialise_game_tree(tree, wrap=None)


def _raw_properties(node: Node) -> dict[str, list[bytes]]:
    """A damaged file may have a name that is not ASCII, which no other program could read."""
    properties = node.properties.items()
    return {name: [value.encode(errors="replace") for value in values] for name, values in properties if name.isascii()}
