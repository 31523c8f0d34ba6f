import pytest

from goengine.protocols.gtp.syntax import MAX_LINE_BYTES, format_number

REQUIRED = "protocol_version name version known_command list_commands quit boardsize clear_board komi play genmove"


def test_the_handshake_is_what_every_client_expects(gtp):
    listed = gtp.ok("list_commands").split("\n")

    assert gtp.ok("protocol_version") == "2"
    assert gtp.ok("name") == "goengine"
    assert int(gtp.ok("version").split(".")[1]) >= 15
    assert listed[0] == "protocol_version"
    assert {*REQUIRED.split(), "lz-analyze", "kata-analyze", "lz-genmove_analyze", "kata-genmove_analyze"} <= {*listed}
    assert not {"analyze", "genmove_analyze", "cgos-genmove_analyze", "kgs-chat"} & {*listed}
    assert not [name for name in listed if name.startswith("gogui-rules")]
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


def test_numbers_have_a_point_and_no_exponent():
    assert [format_number(number) for number in (7, -6.5, 1e-5, -1e-9, 1e3)] == [
        "7.0",
        "-6.5",
        "0.00001",
        "0.0",
        "1000.0",
    ]
