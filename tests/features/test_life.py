from itertools import combinations

import pytest

from goengine.board.game import Game
from goengine.board.points import Colour, vertex_at
from goengine.features.inspect import planes_of, vital_points
from tests import slow
from tests.support import game_from_diagram, random_game

KILLABLE = [".*.", "*./.#", ".*./#.#", ".*./..#", "#.#/.*./#.#", "..#/.*./#.#"]


def normalised(cells):
    left, bottom = (min(cell[axis] for cell in cells) for axis in (0, 1))
    return frozenset((x - left, y - bottom, *rest) for x, y, *rest in cells)


def vital_points_by_shape():
    shapes = {}
    for picture in KILLABLE:
        cells = [(x, y, c) for y, row in enumerate(picture.split("/")) for x, c in enumerate(row) if c != "#"]
        for turn in range(9):
            cells = normalised([(y, -x, c) if turn != 4 else (y, x, c) for x, y, c in cells])
            shapes[frozenset(cell[:2] for cell in cells)] = next(cell[:2] for cell in cells if cell[2] == "*")
    return shapes


def test_every_eye_space_of_up_to_seven_points():
    killable = vital_points_by_shape()
    shapes = {frozenset({(0, 0)})}
    found = 0
    board = slow.board_of(Game(9))
    for _ in range(6):
        shapes = {
            normalised(shape | {near})
            for shape in shapes
            for x, y in shape
            for near in {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} - shape
        }
        for shape in shapes:
            game = Game(9)
            space = {(x + 1, y + 1) for x, y in shape}
            game.set_up(black=slow.names(set(board) - space))
            expected = [vertex_at(killable[shape][0] + 1, killable[shape][1] + 1)] if shape in killable else []
            assert vital_points(game) == expected, game
            found += len(expected)
    assert found == len(killable) == 2 + 4 + 4 + 8 + 1 + 4


def test_enemy_stones_inside_count_as_part_of_the_space():
    others = ["A1", "B1", "A2", "C2"]
    for inside in (group for count in (1, 2, 3) for group in combinations(others, count)):
        game = game_from_diagram(". . . . .\n. . . . .\nX X X X .\n. . . X .\n. . X X .", to_move="w")
        game.set_up(white=inside)
        assert planes_of(game, ["own_nakade", "enemy_nakade"]) == {"own_nakade": [], "enemy_nakade": ["B2"]}


def test_a_vital_point_that_is_taken_is_not_marked():
    assert vital_points(game_from_diagram(". . . . .\n. . . . .\nX X X X .\n. O . X .")) == []


def benson(board, mark, suicide):
    """Return the pass-alive stones and territory, straight from the definition."""
    chains = set(slow.components(board, mark))
    regions = set(slow.components(board, "." + slow.OTHER[mark]))

    def is_vital(region, chain):
        return {point for point in region if suicide or board[point] == "."} <= slow.around(board, chain)

    while weak := {chain for chain in chains if sum(is_vital(region, chain) for region in regions) < 2}:
        chains -= weak
        regions = {region for region in regions if not any(slow.around(board, chain) & region for chain in weak)}
    stones = set().union(*chains)
    return stones.union(*(region for region in regions if stones and len(region - slow.around(board, stones)) <= 1))


@pytest.mark.parametrize("rules", ["chinese", "tromp-taylor"])
def test_pass_alive_agrees_with_bensons_definition(rules):
    seen = 0
    for seed in range(12):
        for turn, game in enumerate(random_game(seed, (6, 5), 90, rules=rules)):
            if turn > 20 and turn % 3 == 0:
                board = slow.board_of(game)
                planes = planes_of(game, ["own_pass_alive", "enemy_pass_alive"])
                for side, colour in (("own", game.to_move), ("enemy", game.to_move.opponent)):
                    expected = benson(board, slow.MARKS[colour], game.rules.suicide)
                    assert set(planes[f"{side}_pass_alive"]) == slow.names(expected), game
                    seen += bool(expected)
    assert seen > 20


def test_area_takes_dead_stones_in_pass_alive_territory_and_plain_territory_too():
    game = game_from_diagram("""
        3 . X . O . .
        2 X X X O . .
        1 O . X O . .
    """)

    planes = planes_of(game, ["own_area", "enemy_area", "enemy_pass_alive"])

    assert game.to_move == Colour.BLACK
    assert set(planes["enemy_area"]) == {f"{column}{row}" for column in "DEF" for row in "123"}
    assert {"A1", "B1", "A3"} < set(planes["own_area"])
    assert "C3" not in planes["own_area"]
    assert planes["enemy_pass_alive"] == []
