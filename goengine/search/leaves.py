"""What evaluators need to know of a leaf: whether the game is over there, its count, and its moves."""

from goengine.board.area import count_area
from goengine.board.points import PASS, POINTS
from goengine.board.position import LEGAL, OCCUPIED, fill_legality
from goengine.jit.kernel import Array, Record, inline, kernel
from goengine.search.tree import Tree


@inline
def is_over(leaf: Record) -> bool:
    """Return whether two passes have ended the game at the leaf. Play may always go on from the root."""
    return leaf.position.passes >= 2 and leaf.depth > 0


@inline
def is_counted(leaf: Record) -> bool:
    """Return whether the leaf is scored as it stands. Where dead stones may stay, an evaluator must judge it."""
    return is_over(leaf) and not leaf.position.dead_stones_may_stay


@inline
def is_expandable(tree: Tree, leaf: Record) -> bool:
    """Return whether a leaf that is judged by playouts has had enough of them to get children."""
    visits = tree.nodes[leaf.path[leaf.depth]].visits
    return leaf.depth == 0 or (visits >= tree.header.settings.expand_after and not is_over(leaf))


@kernel
def count_leaf(leaf: Record, komi: float) -> None:
    """Evaluate the leaf's board by the literal count."""
    evaluation = leaf.evaluation
    score = count_area(leaf.position.board, evaluation.ownership) - komi
    evaluation.values.result = 1 if score > 0 else -1 if score < 0 else 0
    evaluation.values.score = score
    evaluation.values.score_squared = score * score
    evaluation.values.lead = score
    evaluation.no_result = 0


@kernel
def find_moves(header: Record, leaf: Record) -> None:
    """Fill the leaf's legality. A move that the search was told to avoid counts as OCCUPIED."""
    fill_legality(leaf.position, leaf.legality[:])
    if leaf.depth < header.avoid_depth:
        for point in range(POINTS):
            if leaf.legality[point] == LEGAL and leaf.depth < header.avoid_until[leaf.position.to_move, point]:
                leaf.legality[point] = OCCUPIED


@kernel
def rank_moves(leaf: Record, policy: Array, room: int) -> None:
    """List the leaf's likeliest `room` legal moves and the pass, likeliest first."""
    board = leaf.position.board
    moves = leaf.evaluation.moves
    priors = leaf.evaluation.priors
    count = 0
    for index in range(board.empty_count + 1):
        point = board.empty[index] if index < board.empty_count else PASS
        if point == PASS:
            room += 1
        elif count == room and policy[point] <= priors[count - 1]:
            continue
        if leaf.legality[point] == LEGAL or (point == PASS and count == 0):
            count = min(count + 1, room)
            place = count - 1
            while place > 0 and priors[place - 1] < policy[point]:
                moves[place] = moves[place - 1]
                priors[place] = priors[place - 1]
                place -= 1
            moves[place] = point
            priors[place] = policy[point]
    leaf.evaluation.move_count = count
