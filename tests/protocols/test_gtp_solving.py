THREE = "boardsize 9 / gogui-setup B A3 B B3 B C3 B D3 B E3 B E2 B E1 W A2 W B2 W C2 W D2 W D1"


def test_a_group_is_solved_for_the_side_to_move_and_the_board_is_left_alone(gtp):
    before = gtp.ok(f"{THREE} / gogui-setup_player B / showboard")

    assert gtp.ok("goengine-solve d1") == "dead proven B B1"
    assert gtp.ok("goengine-draw solution D1").startswith("VAR b B1\nTEXT Black plays B1: White dies. This is proved")
    assert gtp.ok("showboard") == before
    assert gtp.ok("play b J9 / goengine-solve D1") == "alive proven W B1"


def test_only_a_stone_can_be_solved(gtp):
    assert gtp.send("goengine-solve D4") == "? there is no stone at D4"
    assert gtp.send("goengine-solve").startswith("?")
