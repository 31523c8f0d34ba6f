import runpy
import sys

import pytest
from click.testing import CliRunner

from goengine.cli.main import main
from goengine.engine import warmup


def test_help_gives_the_commands_own_name(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["__main__.py", "--help"])

    with pytest.raises(SystemExit):
        runpy.run_module("goengine", run_name="__main__")

    assert capsys.readouterr().out.startswith("Usage: goengine [")


def test_a_path_outside_the_code_page_is_printed(monkeypatch, tmp_path):
    monkeypatch.setattr(warmup, "compile_everything", lambda cores: None)
    monkeypatch.setattr("goengine.cli.warmup.candidates", lambda *_: {})
    folder = str(tmp_path / "囲碁")

    result = CliRunner(charset="cp1252").invoke(main, ["warmup"], env={"GOENGINE_CACHE_DIR": folder})

    assert result.exit_code == 0 and result.stdout.endswith("\\u56f2\\u7881\n")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("analyse", "analyze"), ("Reveiw", "review"), ("network", "networks"), (__file__, f"analyze {__file__}")],
)
def test_a_mistyped_command_suggests_the_right_one(typed, meant):
    result = CliRunner().invoke(main, [typed])

    assert result.exit_code == 2 and result.stderr.endswith(f"Did you mean {meant!r}?\n")


def test_a_command_like_no_other_gets_no_suggestion():
    assert CliRunner().invoke(main, ["xyzzy"]).stderr.endswith("No such command 'xyzzy'.\n")
