"""A review written into the game's own SGF.

A node that we add to lists the additions in a private property, so that the next review can take exactly those away.
"""

from pathlib import Path

from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.records.reading import parse_records, read_bytes
from goengine.records.tree import Node, escape
from goengine.records.writing import sgf_point, tree_to_sgf
from goengine.review import wording
from goengine.review.review import Review, ReviewedMove, Snapshot

OURS = "GOENGINE"  # Its values are "C", "variation", or a property and one value, such as "BM 1".
_PREFIX = "goengine: "  # starts each line of comment
_BAD_MOVE, _VERY_BAD_MOVE = 3.0, 8.0  # points


def to_sgf(review: Review) -> bytes:
    root = review.record.tree()
    line = list(root.main_line())
    places = [index for index, node in enumerate(line) if "B" in node.properties or "W" in node.properties]
    _clear(root)
    mistakes = set(review.mistakes())
    for move in review.moves:
        index = places[move.number - 1]
        node = line[index]
        _clear(node)
        _add_values(node, move.after)
        _add_comment(node, f"{wording.standing(move.after)}. {wording.verdict(move)}")
        if move in mistakes:
            _add_marks(node, move)
        # A variation branches from the node before, so it would miss stones that the move's own node sets up.
        if index and not node.properties.keys() & {"AB", "AW", "AE"}:
            _prune(line[index - 1])
            if move in mistakes:
                _add_variation(line[index - 1], move.before)
    if (not review.moves or review.moves[0].number == 1) and places[:1] != [0]:
        _add_values(root, review.start)
    for text in _overview(review):
        _add_comment(root, text)
    return tree_to_sgf(root)


def is_review(path: Path) -> bool:
    """Return whether a file holds reviewed games, and nothing else."""
    try:
        data = read_bytes(path)
        records = parse_records(data)
    except GoError:
        return False
    outside_games = len(b"".join(data.split())) - sum(len(b"".join(each.sgf.encode().split())) for each in records)
    return not outside_games and all(OURS in record.tree().properties for record in records)


def _overview(review: Review) -> list[str]:
    lines = [f"Reviewed with {review.evaluator}; {wording.settings(review.start.game)}.", wording.turning_point(review)]
    if not review.moves:
        line = " ".join(review.start.search.best.pv[: wording.LINE_LENGTH])
        lines.append(f"{wording.standing(review.start)}. Best for {review.start.colour.name.title()}: {line}.")
    for colour in Colour:
        summary = review.summary(colour)
        if summary.moves:
            worst = ", ".join(str(move.number) for move in summary.worst) or "none"
            lines.append(f"{colour.name.title()} loses {summary.mean_loss:.1f} points a move. Worst moves: {worst}.")
    return [line for line in (*lines, *review.notes, review.fault) if line]


def _add(node: Node, name: str, value: str) -> None:
    node.properties.setdefault(name, []).append(value)
    node.properties.setdefault(OURS, []).append(f"{name} {value}")


def _add_values(node: Node, snapshot: Snapshot) -> None:
    node.properties["SBKV"] = [f"{100 * snapshot.winrate:.2f}"]
    node.properties["SBKS"] = [f"{snapshot.score_lead:.2f}"]


def _add_comment(node: Node, text: str) -> None:
    # The user's part stays escaped as it was.
    earlier, ours = "\n".join(node.properties.get("C", ())), node.properties.setdefault(OURS, [])
    node.properties["C"] = [(earlier + "\n" if earlier else "") + _PREFIX + escape(text)]
    if "C" not in ours:
        ours.append("C")


def _add_marks(node: Node, move: ReviewedMove) -> None:
    if not node.properties.keys() & {"BM", "DO", "IT", "TE"}:
        if move.points_lost < _BAD_MOVE:
            _add(node, "DO", "")
        else:
            _add(node, "BM", "1" if move.points_lost < _VERY_BAD_MOVE else "2")
    point = sgf_point(move.best, move.before.game.height)
    marked = {value[:2] for name in ("LB", "TR", "SQ", "CR", "MA") for value in node.properties.get(name, ())}
    if point and point not in marked:
        _add(node, "TR", point)


def _add_variation(parent: Node, snapshot: Snapshot) -> None:
    colour, node = snapshot.colour, parent
    points = [sgf_point(vertex, snapshot.game.height) for vertex in snapshot.search.best.pv[: wording.LINE_LENGTH]]
    if any(child.properties.get(colour.letter) == points[:1] for child in parent.children):
        return
    for point in points:
        first, node = node is parent, node.add_child({colour.letter: [point], OURS: ["variation"]})
        if first:
            _add_comment(node, f"The engine's line. {wording.standing(snapshot)}.")
        colour = colour.opponent


def _clear(node: Node) -> None:
    """Take away the comments and marks that an earlier review added."""
    additions = node.properties.pop(OURS, [])
    for addition in additions:
        name, _, value = addition.partition(" ")
        values = node.properties.get(name, [])
        if name == "C":
            lines = [line for line in "\n".join(values).split("\n") if not line.startswith(_PREFIX)]
            # Cutting a line after a soft line break would leave its backslash to escape the bracket.
            text = "\n".join(lines)
            text += "\n" * ((len(text) - len(text.rstrip("\\"))) % 2)
            values[:] = [text] if text else []
        elif name in ("BM", "DO", "TR") and value in values:
            values.remove(value)
        if not values:
            node.properties.pop(name, None)


def _prune(parent: Node) -> None:
    """Take away the variations that an earlier review added, unless somebody has added to them since."""
    parent.children[1:] = [child for child in parent.children[1:] if not _is_untouched(child)]


def _is_untouched(variation: Node) -> bool:
    return all(
        "variation" in node.properties.get(OURS, ())
        and len(node.children) <= 1
        and node.properties.keys() <= {"B", "W", "C", OURS}
        and all(line.startswith(_PREFIX) for line in node.text("C").splitlines())
        for node in variation.main_line()
    )
