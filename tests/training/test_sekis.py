from itertools import islice

import numpy as np

from goengine import Game
from goengine.board.points import EMPTY, to_vertex
from goengine.network.move_features import levels_network
from goengine.records.reading import parse_records
from goengine.training.games import Games, Theme
from goengine.training.labelling import encode_order
from goengine.training.sekis import SekiExplorer

SEKI = [
    "O.O.OXX",
    "OOOOOX.",
    "O.O.OXX",
    "OOOOOX.",
    "XXXXXXX",
    "OOOOOOX",
    ".XXX.OX",
]


def record(rows):
    stones = {
        mark: "".join(
            f"[{chr(97 + x)}{chr(97 + y)}]" for y, row in enumerate(rows) for x, it in enumerate(row) if it == mark
        )
        for mark in "XO"
    }
    return f"(;SZ[{len(rows)}]AB{stones['X']}AW{stones['O']})".encode()


def explorer(size=7):
    return SekiExplorer(levels_network(), size, np.random.default_rng(0))


def test_a_standing_seki_is_found_and_the_board_stays_as_it_is():
    game = parse_records(record(SEKI))[0].game()
    before = str(game)

    shared = explorer()._add_seki(game)

    assert [*map(to_vertex, shared)] == ["A1", "E1"]
    assert str(game) == before


def test_a_board_that_cannot_become_a_seki_gives_none():
    game = parse_records(record([*SEKI[:6], "O.O.OOX"]))[0].game()

    assert not len(explorer()._add_seki(game))


def test_a_rollouts_seki_is_copied_with_its_wall_and_the_far_side_stays_open():
    rows = [*["." * 13] * 9, "XXXXXXXX.....", "XXXXXXXX.....", "OOOOOOXX.....", ".XXX.OXX....."]
    game = parse_records(record(rows))[0].game()
    finder = explorer(13)
    finder._scorer.ownership = lambda *_: np.array([[1] * 13] * 12 + [[0, 1, 1, 1, 0] + [1] * 8])
    finder._scorer._simulator.rollout.state.board = game.position().board
    bare = Game(13)
    bare.set_up(white=["N13", "A3"])

    finder._add_seki(bare)

    assert {*bare.stones("w")} == {"N13", *game.stones("w")}
    assert {*bare.stones("b")} == {*game.stones("b")} - {"G4", "H4", "H3"}


def test_positions_show_the_seki_a_filled_liberty_and_the_fight_before_it():
    game = parse_records(record(SEKI))[0].game()
    seki = game.position().board.colour

    positions = [example.position for example in islice(explorer().examples([record(SEKI)] * 8), 96)]

    starts = [position for position in positions if not position.turn]
    changed = [np.flatnonzero(position.board.colour != seki) for position in starts]
    assert {len(points) for points in changed} == {0, 1, 2, 3, 4}
    assert all((start.board.colour[points] == EMPTY).all() for start, points in zip(starts, changed, strict=True))
    assert {int(to_vertex(point)[1]) for point in np.concatenate(changed)} <= {1, 2, 3, 4}
    assert len({int(position.to_move) for position in starts}) == 2
    assert {to_vertex(positions[index].past_move[0]) for index in range(1, 96, 3)} == {"A1", "E1"}


def test_the_usual_mix_has_sekis_on_the_sizes_of_its_records_and_named_sizes_have_none(tmp_path):
    path = tmp_path / "games.sgfs"
    path.write_text("\n".join(f"(;SZ[9];B[{x}{y}])" for x in "abcdefghi" for y in "abcdefghi"))

    def seki_orders(*sizes, **options):
        games = Games([path], 1000, sizes, 0, **options)
        return [order for number in range(105) if (order := games.order(number, 121 * 10)).theme is Theme.SEKIS]

    orders = seki_orders()
    assert 4 <= len(orders) <= 6 and {order.size for order in orders} == {9}
    assert not seki_orders(9) and not seki_orders(all_sizes=False)
    student = levels_network()
    assert encode_order(student, student.inputs, student.inputs, orders[0])[1]["planes"].shape == (10, 9, 9)
