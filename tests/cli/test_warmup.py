import subprocess
import sys
import time

from click.testing import CliRunner

from goengine.cli.main import main
from goengine.engine import warmup
from goengine.files import cache_folder
from goengine.jit import cache
from goengine.jit.kernel import kernel

# Warms up, and then prints the kernels that a game with each preset still had to compile or to load.
AFTER_WARMUP = """
from goengine import Engine, Game
from goengine.cli.main import main
from goengine.jit.kernel import Kernel
main(["warmup"], standalone_mode=False)
late, unit = set(), Kernel._unit
Kernel._unit = lambda self, types: (types in self.units or late.add(self.__name__), unit(self, types))[1]
for preset in ("zero", "alphago", "rave", "uct"):
    engine, game = Engine(preset=preset, visits=30, threads=2, resign=False), Game(4)
    while game.passes < 2 and len(game.moves) < 40:
        game.play(game.to_move, engine.choose_move(game).vertex)
    engine.judge(game)
print(sorted(late))
"""


def test_warmup_leaves_nothing_to_compile_and_says_where_the_code_is():
    result = subprocess.run([sys.executable, "-c", AFTER_WARMUP], capture_output=True, text=True)

    assert result.stdout.endswith(f"{cache_folder()}\n[]\n"), result.stderr
    assert "The network builtin runs in " in result.stderr


def test_a_cache_that_cannot_be_written_is_a_warning_and_fails_the_warmup(monkeypatch, tmp_path, caplog):
    def one():
        return 1

    one.__module__ = "goengine.files"
    one.__qualname__ = "one"  # Only the package's own kernels are cached.
    monkeypatch.setattr(warmup, "compile_everything", lambda cores: kernel(one)() + kernel(one)())
    monkeypatch.setattr("goengine.cli.warmup.candidates", lambda *_: {})
    monkeypatch.setattr(cache, "write_failure", None)
    (tmp_path / "file").touch()

    result = CliRunner().invoke(main, ["warmup"], env={"GOENGINE_CACHE_DIR": str(tmp_path / "file")})

    assert (result.exit_code, result.stdout) == (1, "")
    assert f"cannot be kept in {tmp_path / 'file'}" in result.stderr
    assert ["GOENGINE_CACHE_DIR" in message for message in caplog.messages] == [True]


def test_only_a_first_start_has_another_process_fill_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GOENGINE_CACHE_DIR", str(tmp_path))
    give_up = time.monotonic() + 120

    with warmup._helped(["tree"], 2) as is_first:
        while not any(tmp_path.glob("kernels/set_stones-*")) and time.monotonic() < give_up:
            time.sleep(0.05)
    monkeypatch.setattr(subprocess, "Popen", None)
    with warmup._helped(["tree"], 2) as is_first_again:
        assert any(tmp_path.glob("kernels/set_stones-*"))

    assert (is_first, is_first_again) == (True, False)
