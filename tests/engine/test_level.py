import time
from dataclasses import replace

import pytest

from goengine import Engine, Game
from goengine.board.points import Colour
from goengine.board.ranks import parse_rank, rank_name
from goengine.engine.level import STRONGEST, WEAKEST, Skill, parse_level
from goengine.errors import GoError
from goengine.search.analysis import Avoid
from tests.network.models import HUMAN
from tests.support import game_from_diagram, play_moves

FINISHED = """
. . . X O . . . .
. O . X O . . X .
. . . X O . . . .
X X X X O O O O O
. . . X O . . . .
. . . X O . . . .
. . . X O . . . .
. . . X O . . . .
. . . X O . . . .
"""


def at_level(level, seed=0, **arguments):
    return Engine(level=level, threads=1, memory=1, seed=seed, **arguments)


def play_out(game, black, white):
    """Return the last decision's vertex."""
    while game.passes < 2:
        assert len(game.moves) < 2 * game.width * game.height
        vertex = (black if game.to_move == "black" else white).choose_move(game).vertex
        if vertex == "resign":
            break
        game.play(game.to_move, vertex)
    return vertex


def test_ranks_are_a_stone_apart_and_are_read_in_any_spelling():
    assert [parse_rank(name) for name in ("2k", " 1 Kyu", "1D", "2-dan", "3d?")] == [-2, -1, 0, 1, 2]
    assert [rank_name(rank) for rank in (-20, -0.6, -0.4, 4)] == ["20k", "1k", "1d", "5d"]


@pytest.mark.parametrize(
    ("text", "name"), [("5K", "5k"), ("Auto", "auto-12k"), ("auto 3 dan", "auto-3d"), ("MAX", "max")]
)
def test_a_level_has_one_name(text, name):
    assert at_level(text).level == name


@pytest.mark.parametrize("text", ["21k", "6d", "0k", "9p", "5", "auto-max", " "])
def test_an_unknown_level_is_refused(text):
    with pytest.raises(GoError, match="not a level"):
        parse_level(text)


def test_each_rank_reads_at_least_as_much_as_the_one_below():
    temperatures, *rising = zip(*map(Skill.of, range(WEAKEST, STRONGEST + 1)), strict=True)

    assert all(list(values) == sorted(values) for values in (*rising, temperatures[::-1]))


@pytest.mark.parametrize("rules", ["chinese", "japanese"])
@pytest.mark.parametrize("colour", Colour)
def test_a_level_passes_when_the_game_is_over_and_fills_nothing(rules, colour):
    game = game_from_diagram(FINISHED, colour, rules=rules)

    assert at_level("20k").choose_move(game).vertex == "pass"


@pytest.mark.parametrize("komi", [-7.5, 0.5, 7.5])
@pytest.mark.parametrize("has_passed", [False, True])
def test_winning_or_losing_a_level_leaves_dead_stones_alone(komi, has_passed):
    game = game_from_diagram(FINISHED, Colour.BLACK, komi=komi)
    if has_passed:
        game.play("black", "pass")

    assert {at_level("10k", seed).choose_move(game).vertex for seed in range(3)} == {"pass"}


def test_a_level_connects_in_its_own_territory_when_it_must():
    game = game_from_diagram(
        """
        . . . X O . . . .
        . . . X O . . . .
        . . . X O . . . .
        . . . X O . . . .
        . . . X O . . . .
        . . . X O O . . .
        . . X X X O . . .
        . . X O O O . . .
        . . . X X O . . .
        """,
        Colour.BLACK,
    )

    assert at_level("20k").choose_move(game).vertex == "C1"


def test_an_early_pass_is_not_agreed_to():
    assert at_level("20k").choose_move(play_moves(Game(9), "b E5, w C3, b pass")).vertex != "pass"


def test_openings_vary_unless_the_seed_is_the_same():
    def opening(seed):
        game = Game(13)
        engine = at_level("8k", seed)
        for _ in range(4):
            game.play(game.to_move, engine.choose_move(game).vertex)
        return game.history

    assert len({opening(seed) for seed in range(4)}) == 4 and opening(0) == opening(0)


def test_a_weak_level_loses_to_a_strong_one_and_resigns_unless_told_not_to():
    game = Game(9, komi=40)

    assert play_out(game, at_level("20k"), at_level("3k")) == "resign" and game.to_move == "black"
    assert play_out(game, at_level("20k", resign=False), at_level("3k")) == "pass"
    assert at_level("20k").judge(game).lead < -40


def test_level_auto_wins_by_less_than_its_rank_would():
    def margin(level, seed):
        game = Game(9)
        play_out(game, at_level(level, seed), at_level("20k", seed, resign=False))
        return at_level("max").judge(game).lead

    assert sum(abs(margin("auto-3k", seed)) for seed in range(2)) < sum(margin("3k", seed) for seed in range(2))


def test_a_level_keeps_to_the_allowed_moves_and_to_a_deadline():
    game = Game(9)
    engine = at_level("5d")
    only_a1 = Avoid(Colour.BLACK, frozenset({"pass", *game.vertices()} - {"A1"}))

    assert engine.choose_move(game, avoid=[only_a1]).vertex == "A1"
    assert game.is_legal("black", at_level("5d").choose_move(game, deadline=time.monotonic()).vertex)


def test_a_human_style_network_takes_the_place_of_the_rank_policy(tmp_path, monkeypatch):
    (path := tmp_path / "human.bin").write_bytes(HUMAN.content)
    game = play_moves(Game(9), "b E5")
    engine = at_level("7k", network=path, precision="float32")
    evaluate = engine.evaluate
    profiles = []

    def only_a1(*arguments, profile):
        profiles.append(profile)
        answer = evaluate(*arguments, profile=profile)
        return replace(answer, policy=dict.fromkeys(answer.policy, 0.0) | {"A1": 1.0})

    assert game.is_legal("white", engine.choose_move(game).vertex)
    monkeypatch.setattr(engine, "evaluate", only_a1)
    assert engine.choose_move(game).vertex == "A1"
    engine.level = "auto-20k"
    assert engine.choose_move(play_moves(Game(9, komi=60), "b E5")).vertex == "A1"
    assert profiles == ["rank_7k", "rank_20k"]
