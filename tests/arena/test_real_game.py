import json
import subprocess

from goengine.records.reading import read_records
from tests.arena.support import join
from tests.support import GOENGINE, peer


def test_goengine_plays_a_whole_game_against_gnu_go(tmp_path):
    ours = join([*GOENGINE, "gtp", "--preset", "uct", "--visits", 200, "--threads", 1, "--seed", 1, "--no-resign"])
    gnugo = join([peer("gnugo"), "--mode=gtp", "--level=1", "--chinese-rules", "--never-resign", "--seed=1"])
    options = ["--size=7", "--games=1", "--rules=chinese", "--json", "--results", tmp_path]

    run = subprocess.run([*GOENGINE, "match", ours, gnugo, *options], capture_output=True, text=True, check=False)

    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["endings"] == {"two passes": 1}, run.stderr
    game = read_records(tmp_path / "game-000001.sgf")[0].game()
    assert (game.passes, len(game.moves) > 10) == (2, True)
