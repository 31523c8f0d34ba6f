import pytest

from goengine.timing.timekeeper import DEFAULT_SECONDS
from tests.protocols.controller import InThread, Recorder


def test_parameters_are_read_and_changed(gtp):
    assert gtp.ok("kata-set-param maxTime 2.5 / kata-get-param maxTime") == "2.5"
    assert gtp.ok("kata-set-param numSearchThreads 2 / kata-get-param numSearchThreads") == "2"
    assert gtp.ok("kata-set-param ucb 0.25 / kata-get-param ucb") == "0.25"
    assert gtp.ok("kata-set-param analysisWideRootNoise 0.04 / kata-get-param analysisWideRootNoise") == "0.04"
    assert gtp.ok("kata-get-param numSearchThreads") == "2"
    assert gtp.ok("clear_cache / boardsize 9 / genmove b") == gtp.ok("list_stones b")


def test_setting_a_parameter_to_its_value_keeps_the_engine(gtp):
    names = gtp.ok("kata-list-params").split()
    engine = gtp.session.engine

    for name in names:
        gtp.ok(f"kata-set-param {name} {gtp.ok(f'kata-get-param {name}')}")

    assert gtp.session.engine is engine


@pytest.mark.parametrize(
    ("commands", "visits", "seconds"),
    [
        ("kata-set-param maxVisits 70 / kata-set-param maxPlayouts 1125899906842624", 70, None),
        ("kata-set-param maxVisits 70 / lz-setoption name Playouts value 30", 30, None),
        ("kata-set-param maxVisits 1125899906842624 / kata-set-param maxTime 1e20", None, DEFAULT_SECONDS),
        ("lz-setoption name Visits value 1000000000", None, DEFAULT_SECONDS),
    ],
)
def test_the_lower_limit_holds_and_a_huge_one_is_none(commands, visits, seconds):
    recorder = Recorder()
    with InThread(wrap=recorder) as gtp:
        gtp.ok(f"boardsize 9 / {commands} / genmove b")

    assert (recorder.calls[0]["visits"], recorder.calls[0]["seconds"]) == (visits, seconds)


@pytest.mark.parametrize(
    ("option", "name", "value"),
    [
        ("Visits value 80", "maxVisits", "80"),
        ("lagbuffer value 150", "lagBuffer", "1.5"),
        ("Resign Percentage value 10", "resign_winrate", "0.1"),
        ("Pondering value true", "ponderingEnabled", "true"),
    ],
)
def test_leela_zeros_options_are_parameters_in_other_units(gtp, option, name, value):
    assert gtp.ok(f"lz-setoption name {option} / kata-get-param {name}") == value


def test_every_listed_option_takes_its_default_and_that_restores_the_parameters(gtp):
    options = gtp.ok("lz-setoption").split("\n")
    before = gtp.ok("goengine-param")
    gtp.ok("lz-setoption name Resign Percentage value 20")

    for option in options:
        name, kind = option.removeprefix("option name ").split(" type ")
        gtp.ok(f"lz-setoption name {name} value {kind.split()[2]}")

    assert gtp.ok("goengine-param") == before


def test_gogui_gets_typed_lines_and_sets_by_name(gtp):
    lines = gtp.ok("goengine-param liveGraphics 1 / goengine-param maxTime 2 / goengine-param").split("\n")

    assert {"[bool] liveGraphics 1", "[bool] ponderingEnabled 0", "[string] maxTime 2.0"} <= {*lines}


def test_a_level_is_set_refused_and_kept_through_other_changes(gtp):
    assert gtp.ok("kata-get-param level") == "max"
    assert gtp.ok("kata-set-param level 15K / kata-set-param numSearchThreads 2 / kata-get-param level") == "15k"
    assert "not a level" in gtp.send("kata-set-param level 30k")
    assert gtp.ok("boardsize 9 / genmove b") == gtp.ok("list_stones b")
    assert gtp.ok("goengine-player_param level auto / kata-get-param level") == "auto-12k"
