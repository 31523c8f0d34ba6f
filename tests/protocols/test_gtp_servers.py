import json

from goengine.board.rules import RULE_SETS
from tests.protocols.controller import WALLS, InThread


def test_cleanup_captures_the_dead_stone_before_it_passes(sgf):
    with InThread(visits=1000) as gtp:
        gtp.ok(f"loadsgf {sgf(WALLS)} / kgs-rules chinese / play b pass / play w pass")

        while "A1" in gtp.ok("list_stones w"):
            assert gtp.ok("kgs-genmove_cleanup b") not in ("pass", "resign")
            gtp.ok("play w pass")


def test_the_board_outlives_game_over(gtp):
    assert gtp.ok("play b D4 / kgs-game_over / cgos-gameover W+Time / list_stones b") == "D4"


def test_cgos_is_recognised_unless_rules_were_stated(gtp):
    rules = gtp.ok("cgos-opponent_name a bot / cgos-opponent_rating 1800? / clear_board / kata-get-rules")
    assert json.loads(rules) == RULE_SETS["cgos"].to_json()
    assert gtp.session.game.rules.lenient

    rules = gtp.ok("kgs-rules aga / cgos-opponent_name other / kata-get-rules")
    assert json.loads(rules) == RULE_SETS["aga"].to_json()
