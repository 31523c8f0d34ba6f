"""Which stones are dead, given how often each survives being played out.

Playouts get most groups right, but let some dead ones live by luck. The board itself settles those: in a finished game,
a group that lives has eyes or a seki, and it does not stand open to a large space that would then be nobody's.
"""

from collections.abc import Iterator, Mapping

from goengine.board.game import Game
from goengine.board.points import STRIDE, Colour, reading_order, to_vertex
from goengine.board.scoring import around, connected
from goengine.features.inspect import planes_of

# A group's vitality runs from -1, if it is always captured, to 1. It is dead below one of these.
_WITH_EYES = -0.5
_WITHOUT_EYES = -0.2
_IN_THE_OPEN = 0.6
_LARGE_EYE = 5  # in points
_LARGEST_DAME = 4  # in points
_SURE = 0.5
_FINISHED_SHARE = 0.6  # A game counts as finished when this share of the board is this surely owned.
_CORNERS = (-STRIDE - 1, -STRIDE + 1, STRIDE - 1, STRIDE + 1)


def dead_stones(game: Game, ownership: Mapping[str, float]) -> list[str]:
    """`ownership` is Black's, by vertex."""
    owners = {game.point(vertex): owner for vertex, owner in ownership.items()}
    safe = planes_of(game, ["own_pass_alive", "enemy_pass_alive"], Colour.BLACK).values()
    owners |= {game.point(vertex): sign for sign, vertices in zip((1, -1), safe, strict=True) for vertex in vertices}
    stones = {colour: {*map(game.point, game.stones(colour))} for colour in Colour}

    def vitality(colour: Colour, group: set[int]) -> float:
        return colour.sign * sum(owners[point] for point in group) / len(group)

    living = {
        colour: {
            point for chain in connected(stones[colour]) if vitality(colour, chain) > _WITH_EYES for point in chain
        }
        for colour in Colour
    }
    is_finished = sum(abs(owner) > _SURE for owner in owners.values()) > _FINISHED_SHARE * len(owners)
    while is_finished:
        # One at a time, weakest first, because a group that is taken off may give its neighbours their eyes.
        doubtful = [
            (vitality(colour, group), colour, sorted(group))
            for colour, group, is_open in _eyeless_groups(game, living)
            if vitality(colour, group) < (_IN_THE_OPEN if is_open else _WITHOUT_EYES)
        ]
        if not doubtful:
            break
        _, loser, weakest = min(doubtful)
        living[loser] -= {*weakest}
    return [to_vertex(point) for colour in Colour for point in stones[colour] - living[colour]]


def _eyeless_groups(game: Game, living: dict[Colour, set[int]]) -> Iterator[tuple[Colour, set[int], bool]]:
    """Yield the stones of each group that has no room for two eyes, and whether it faces a large neutral space."""
    board = {*reading_order(game.width, game.height)}
    spaces = [*connected(board.difference(*living.values()))]
    for colour in Colour:
        enemy = living[colour.opponent]
        own = {point for space in spaces if not around(space) & enemy for point in space}
        neutral = {point for space in spaces if len(space) > _LARGEST_DAME for point in space} - own
        for group in connected(living[colour] | own):
            eyes = [eye for eye in connected(group & own) if not is_false_eye(eye, enemy, board)]
            if group - own and len(eyes) < 2 and sum(map(len, eyes)) < _LARGE_EYE:
                yield colour, group - own, bool(around(group) & neutral)


def is_false_eye(eye: set[int], enemy: set[int], board: set[int]) -> bool:
    corners = {min(eye) + step for step in _CORNERS}
    return len(eye) == 1 and len(corners & enemy) + bool(corners - board) >= 2
