"""A review written into the game's own SGF, and merged with any review that is already there."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.records.reading import parse_records, read_bytes
from goengine.records.record import Record
from goengine.records.tree import Node
from goengine.records.writing import sgf_point, tree_to_sgf
from goengine.review import annotations, remarks, wording
from goengine.review.annotations import OURS, SETUP, add_comment
from goengine.review.good_moves import good_moves
from goengine.review.lessons import KEY_MOVES_EACH
from goengine.review.moves import MoveFigures, ReviewedMove, Snapshot, Try
from goengine.review.review import Review, find_turning_point, game_key

_BAD_MOVE = 3.0  # points
_VERY_BAD_MOVE = 8.0
_MOVE_ANNOTATIONS = {"BM", "DO", "IT", "TE"}
_CREDIT = "Reviewed with "


def to_sgf(review: Review, into: Record | None = None) -> bytes:
    """Write a review into its own record, or `into` another copy of the game. Other moves keep their annotations."""
    root = (into or review.record).tree()
    nodes = list(root.main_line())
    places = [index for index, node in enumerate(nodes) if annotations.is_move(node)]
    earlier = annotations.stored(nodes, review.record.moves)
    # What an interrupted review has only glanced at is no better than what was there.
    moves = [move for move in review.covered() if move.confirmed or not (review.interrupted and move.number in earlier)]
    kept = earlier.keys() - {move.number for move in moves}
    root_lines = annotations.comments(root)
    annotations.clear_comments(root)
    if places[:1] == [0] and 1 in kept and root_lines:
        add_comment(root, root_lines[0])
    for number in kept:
        annotations.store(nodes[places[number - 1]], earlier[number])
    for move in review.moves:
        if move.number not in kept:
            _add_values(nodes[places[move.number - 1]], move.after)
    judgements = {each.number: each for each in review.judgements()}
    more = remarks.by_move(review)
    for move in moves:
        index = places[move.number - 1]
        _annotate(nodes[index], _fork(nodes, index), move, judgements[move.number], more.get(move.number, ""))
    starts_game = review.moves[0].number == 1 if review.moves else not places
    if starts_game and places[:1] != [0] and 1 not in kept:
        _add_values(root, review.start)
    for each in review.tries:
        _add_try(nodes, places, each)
    everything = list(annotations.stored(nodes, review.record.moves).values())
    credits = [line for line in root_lines if kept and line.startswith(_CREDIT)]
    for text in (*_credits(review, credits), *_overview(review, everything)):
        add_comment(root, text)
    return tree_to_sgf(root)


def merged(reviews: Sequence[Review], earlier: Sequence[Record]) -> bytes:
    """Write reviews into the games of an earlier file, whose other games stay if it has any of these."""
    waiting = list(reviews)
    games = []
    for record in earlier:
        key = game_key(record)
        index = next((index for index, review in enumerate(waiting) if game_key(review.record) == key), None)
        games.append(tree_to_sgf(record.tree()) if index is None else to_sgf(waiting.pop(index), record))
    return b"".join([*(games if len(waiting) < len(reviews) else ()), *map(to_sgf, waiting)])


def reviewed_games(path: Path) -> list[Record]:
    """Return a file's games if it holds reviewed games and nothing else, or else none."""
    try:
        data = read_bytes(path)
        records = parse_records(data)
    except GoError:
        return []
    outside_games = len(b"".join(data.split())) - sum(len(b"".join(each.sgf.encode().split())) for each in records)
    return records if not outside_games and all(OURS in record.tree().properties for record in records) else []


def is_review(path: Path) -> bool:
    return bool(reviewed_games(path))


def _credits(review: Review, earlier: list[str]) -> list[str]:
    """Name the network and the settings, and where they differ from an earlier review's, the moves that they judged."""
    credit = f"{_CREDIT}{review.evaluator}; {wording.settings(review.start.game)}"
    if earlier in ([], [f"{credit}."]):
        return [f"{credit}."]
    latest = f"{credit}: {wording.move_list(review.record, review.numbers())}."
    return [*(line for line in earlier if line != latest), latest]


def _overview(review: Review, moves: list[MoveFigures]) -> list[str]:
    record = review.record
    handicap_moves = record.handicap_moves
    lines = [wording.coverage(record, [move.number for move in moves])]
    if turning_point := find_turning_point(moves, record):
        lines.append(wording.turning_point_at(turning_point))
    if not review.moves:
        line = wording.line(review.start.line)
        lines.append(f"{wording.standing(review.start)}. Best for {review.start.colour.name.title()}: {line}.")
    for colour in Colour:
        own = [move for move in moves if move.colour == colour and move.number > handicap_moves]
        if own:
            mistakes = sorted((move for move in own if move.is_mistake), key=lambda move: -move.points_lost)
            worst = ", ".join(str(move.number) for move in mistakes[:KEY_MOVES_EACH]) or "none"
            loss = fmean(move.points_lost for move in own)
            lines.append(f"{colour.name.title()} loses {loss:.1f} points a move. Worst moves: {worst}.")
    return [line for line in (*lines, *review.notes, review.fault) if line]


def _fork(nodes: list[Node], index: int) -> Node | None:
    """Return the node before a move's, unless a variation from it would miss stones that the move's own sets up."""
    return nodes[index - 1] if index and not nodes[index].properties.keys() & SETUP else None


def _annotate(node: Node, fork: Node | None, move: ReviewedMove, judgement: MoveFigures, remark: str) -> None:
    annotations.clear(node)
    add_comment(node, f"{wording.standing(move.after)}. {wording.verdict(move)}{remark}")
    if judgement.is_mistake:
        _add_marks(node, move)
    elif good_moves([move]) and not node.properties.keys() & _MOVE_ANNOTATIONS:
        annotations.add(node, "TE", "1")
    annotations.store(node, judgement)
    if fork:
        fork.children[1:] = [child for child in fork.children[1:] if not annotations.is_engine_line(child)]
        if judgement.is_mistake:
            _add_variations(fork, move)


def _add_values(node: Node, snapshot: Snapshot) -> None:
    node.properties["SBKV"] = [f"{100 * snapshot.winrate:.2f}"]
    node.properties["SBKS"] = [f"{snapshot.score_lead:.2f}"]


def _add_marks(node: Node, move: ReviewedMove) -> None:
    if not node.properties.keys() & _MOVE_ANNOTATIONS:
        if move.points_lost < _BAD_MOVE:
            annotations.add(node, "DO", "")
        else:
            annotations.add(node, "BM", "1" if move.points_lost < _VERY_BAD_MOVE else "2")
    point = sgf_point(move.best, move.before.game.height)
    marked = {value[:2] for name in ("LB", "TR", "SQ", "CR", "MA") for value in node.properties.get(name, ())}
    if point and point not in marked:
        annotations.add(node, "TR", point)


def _add_variations(fork: Node, move: ReviewedMove) -> None:
    """Add the better line, and the move once more with its punishment, unless a variation starts so already."""
    before = move.before
    branches = [child for child in fork.children[1:] if "try" not in child.properties.get(OURS, ())]
    for line, title, searched in (
        (move.better_line, "The engine's line", before),
        ((move.vertex, *move.punishment), f"What {move.vertex} allows", move.after),
    ):
        start = [sgf_point(line[0], before.game.height)]
        if not any(child.properties.get(move.colour.letter) == start for child in branches):
            node = _add_line(fork, before, line[: wording.LINE_LENGTH], "variation")
            add_comment(node, f"{title}. {wording.standing(searched)}.")


def _add_line(fork: Node, snapshot: Snapshot, line: Sequence[str], kind: str) -> Node:
    """Add a branch, and return its first node."""
    node = fork
    colour = snapshot.colour
    for vertex in line:
        node = node.add_child({colour.letter: [sgf_point(vertex, snapshot.game.height)], OURS: [kind]})
        colour = colour.opponent
    return fork.children[-1]


def _add_try(nodes: list[Node], places: list[int], tried: Try) -> None:
    """Comment on the variation that holds a tried line, which is added if need be."""
    fork = _fork(nodes, places[tried.number - 1]) if tried.played else None
    if not fork:
        add_comment(nodes[0], wording.try_summary(tried))
        return
    moves = [(step.colour, step.vertex) for step in tried.steps]
    branches = [child for child in fork.children[1:] if not annotations.is_engine_line(child)]
    branch = next((child for child in branches if annotations.moves_of(child, tried.before.game) == moves), None)
    branch = branch or _add_line(fork, tried.before, tried.line, "try")
    annotations.clear_comments(branch)
    add_comment(branch, wording.try_summary(tried))
