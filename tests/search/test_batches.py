"""The GPU's path, on torch's CPU device."""

import numpy as np
import pytest

from goengine import Engine, Game
from goengine.board.points import PASS
from goengine.errors import GoError
from goengine.search import by_batches
from goengine.search.presets import new_search
from goengine.search.selection import PUCT, select
from goengine.search.settings import PRESETS
from goengine.search.tree import WORKER
from tests.search.test_search import NETWORK, check_tree, edges_of, run
from tests.support import play_moves, random_game

torch = pytest.importorskip("torch", reason="the extra `train` is not installed")


def batched(threads=1, size=8 << 20):
    return new_search(NETWORK, None, PRESETS["zero"], threads, size, 0, "torch-cpu")


@pytest.mark.parametrize("size", [7, (8, 5)])
def test_the_raw_opinion_is_the_kernels(size):
    *_, game = random_game(0, size, 15)

    ours, theirs = (
        Engine(device=device, precision="float32").evaluate(game, symmetry=5) for device in ("cpu", "torch-cpu")
    )

    assert theirs.policy == pytest.approx(ours.policy, abs=1e-3)
    assert theirs.ownership == pytest.approx(ours.ownership, abs=1e-3)
    assert (theirs.win, theirs.score_lead, theirs.score_stdev) == pytest.approx(
        (ours.win, ours.score_lead, ours.score_stdev), abs=1e-2
    )


def test_batches_of_one_give_the_tree_that_the_kernels_give(monkeypatch):
    monkeypatch.setattr(by_batches, "MAX_BATCH", 1)
    *_, game = random_game(1, 7, 10)

    ours, theirs = (
        Engine(device=each, precision="float32", threads=1, seed=0).analyze(game, visits=40)
        for each in ("cpu", "torch-cpu")
    )

    assert [(move.vertex, move.visits) for move in theirs.candidates] == [(m.vertex, m.visits) for m in ours.candidates]
    assert theirs.ownership == pytest.approx(ours.ownership, abs=0.01)


@pytest.mark.parametrize(("threads", "size"), [(1, 8 << 20), (3, 8 << 20), (1, 0)])
def test_leaves_are_batched_and_the_tree_stays_whole(threads, size):
    game, search, sizes = play_moves(Game(4, rules="chinese-kgs"), "b B2, w C3"), batched(threads, size), []
    backend = search.evaluator._backend
    search.evaluator._backend = lambda planes, scalars: sizes.append(len(planes)) or backend(planes, scalars)

    analysis = run(search, game, 3500)

    assert analysis.visits == 3500 == 1 + sum(move.visits for move in analysis.candidates)
    assert check_tree(search.tree, game, exact=bool(size)) > 200
    assert 8 < max(sizes) <= by_batches.MAX_BATCH


def test_a_finished_game_waits_for_the_device_while_other_leaves_do_and_is_still_counted():
    game, search = play_moves(Game(2, komi=-2.5, rules="tromp-taylor"), "b pass"), batched()
    run(search, game, 1)
    tree, evaluator, owner = search.tree, search.evaluator, search._workers[0]
    edges = edges_of(tree, tree.nodes[0])
    edges["move"] = sorted(edges["move"], key=lambda move: move == PASS)
    tree.header.stop, tree.header.visit_limit = False, 1000
    assert all(select(tree, worker, PUCT) for worker in np.zeros(4, WORKER).view(np.recarray))  # all but the pass
    batch = evaluator._new_batch(1)
    arguments = tree, owner, evaluator._runner(tree.header.root, 0), evaluator._cache, batch

    assert by_batches._gather(*arguments) == 1 == tree.nodes[0]["visits"]
    by_batches._scatter(*arguments, evaluator._evaluate(batch, 1))

    finished = tree.nodes[edges[-1]["child"]]
    assert (finished["visits"], finished["mean"]["result"], finished["mean"]["lead"]) == (1, 1, 2.5)


def test_the_search_works_again_after_the_device_has_failed():
    game, search = Game(5), batched(2)
    run(search, game, 50)
    backend, search.evaluator._backend = search.evaluator._backend, None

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
