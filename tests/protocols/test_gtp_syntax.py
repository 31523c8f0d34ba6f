import random
import re

import pytest

from goengine.protocols.gtp.syntax import MAX_LINE_BYTES, format_number

REQUIRED = "protocol_version name version known_command list_commands quit boardsize clear_board komi play genmove"


def state(gtp):
    return [gtp.ok(command) for command in ("showboard", "kata-get-rules", "kata-get-param maxVisits")]


def test_the_handshake_is_what_every_client_expects(gtp):
    listed = gtp.ok("list_commands").split("\n")

    assert gtp.ok("protocol_version") == "2"
    assert gtp.ok("name") == "goengine"
    assert int(gtp.ok("version").split(".")[1]) >= 15
    assert listed[0] == "protocol_version"
    assert {*REQUIRED.split(), "lz-analyze", "kata-analyze", "lz-genmove_analyze", "kata-genmove_analyze"} <= {*listed}
    assert not {"analyze", "genmove_analyze"} & {*listed}
    assert {gtp.ok(f"known_command {name}") for name in listed} == {"true"}
    assert gtp.ok("known_command NAME") == gtp.ok("known_command") == "false"


@pytest.mark.parametrize(
    ("line", "response"),
    [
        ("7 name\r", "=7 goengine"),
        ("\ufeffname", "= goengine"),
        ("\n  \n# a comment\n\t12\tna\x07me # another", "=12 goengine"),
        ("3 nonsense", "?3 unknown command"),
        ("3", "?3 unknown command"),
        ("name twice", "? syntax error"),
        pytest.param("4 name " + "x" * 10 * MAX_LINE_BYTES, "?4 line longer than 65536 bytes", id="long"),
        pytest.param(" " * 2 * MAX_LINE_BYTES + "name", "? line longer than 65536 bytes", id="long-blank"),
        pytest.param("5 name #" + "x" * 10 * MAX_LINE_BYTES, "=5 goengine", id="long-comment"),
    ],
)
def test_a_line_is_cleaned_and_gets_exactly_one_response(gtp, line, response):
    assert gtp.send(line) == response
    assert gtp.send("99 protocol_version") == "=99 2"


BAD_COMMANDS = {
    "syntax error": [
        *("genmove", "play b", "play b I3", "play x C3", "play b resign", "boardsize 9.0", "komi nan", "komi 1_0"),
        *("time_settings -1 0 0", "kata-time_settings fischer 1", "final_status_list asleep", "set_position b"),
        *("kata-analyze b 10 ownership", "lz-analyze ownership true", "kata-analyze -5", "kata-raw-nn 8"),
    ],
    "illegal move": ["play b Q16", "play w E5"],
    "unacceptable size": ["boardsize 99", "boardsize 1", "boardsize -9", "rectangular_boardsize 9 26"],
    "board not empty": ["fixed_handicap 2", "place_free_handicap 2", "set_free_handicap C3 G7"],
    "cannot load file": ["loadsgf absent.sgf", "loadsgf ."],
    "komi must be between": ["komi 1e9"],
    "unknown rules": ["kata-set-rules go", "kgs-rules ing"],
    "unknown kind of clock": ["kgs-time_settings hourglass 5"],
    "unknown parameter": ["kata-get-param x", "kata-set-param x 1"],
    "maxVisits must be": ["kata-set-param maxVisits 1.5"],
    "a vertex is given twice": ["set_position b A1 w a1"],
    "the set-up leaves A1 without": ["set_position b A1 w A2 w B1"],
    "T19 is off the 9x9 board": ["kata-genmove_analyze b avoid b T19 1", "goengine-ladder T19"],
}


def test_a_bad_command_gets_one_refusal_and_changes_nothing(gtp):
    gtp.ok("boardsize 9 / play b E5")
    before = state(gtp)

    for message, commands in BAD_COMMANDS.items():
        for command in commands:
            assert gtp.send(command).startswith(f"? {message}"), command
            assert state(gtp) == before, command
    assert re.fullmatch("[A-J][1-9]", gtp.ok("genmove b"))


WORDS = [
    *b"b w B white pass resign A1 c3 E5 Z25 I1 A1:C3 A1,B2 A1:pass , : 0 1 2 3 5 -1 0.5 1e308 1e-320 nan inf".split(),
    *b"all true avoid allow interval maxmoves minmoves ownership dead seki byoyomi canadian fischer-capped".split(),
    *b'japanese { {"ko":[]} {"suicide":true} maxTime \xff\xfe \x00 \xe2\x80\xa8 \xd9\xa3 \xc5\xbf " ~ ='.split(),
    b"9" * 18,
    b"9" * 5000,
]


@pytest.mark.parametrize("seed", range(3))
def test_any_line_gets_one_well_formed_response(gtp, seed):
    rng = random.Random(seed)
    names = [name.encode() for name in gtp.ok("boardsize 5 / list_commands").split() if name != "quit"]

    for number in range(700):
        if rng.random() < 0.1:
            body = rng.randbytes(rng.randrange(200)).replace(b"\n", b"")
        else:
            body = b" ".join([rng.choice(names), *rng.choices(WORDS, k=rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5]))])
        before = gtp.ok("showboard")
        gtp.write(b"%d %s\n\n" % (number, body))
        response = gtp.response()

        assert re.match(rf"[=?]{number}( |\n|$)", response), body
        assert all(line.strip() for line in response.split("\n")), body
        if response.startswith("?"):
            assert "\n" not in response, body
            assert gtp.ok("showboard") == before, body


def test_numbers_have_a_point_and_no_exponent():
    assert [format_number(number) for number in (7, -6.5, 1e-5, -1e-9, 1e3)] == [
        "7.0",
        "-6.5",
        "0.00001",
        "0.0",
        "1000.0",
    ]
