"""Seeded random lines: raw bytes, any words after any command, and right commands with one word gone wrong."""

import random
import re

import pytest

from goengine.protocols.gtp.syntax import parse_request
from tests.protocols.controller import InThread
from tests.support import katago_network

WORDS = [
    *b"b w B white pass resign A1 c3 E5 Z25 I1 A1:C3 A1,B2 A1:pass , : 0 1 2 3 5 -1 0.5 1e308 1e-320 nan inf".split(),
    *b"all true avoid allow interval maxmoves minmoves ownership dead seki byoyomi canadian fischer-capped".split(),
    *b'japanese { {"ko":[]} {"suicide":true} maxTime \xff\xfe \x00 \xe2\x80\xa8 \xd9\xa3 \xc5\xbf " ~ ='.split(),
    b"9" * 18,
    b"9" * 5000,
]

# A right use of each command that takes arguments. Capitals stand for a random colour or vertex.
USES = [
    *("boardsize 7", "boardsize 2 3", "rectangular_boardsize 5 4", "clear_board", "komi 0.5", "known_command play"),
    *("fixed_handicap 2", "place_free_handicap 11", "set_free_handicap V V", "set_position C V C V", "loadsgf a 2"),
    *("gogui-setup C V C V", "gogui-setup_player C", "gogui-play_sequence C V C V C V", "gg-undo 2", "list_stones C"),
    *("play C V", "play C pass", "genmove C", "reg_genmove C", "kgs-genmove_cleanup C", "final_status_list dead"),
    *("time_settings 5 2 1", "kgs-time_settings byoyomi 5 2 3", "kgs-time_settings canadian 0 2 3", "time_left C 3 1"),
    *("kata-time_settings fischer-capped 5 1 9 2", "kata-time_settings absolute 9", "kgs-time_settings none"),
    *("kata-set-rules tromp-taylor", "kgs-rules japanese", "kata-raw-nn C 3", "heatmap 3", "goengine-ladder V"),
    *("lz-analyze C 5 avoid C V 2", "kata-analyze C interval 5 allow C V 1 maxmoves 2 ownership true"),
    *("lz-genmove_analyze C 5 avoid C A1:B2,pass 3", "kata-genmove_analyze C allow C V 2 minmoves 2 pvVisits true"),
    *("kata-get-param maxTime", "kata-set-param maxTime 1", "kata-set-param maxVisits 9", "kata-set-param puct 2"),
    *("goengine-param lagBuffer 1", "goengine-param liveGraphics 1", "lz-setoption name Pondering value true"),
    *("lz-setoption name Resign Percentage value 5", "lz-setoption name Maximum Memory Use (MiB) value 8"),
    *("boardsize 5:4", "kata-set-rule ko SIMPLE", 'kata-set-params {"puct":2}', "goengine-player_param threads 1"),
    *("kata-search C", "kata-search_analyze_cancellable C movesOwnership true", "kata-set-param advantage 2"),
    *(f"goengine-draw {what}" for what in ("policy", "ownership", "variation", "candidates", "ladders", "ladder V")),
]


def check(gtp, number, body):
    """Send a line and then an interrupt, which ends any search that it starts."""
    before = gtp.ok("showboard")
    gtp.write(b"%d %s\n# interrupt\n" % (number, body))
    response = gtp.response()

    assert re.match(rf"[=?]{number}( |\n|$)", response), body
    assert all(line.strip() for line in response.split("\n")), body
    if response.startswith("?"):
        assert "\n" not in response, body
        assert gtp.ok("showboard") == before, body


def test_any_bytes_parse_to_words_without_spaces_or_to_nothing():
    rng = random.Random(0)
    for _ in range(5000):
        line = bytes(rng.choices([*range(256), *b" \t\r#1" * 20], k=rng.randrange(12)))

        if request := parse_request(line):
            assert request.id or request.name, line
            assert not re.search("[\0-\x20\x7f#]", "".join([request.id, request.name, *request.words])), line


@pytest.mark.parametrize("seed", range(3))
def test_any_line_gets_one_well_formed_response(gtp, seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # printsgf takes any words for a file's name.
    rng = random.Random(seed)
    names = [name.encode() for name in gtp.ok("boardsize 5 / list_commands").split() if name != "quit"]

    for number in range(700):
        if rng.random() < 0.1:
            body = rng.randbytes(rng.randrange(200)).replace(b"\n", b"")
        else:
            body = b" ".join([rng.choice(names), *rng.choices(WORDS, k=rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5]))])
        check(gtp, number, body)


@pytest.mark.parametrize(("seed", "preset"), [(0, "uct"), (1, "zero")])
def test_a_nearly_right_command_gets_one_well_formed_response(seed, preset):
    rng = random.Random(seed)
    network = str(katago_network("b6c96*.bin.gz")) if preset == "zero" else None
    with InThread(visits=5, preset=preset, network=network) as gtp:
        gtp.ok("boardsize 5 / genmove b")

        for number in range(1000):
            words = []
            for word in rng.choice(USES).split():
                chosen = {"C": rng.choice("bw"), "V": f"{rng.choice('ABCDE')}{rng.randint(1, 5)}"}
                words.append(chosen.get(word, word).encode())
            if len(words) > 1 and rng.random() < 0.5:
                words[rng.randrange(1, len(words))] = rng.choice(WORDS)
            check(gtp, number, b" ".join(words))
