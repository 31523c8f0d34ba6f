"""Counting a finished game, once its dead stones are known."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from goengine.board.board import Board, in_atari, is_suicide, play, set_stones
from goengine.board.game import Game
from goengine.board.points import BLACK, EMPTY, STRIDE, WHITE, reading_order, to_vertex
from goengine.board.rules import BUTTON_POINTS, Scoring, Tax
from goengine.jit.memory import clone_record


@dataclass(frozen=True)
class Count:
    """The outcome of counting. The sets hold vertices."""

    lead: float  # Black's, after komi
    dead: frozenset[str]
    seki: frozenset[str]  # stones
    black_territory: frozenset[str]  # with the points under White's dead stones
    white_territory: frozenset[str]
    dame: frozenset[str]  # empty points that count for nobody

    @property
    def result(self) -> str:
        return format_result(self.lead)


def format_result(lead: float) -> str:
    """Write Black's lead as GTP and SGF do: "B+3.5", "W+7" or "0"."""
    return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"


def count(game: Game, dead: Collection[str] = (), in_seki: Collection[str] = ()) -> Count:
    """Take the `dead` stones off, and count by the game's rules. The plainest sekis need not be given."""
    position = game.position()
    rules = game.rules
    board = position.board
    points = reading_order(game.width, game.height)
    colours = board.colour.copy()
    dead_points = [point for point in {game.point(vertex) for vertex in dead} if colours[point] in (BLACK, WHITE)]
    lost = {colour: board.lost[colour] + (colours[dead_points] == colour).sum() for colour in (BLACK, WHITE)}
    colours[dead_points] = EMPTY
    set_stones(board, colours)

    stones = {colour: {point for point in points if colours[point] == colour} for colour in (BLACK, WHITE)}
    territory: dict[int, set[int]] = {BLACK: set(), WHITE: set()}
    empty = {point for point in points if colours[point] == EMPTY}
    for region in connected(empty):
        owners = [colour for colour in (BLACK, WHITE) if around(region) & stones[colour]]
        if len(owners) == 1:
            territory[owners[0]] |= region

    shared = around(point for point in empty - territory[BLACK] - territory[WHITE] if _nobody_can_fill(board, point))
    known = {*map(game.point, in_seki)}
    seki: set[int] = set()
    totals: dict[int, float] = {}
    for colour in (BLACK, WHITE):
        tax = 0
        for group in connected(stones[colour] | territory[colour]):
            # A group with two eyes of its own is alive, whatever else it touches.
            eyes = group - stones[colour]
            if group & known or (group & shared and len(eyes) <= 2 and len([*connected(eyes)]) < 2):
                seki |= group & stones[colour]
                if rules.tax != Tax.NONE:
                    territory[colour] -= group
            elif rules.tax == Tax.ALL:
                tax += min(2, len(eyes))
        extra = len(stones[colour]) if rules.scoring == Scoring.AREA else -int(lost[colour])
        totals[colour] = len(territory[colour]) + extra - tax

    if rules.button and not game.first_to_pass:  # Once it is taken, it is in the position's komi.
        totals[game.to_move] += BUTTON_POINTS

    dame = empty - territory[BLACK] - territory[WHITE]
    groups = (dead_points, seki, territory[BLACK], territory[WHITE], dame)
    lead = round(totals[BLACK] - totals[WHITE] - float(position.komi), 6)
    return Count(lead, *(frozenset(map(to_vertex, group)) for group in groups))


def connected(points: set[int]) -> Iterator[set[int]]:
    """Split points into groups that are joined along the lines."""
    unseen = set(points)
    while unseen:
        frontier = group = {unseen.pop()}
        while frontier := around(frontier) & unseen:
            unseen -= frontier
            group |= frontier
        yield group


def around(points: Iterable[int]) -> set[int]:
    return {point + step for point in points for step in (-STRIDE, -1, 1, STRIDE)}


def _nobody_can_fill(board: Board, point: int) -> bool:
    """Return whether either player would put a chain of their own in atari by playing here: the mark of a seki."""
    for colour in (BLACK, WHITE):
        if not is_suicide(board, point, colour):
            after = clone_record(board)
            play(after, point, colour)
            if not in_atari(after, int(after.chain[point])):
                return False
    return True
