"""Finished games that were once miscounted, in every symmetry and for both colours. The values are model-labelled."""

from pathlib import Path

import pytest

from goengine import Game, read_record
from goengine.board.points import Colour, coordinates, vertex_at
from goengine.engine.judge import judge
from tests.support import game_from_diagram


def turned(vertices, symmetry):
    pairs = ((8 - x if symmetry & 1 else x, 8 - y if symmetry & 2 else y) for x, y in map(coordinates, vertices))
    return {vertex_at(y, x) if symmetry & 4 else vertex_at(x, y) for x, y in pairs}


@pytest.mark.parametrize("symmetry", range(8))
@pytest.mark.parametrize(
    ("name", "dead", "some_in_seki"),
    [
        ("seki-with-unequal-eyes", "", "C9 E9"),
        ("bent-four-in-the-corner", "E9 B8 C8 D8 E8 A7 B7", ""),
        ("seki-with-thrown-in-stone", "A9", "C9 E9"),
    ],
)
def test_the_count_reads_sekis_and_bent_four(name, dead, some_in_seki, symmetry):
    original = read_record(Path(__file__).with_name(f"{name}.sgf")).game()
    sign = -1 if symmetry.bit_count() % 2 else 1
    game = Game(9, sign * original.komi, original.rules)
    game.set_up(*[sorted(turned(original.stones(colour), symmetry)) for colour in Colour][::sign])

    counted = judge(game).counted

    assert (counted.lead, counted.dead) == (sign * 3.5, turned(dead.split(), symmetry))
    assert counted.seki >= turned(some_in_seki.split(), symmetry) and bool(counted.seki) == bool(some_in_seki)


def test_an_eye_is_no_territory_in_a_seki_with_two_shared_liberties():
    game = game_from_diagram(
        """
        . X . O . O X . .
        X X . O O O X . .
        O X X O X X X . .
        O O O X X . . . .
        . O . O X . . X .
        O O O O X . . . .""",
        rules="japanese",
    )

    counted = judge(game).counted

    assert not counted.dead and {"B6", "D6"} <= counted.seki and {"A6", "E6"} <= counted.dame


def test_reading_ends_where_two_groups_each_die_by_capturing_the_other():
    assert len(judge(game_from_diagram(". O\nX .")).counted.dead) < 2
