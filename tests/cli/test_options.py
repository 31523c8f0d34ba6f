import os

import click
import pytest

from goengine.board.rules import RULE_SETS
from goengine.cli.config import MAX_BYTES
from goengine.cli.options import SearchOptions, play_options, search_options
from goengine.errors import GoError


@click.command()
@search_options
def searching(options):
    return options


@click.command()
@search_options
@play_options
def playing(options, **others):
    return others


def run(*arguments, command=searching):
    return command.main([str(argument) for argument in arguments], standalone_mode=False)


@pytest.fixture(autouse=True)
def no_variables(monkeypatch):
    for name in [name for name in os.environ if name.startswith("GOENGINE_") and not name.endswith("_DIR")]:
        monkeypatch.delenv(name)


@pytest.fixture
def config(tmp_path):
    def write(content):
        path = tmp_path / "engine.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def test_without_options_every_choice_is_left_open():
    assert run() == SearchOptions()


def test_every_option_arrives_with_its_type():
    words = "--network b10 --preset ZERO --threads 2 --visits 9 --seconds .5 --memory 64 --seed 0 --set a=1 --set b=x"
    elsewhere = "--value-network=v.npz", "--device=mps", "--precision=INT8", "--cluster=local"

    options = run(*words.split(), "--rules", "New Zealand", "--rollouts", "r.npz", "--ensemble", "3", *elsewhere)

    assert options == SearchOptions(
        network="b10",
        value_network="v.npz",
        preset="zero",
        rollouts="r.npz",
        ensemble=3,
        device="mps",
        precision="int8",
        cluster="local",
        threads=2,
        visits=9,
        seconds=0.5,
        memory=64,
        rules=RULE_SETS["new-zealand"],
        seed=0,
        settings={"a": "1", "b": "x"},
    )


def test_the_command_line_beats_variables_which_beat_the_file(config, monkeypatch):
    path = config("version = 1\nthreads = 1\nvisits = 1\nmemory = 1\n[set]\na = 1\nb = 1\nc = 1")
    for name, value in {"CONFIG": str(path), "THREADS": "2", "VISITS": "2", "SET": "b=2 c=2"}.items():
        monkeypatch.setenv(f"GOENGINE_{name}", value)

    options = run("--threads", 3, "--set", "c=3")

    assert (options.threads, options.visits, options.memory) == (3, 2, 1)
    assert options.settings == {"a": 1, "b": "2", "c": "3"}


def test_one_file_serves_commands_that_play_and_commands_that_do_not(config):
    path = config('no_resign = true\nlag = 1\nname = "Zoë"\nrules = "aga"')

    assert run("--config", path) == SearchOptions(rules=RULE_SETS["aga"])
    assert run("--config", path, command=playing).items() >= {"no_resign": True, "lag": 1.0, "name": "Zoë"}.items()


def test_paths_in_a_file_start_at_the_file_and_names_stay_names(config, tmp_path):
    (tmp_path / "mine.bin.gz").touch()

    assert run("--config", config('network = "mine.bin.gz"')).network == str(tmp_path / "mine.bin.gz")
    assert run("--config", config('network = "b10c128"')).network == "b10c128"
    assert run("--config", config('log = "gtp.log"'), command=playing)["log"] == str(tmp_path / "gtp.log")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(config, encoding):
    assert run("--config", config('# 围棋\r\nversion = "1"\r\nvisits = "7"\r\n'.encode(encoding))).visits == 7


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("visits = ", "not valid TOML"),
        ("version = 2", "format version 2 is not supported"),
        ("thread = 2", "unknown key 'thread'; did you mean threads?"),
        ("threads = 0", "threads: '0' is not a whole number from 1"),
        ("threads = 1.5", "threads: '1.5' is not a whole number"),
        ("threads = true", "threads takes one number"),
        ("seconds = nan", "seconds: 'nan' is not a number"),
        ("rules = 'go'", "unknown rules 'go'"),
        ('network = "nets\\b6.gz"', "use single quotes"),
        ("no-resign = true\nno_resign = false", "no-resign is given twice"),
        ("set = 3", "set must be a table"),
        (b"name = '\xe9'", "not UTF-8"),
        pytest.param("a = " + "[" * 5000, "recursion", id="deep"),
        pytest.param("#" * (MAX_BYTES + 1), "at most 64 KB", id="large"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(config, content, message):
    with pytest.raises(GoError, match=r"^.*engine\.toml.*\Z") as caught:
        run("--config", config(content))

    assert message in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(GoError, match=r"absent\.toml: cannot read it"):
        run("--config", tmp_path / "absent.toml")


@pytest.mark.parametrize("words", ["--threads 0", "--seconds inf", "--visits x", "--rules go", "--preset x", "--set a"])
def test_a_bad_value_is_refused(words):
    with pytest.raises((click.BadParameter, GoError)):
        run(*words.split())


def test_the_engine_gets_the_options_and_then_the_overrides():
    engine = run("--preset", "uct", "--threads", 1, "--visits", 5, "--rules", "aga").new_engine(visits=7)

    assert (engine.threads, engine.visits) == (1, 7)
