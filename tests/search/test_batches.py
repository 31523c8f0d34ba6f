"""The GPU's path, on torch's CPU device."""

import time

import pytest

from goengine import Engine, Game
from goengine.errors import GoError
from goengine.search.factory import new_search
from goengine.search.presets import PRESETS
from tests.search.support import NETWORK, check_tree, run
from tests.support import play_moves, random_game

torch = pytest.importorskip("torch", reason="the extra `train` is not installed")
twin = pytest.importorskip("goengine.network.twin")


def batched(threads=1, size=8 << 20):
    return new_search(NETWORK, None, PRESETS["zero"].settings, threads, size, 0, "torch-cpu")


@pytest.mark.parametrize("size", [7, (8, 5)])
def test_the_raw_prediction_is_the_kernels(size):
    *_, game = random_game(0, size, 15)

    ours, theirs = (
        Engine(device=device, precision="float32").evaluate(game, symmetry=5) for device in ("cpu", "torch-cpu")
    )

    assert theirs.policy == pytest.approx(ours.policy, abs=1e-3)
    assert theirs.ownership == pytest.approx(ours.ownership, abs=1e-3)
    assert (theirs.win, theirs.score_lead, theirs.score_stdev) == pytest.approx(
        (ours.win, ours.score_lead, ours.score_stdev), abs=1e-2
    )


def test_batches_of_one_give_the_tree_that_the_kernels_give():
    *_, game = random_game(1, 7, 10)

    ours, theirs = (
        Engine(device=each, precision="float32", threads=1, seed=0, settings={"batch": 1}).analyze(game, visits=40)
        for each in ("cpu", "torch-cpu")
    )

    assert [(move.vertex, move.visits) for move in theirs.candidates] == [(m.vertex, m.visits) for m in ours.candidates]
    assert theirs.ownership == pytest.approx(ours.ownership, abs=0.01)


@pytest.mark.parametrize(("threads", "size"), [(1, 16 << 20), (3, 16 << 20), (1, 0)])
def test_leaves_are_batched_and_the_tree_stays_whole(threads, size):
    game = play_moves(Game(4, rules="chinese-kgs"), "b B2, w C3")
    search = batched(threads, size)
    sizes = []
    backend = search.evaluator._backend
    search.evaluator._backend = lambda planes, scalars: sizes.append(len(planes)) or backend(planes, scalars)

    analysis = run(search, game, 3500)

    assert analysis.visits == 3500 == 1 + sum(move.visits for move in analysis.candidates)
    assert check_tree(search.tree, game, exact=bool(size)) > 200
    assert 8 < max(sizes) <= 64


def test_a_lost_finished_game_does_not_take_the_visits_of_moves_that_wait_for_the_device():
    game = play_moves(Game(2, komi=2.5, rules="tromp-taylor"), "w pass")
    search = batched(3)
    backend = search.evaluator._backend
    search.evaluator._backend = lambda *inputs: time.sleep(0.002) or backend(*inputs)

    moves = {move.vertex: move for move in run(search, game, 300).candidates}

    assert (moves["pass"].winrate, moves["pass"].score_lead) == (0, -2.5)
    assert moves["pass"].visits < 100


def test_threads_take_turns_at_apples_device(monkeypatch):
    monkeypatch.setattr(twin, "find_device", lambda name: torch.device("cpu"))
    inside = []
    most = []
    forward = twin.TorchNetwork.run

    def slowly(*arguments):
        inside.append(None)
        time.sleep(0.002)
        most.append(len(inside))
        return forward(*arguments) | {"left": inside.pop()}

    monkeypatch.setattr(twin.TorchNetwork, "run", slowly)
    peaks = []
    for device in ("torch-cpu", "mps"):
        most.clear()
        run(new_search(NETWORK, None, PRESETS["zero"].settings, 3, 8 << 20, 0, device), Game(9), 200)
        peaks.append(max(most))

    assert peaks[0] > peaks[1] == 1


def test_the_search_works_again_after_the_device_has_failed():
    game = Game(5)
    search = batched(2)
    run(search, game, 50)
    backend = search.evaluator._backend
    search.evaluator._backend = None

    with pytest.raises(TypeError):
        run(search, game, 500)
    search.evaluator._backend = backend

    assert run(search, game, 100).visits == 100


def test_a_missing_device_or_a_preset_without_batches_is_named():
    missing = "mps" if torch.cuda.is_available() else "cuda"
    for options, cause in (
        ({"device": missing}, f"torch finds no {missing} device"),
        ({"device": "tpu"}, "unknown device 'tpu'"),
        ({"device": "torch-cpu", "preset": "rave"}, "only preset zero"),
    ):
        with pytest.raises(GoError, match=cause):
            Engine(**options)
