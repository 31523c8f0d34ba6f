import random
from collections import Counter

import numpy as np
import pytest

from goengine.board.game import Game
from goengine.board.points import BLACK, EMPTY, PASS, POINTS, Colour, coordinates, reading_order, to_vertex, vertex_at
from goengine.errors import GoError
from goengine.features.inspect import planes_of
from goengine.features.patterns import COLOURS, diamond_at, square_at, turned
from goengine.jit.memory import new_record
from goengine.jit.random import new_random
from goengine.playout import tactics, vocabulary
from goengine.playout.learned import choose_move, remember_reply, roll_out
from goengine.playout.policies import BUILTIN_POLICIES, load_policies, save_policies, untrained_policies
from goengine.playout.simulator import new_simulator, sum_rollouts
from goengine.playout.softmax import fill_chances, list_rollout_features, list_tree_features
from goengine.playout.state import STATE, make_move, share_of, start, start_from
from tests.support import game_from_diagram, play_moves, random_game

POLICIES = load_policies(BUILTIN_POLICIES)
WEIGHTS = POLICIES.rollout.weights


def simulator_at(game):
    simulator = new_simulator(POLICIES)
    start_from(simulator.rollout.state, WEIGHTS, game.position())
    return simulator


def chances(game, of_tree=False):
    simulator = simulator_at(game)
    lister = list_tree_features if of_tree else list_rollout_features
    lister(simulator.sheet, simulator.rollout.state, POLICIES.tree.numbers, int(game.to_move))
    fill_chances(simulator.sheet, POLICIES.tree_weights if of_tree else POLICIES.rollout_weights, 1.0)
    return {vertex: float(simulator.sheet.chance[game.point(vertex)]) for vertex in game.vertices()}


def slow_diamond(game, vertex):
    x, y = coordinates(vertex)
    pattern = 0
    places = [(0, -1), (-1, 0), (1, 0), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1), (0, -2), (-2, 0), (2, 0), (0, 2)]
    in_atari = planes_of(game, ["liberties_1"])["liberties_1"]
    for step, (dx, dy) in enumerate(places):
        near = vertex_at(x + dx, y + dy) if 0 <= x + dx < game.width and 0 <= y + dy < game.height else None
        pattern |= (3 if near is None else game.stone_at(near) or 0) << 2 * step + 4 * (step >= 8)
        pattern |= (step < 4 and near in in_atari) << 16 + step
    return pattern


@pytest.mark.parametrize("size", [2, (25, 3), 7])
def test_a_pattern_is_what_stands_around_its_point(size):
    *_, game = random_game(1, size, 45)
    board = game.position().board

    for vertex in game.vertices():
        point = game.point(vertex)
        assert diamond_at(board, point, square_at(board, point)) == slow_diamond(game, vertex)


def test_the_images_of_a_pattern_are_those_of_the_turned_boards():
    *_, game = random_game(3, 5, 18)
    rows = np.array([row.split()[1:] for row in str(game).splitlines()[:-1]])
    boards = [np.rot90(side, turn) for side in (rows, rows.T) for turn in range(4)]

    images = {slow_diamond(game_from_diagram("\n".join(map(" ".join, board))), "C3") for board in boards}

    assert images == {*turned(np.array([slow_diamond(game, "C3")])).ravel().tolist()} and len(images) == 8


@pytest.mark.parametrize(("seed", "size"), [(0, 2), (1, 4), (2, (25, 3)), (3, 9)])
def test_the_state_kept_move_by_move_is_the_state_from_scratch(seed, size):
    game = Game(size, rules="chinese")
    state = new_record(STATE)
    fresh = new_record(STATE)
    points = np.array(reading_order(game.width, game.height))
    start(state, WEIGHTS, game.position().board)
    for game in random_game(seed, size, 250, rules="chinese"):
        make_move(state, WEIGHTS, game.point(game.moves[-1].vertex), int(game.moves[-1].colour))
        start(fresh, WEIGHTS, game.position().board)

        kept = np.where(state.board.colour[points] == EMPTY, -1, COLOURS)
        assert (state.square[points] & kept == fresh.square[points] & kept).all()
        assert (state.weight == fresh.weight).all() and (state.row_total == fresh.row_total).all()
        assert state.total == fresh.weight.sum()
        if game.position().board.ko == PASS:
            weighted = [to_vertex(point) for point in points if share_of(int(game.to_move), state.weight[point])]
            assert weighted == planes_of(game, ["sensible"])["sensible"]


@pytest.mark.parametrize(("seed", "length"), [(0, 1), (1, 20), (2, 35), (3, 45), (4, 52)])
def test_the_fast_draw_follows_the_plain_softmax(seed, length):
    *_, game = random_game(seed, 7, length, rules="chinese")
    simulator = simulator_at(game)
    numbers = new_random(seed)
    draws = 10_000
    before = simulator.rollout.state.tobytes()

    drawn = Counter(choose_move(simulator.rollout, POLICIES.rollout, int(game.to_move), numbers) for _ in range(draws))

    assert simulator.rollout.state.tobytes() == before
    for vertex, chance in chances(game).items():
        assert drawn[game.point(vertex)] / draws == pytest.approx(chance, abs=4 * (chance / draws) ** 0.5 + chance / 20)


@pytest.mark.parametrize(
    ("diagram", "move", "expected"),
    [
        (". X . . .\nX . X . .\n. . . . .", "B2", {("B1", tactics.CAPTURE)}),
        (". . . . .\n. O X O .\n. . . . .\n. . . . .", "C4", {("C2", tactics.EXTEND + 4)}),
        ("O X . . .\n. . . . .\n. . . . .", "C3", {("B2", tactics.EXTEND + 4), ("A2", tactics.SAVE_BY_CAPTURE)}),
        (". . . O .\nO O . O .\n. . . . .", "C2", {("B3", tactics.NAKADE)}),
        (". . . . .\n. . . . .\n. . X . .", "B1", {("A1", tactics.ATARI + 3), ("D1", tactics.STRENGTHEN + 2)}),
    ],
)
def test_tactics_answer_the_last_move(diagram, move, expected):
    game = play_moves(game_from_diagram(diagram), f"w {move}")
    found = new_record(tactics.TACTIC_LIST)

    tactics.list_tactics(game.position().board, game.point(move), BLACK, found)

    assert expected <= {*zip(map(to_vertex, found.points[: found.count]), found.kinds.tolist(), strict=False)}


def test_the_vital_point_is_the_one_that_the_nakade_plane_marks():
    rng = random.Random(0)
    marked = 0
    for _ in range(150):
        game = Game(13)
        shape = {(6, 6)}
        while len(shape) < 3 or (len(shape) < 6 and rng.random() < 0.7):
            x, y = rng.choice(sorted(shape))
            shape.add(rng.choice([(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]))
        space = [vertex_at(*place) for place in shape]
        game.set_up(white={*game.vertices()} - {*space})
        expected = planes_of(game, ["enemy_nakade"])["enemy_nakade"]

        vital = tactics.vital_point(np.array([*map(game.point, space)]), len(space))

        assert [to_vertex(vital)] == (expected or ["pass"])
        marked += len(expected)
    assert 40 < marked < 140


@pytest.mark.parametrize(
    ("diagram", "owners"),
    [
        ("X X . O O\n" + "X X X O O\n" * 3 + "X X . O O", {"A1": 1, "C1": 0, "E1": -1}),  # seki
        (". O O O . X O .\nX X X X X X O O\nO O O O O O O .", {"A2": 1, "B3": -1}),  # seki round a straight three
    ],
)
def test_rollouts_keep_eyes_and_seki(diagram, owners):
    game = game_from_diagram(diagram)

    ownership = np.zeros(POINTS, np.float32)

    sum_rollouts(game.position(), new_random(0), new_simulator(POLICIES), 500, ownership)

    assert {vertex: ownership[game.point(vertex)] / 500 for vertex in owners} == pytest.approx(owners, abs=0.05)


def test_with_nothing_else_to_play_a_rollout_fills_an_eye_space_to_kill():
    game = game_from_diagram("O O . X O .\nO . X X O O\nX X X O O .", to_move="w")
    rollout = simulator_at(game).rollout
    numbers = new_random(0)

    white, black = ({choose_move(rollout, POLICIES.rollout, colour, numbers) for _ in range(40)} for colour in (2, 1))

    assert ({*map(to_vertex, white)}, black) == ({"B2"}, {PASS})


def test_a_remembered_reply_is_played_only_in_the_same_surroundings():
    def first_mover_at_a1(game, chance):
        simulator = simulator_at(game)
        roll_out(simulator.rollout, POLICIES.rollout, BLACK, replies, chance, new_random(len(seen)))
        seen.append(simulator.rollout.first_mover[game.point("A1")])
        return seen[-1]

    game = play_moves(Game(9), "w E5")
    seen = []
    replies = (simulator := simulator_at(game)).replies
    remember_reply(simulator.rollout.state, BLACK, game.point("A1"), replies)

    assert {first_mover_at_a1(game, 1.0) for _ in range(20)} == {BLACK}
    assert {first_mover_at_a1(game, 0.0) for _ in range(20)} > {BLACK}
    assert {first_mover_at_a1(play_moves(Game(9), "b D4, w E5"), 1.0) for _ in range(20)} > {BLACK}


def test_the_tree_policy_reads_ladders():
    def feature_at_d15(game):
        simulator = simulator_at(play_moves(game, "b C16, b D17, b C15, w D16, b E16"))
        sheet = simulator.sheet
        list_tree_features(sheet, simulator.rollout.state, POLICIES.tree.numbers, int(Colour.WHITE))
        features = {*sheet.features[: sheet.entry_count][sheet.points[: sheet.entry_count] == game.point("D15")]}
        return features & {vocabulary.LADDER_ESCAPE, vocabulary.LADDER_FAILURE}, chances(game, True)["D15"]

    works, low = feature_at_d15(Game())
    broken, high = feature_at_d15(play_moves(Game(), "w P4, w Q4"))

    assert (works, broken) == ({vocabulary.LADDER_FAILURE}, {vocabulary.LADDER_ESCAPE})
    assert high > 2 * low


def test_a_file_keeps_its_weights(tmp_path):
    save_policies(POLICIES, tmp_path / "copy.npz")

    copy = load_policies(tmp_path / "copy.npz")

    assert (copy.rollout.weights == WEIGHTS).all() and (copy.tree_weights == POLICIES.tree_weights).all()
    assert copy.notes == POLICIES.notes and copy.notes["games"] > POINTS


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"policies": np.frombuffer(b'{"version": 2}', np.uint8)}, "newer"),
        ({"policies": np.array([object()])}, "damaged"),
        ({"squares": np.array([1 << 20])}, "damaged"),
        ({"responses": np.array([-1])}, "damaged"),
        ({"tree": np.zeros(3)}, "damaged"),
        ({"tree": np.full(vocabulary.FIXED, np.nan)}, "damaged"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, change, cause):
    save_policies(untrained_policies(), path := tmp_path / "bad.npz")
    with np.load(path) as archive:
        arrays = dict(archive) | change
    np.savez(path, **arrays)

    with pytest.raises(GoError, match=cause):
        load_policies(path)


@pytest.mark.parametrize("content", [None, b"", b"(;SZ[9])", BUILTIN_POLICIES.read_bytes()[:9999]], ids=range(4))
def test_a_foreign_file_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "file").write_bytes(content)

    with pytest.raises(GoError, match="cannot load the rollout policy"):
        load_policies(tmp_path / "file")
