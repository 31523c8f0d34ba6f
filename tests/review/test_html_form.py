"""The page, used in headless Chromium at the sizes of a phone and of a desktop."""

import re
import shutil
from dataclasses import replace

import pytest

from goengine.review.html_form import is_review, to_html
from goengine.review.moves import Kind, Reason
from goengine.review.request import Line
from tests.review.browser import DESKTOP, PHONE, Browser
from tests.review.support import GAME, ScriptedEngine, review_of

NAME = "</script><img src=x onerror=alert(1)>{{1}}"
KO = "(;SZ[5]KM[0]AB[ac][bd]AW[ad][be];B[ea];W[eb])"  # Black can take A2 with A1.
LONG = "(;SZ[19]PB[" + "Long" * 20 + "];" + ";".join(f"B[{x}c];W[{x}q]" for x in "abcdefghijklmnopqrs") + ")"
ROWS = "#mistakes a"
on_both_screens = pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])


def with_line(review, *line):
    analysis = review.start.analysis
    review.start.analysis = replace(analysis, candidates=(replace(analysis.best, vertex=line[0], pv=line),))
    review.moves[0].better = None
    return review


def scattered():
    """Only moves 3, 6 and 7 are reviewed."""
    review = review_of()
    review.moves = [move for move in review.moves if move.number in (3, 6, 7)]
    review.start = review.moves[0].before
    review.coverage = "This review covers only moves 3, 6-7."
    return review


def half_confirmed():
    """Black loses 2 points at move 1 and 10 at move 3; White 3 at move 6 and, unconfirmed, 12 at move 8."""
    review = review_of(engine=ScriptedEngine([10, 8, 8, -2, -2, -2, 1, 1, 13], bests={5: "B5", 7: "H8"}))
    review.moves[-1].after.deep = False
    return review


def missed_point():
    """Moves 3 to 6 all miss F5, and move 3 lets Black's stone E5 die."""
    review = review_of(engine=ScriptedEngine([0, 0, 0, -10, -2, -10, -2, -2, -2]))
    review.moves[2].cause = Reason(Kind.DIES, "lets Black's stone E5 die", ("E5",))
    return review


GAMES = {
    "plain": lambda: review_of(GAME.replace("Ann", NAME).replace("B[aa]", f"B[aa]C[{NAME}]")),
    "no moves": lambda: review_of("(;SZ[7:5]AB[aa]PL[W])"),
    "ko": lambda: with_line(review_of(KO), "A1", "pass", "E2", "A2", "A1", "C3"),
    "suicide": lambda: with_line(review_of("(;SZ[5]RU[NZ]AB[ae]AW[ad][bd][ce];B[ea])"), "B1", "A1"),
    "scattered": scattered,
    "half confirmed": half_confirmed,
    "questions": lambda: review_of(player="white", tries=(Line(6, ("D4", "pass")), Line(9, ("B8",)))),
    "long": lambda: review_of(LONG),
    "missed point": missed_point,
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "review.html"
    path.write_bytes(to_html([make() for make in GAMES.values()]))
    return path


@pytest.fixture(scope="module")
def visit(page):
    browser = Browser(shutil.which("chromium") or pytest.skip("chromium is not on PATH"), page.parent / "profile")

    def visit(game="plain", place="", screen=DESKTOP):
        browser.open(page, f"game={list(GAMES).index(game) + 1}&{place}", screen)
        return browser

    yield visit
    browser.close()


def stones(browser):
    return tuple(" ".join(sorted(browser.each(f"#board .{colour}", "e.dataset.vertex"))) for colour in "BW")


def labels(browser):
    return dict(browser.each("#board .label", "[e.dataset.vertex, e.textContent]"))


def headings(browser, *keys):
    """Press each key, and return the heading that it leads to."""
    seen = []
    for key in keys:
        browser.press(key)
        seen.append(browser.text("#move"))
    return seen


def test_the_page_refers_to_nothing_outside_and_is_known_as_a_review(page):
    assert not re.search(r"https?:|<link|<img|url\(", page.read_text(encoding="utf-8"))
    assert is_review(page)


def test_the_page_opens_at_the_turning_point_with_figures_that_are_no_result(visit):
    browser = visit()

    assert browser.text("#move") == "Black 3 (A9)"
    assert browser.text("#standing") == "Black's chance to win is 10%; White leads by about 10.0 points."
    assert (stones(browser), labels(browser)) == (("A9 E5", "C7"), {"F5": "A"})
    assert "engine's choice" in browser.text("#legend")


@on_both_screens
def test_a_lesson_stands_for_all_the_misses_of_its_point_and_shows_both_lines(visit, screen):
    browser = visit("missed point", "move=0", screen)
    assert browser.each("#lessons h2", "e.innerText") == ["Lesson 1: Black 3 (A9), moves 3-6, the turning point"]
    assert browser.each(ROWS, "e.text") == ["Black 3 (A9)"]

    browser.click("#lessons button:nth-child(1)")
    assert len(browser.each("#board .named", "1")) == 1 and "4 times from move 3 to 6" in browser.text("#verdict")
    browser.click("#lessons button:nth-child(2)")
    assert (browser.text("#move"), labels(browser)) == ("What follows Black 3 (A9)", {"F5": "1", "B2": "3"})
    browser.click("#lessons button:nth-child(3)")
    assert browser.text("#move") == "Best line, in place of Black 3 (A9)"
    browser.choose("#player", "W")
    assert browser.each(ROWS, "e.text") == ["White 4 (G3)", "White 6 (J9)"]


def test_a_records_text_stays_text(visit):
    browser = visit()

    assert (browser.text("#title"), browser.text("#comment")) == (f"{NAME} (Black) against Bob (White)", NAME)
    assert not browser.each("img", "1")


def test_keys_step_through_the_game_and_its_mistakes(visit):
    browser = visit()

    assert headings(browser, "ArrowDown", "ArrowDown", "ArrowUp", "ArrowRight", "Home", "ArrowLeft", "End") == [
        *("White 6 (J9)", "White 6 (J9)", "Black 3 (A9)", "White 4 (G3)"),
        *("Black to play", "Black to play", "White 8 (E3)"),
    ]
    assert len(browser.each(".owned", "1")) == 3
    browser.press("o")
    assert not browser.each(".owned", "1")


@on_both_screens
def test_a_line_plays_with_its_captures_and_passes_until_it_is_illegal(visit, screen):
    browser = visit("ko", "move=1", screen)
    browser.click("#best")
    seen = []
    for _ in range(4):
        seen.append((browser.text("#verdict"), *stones(browser), labels(browser), browser.text("#prisoners")[21:]))
        browser.click("#forward")

    assert seen == [
        ("1 of 4: Black plays A1 and captures 1 stone.", "A1 A3 B2", "B1", {"A1": "1"}, "taken 1, White 0"),
        ("2 of 4: White passes.", "A1 A3 B2", "B1", {"A1": "1"}, "taken 1, White 0"),
        ("3 of 4: Black plays E2.", "A1 A3 B2 E2", "B1", {"A1": "1", "E2": "3"}, "taken 1, White 0"),
        (
            "4 of 4: White plays A2 and captures 1 stone.",
            "A3 B2 E2",
            "A2 B1",
            {"E2": "3", "A2": "4"},
            "taken 1, White 1",
        ),
    ]
    browser.click("#line-moves :nth-child(2)")
    assert browser.text("#verdict") == "2 of 4: White passes."
    browser.click("#leave")
    assert (browser.text("#move"), stones(browser)) == ("Black 1 (E5)", ("A3 B2 E5", "A2 B1"))


def test_a_suicide_in_a_line_gives_the_opponent_prisoners(visit):
    browser = visit("suicide", "move=1&line=best&step=1")

    assert browser.text("#verdict") == "1 of 2: Black plays B1 and gives up 2 stones."
    assert (stones(browser), browser.text("#prisoners")) == (("", "A2 B2 C1"), "Prisoners: Black has taken 0, White 2")


def test_each_line_has_its_own_start_and_figures(visit):
    browser = visit()

    assert headings(browser, "l") == ["Best line, in place of Black 3 (A9)"]
    assert browser.text("#standing") == "With this line, Black's chance to win is 50%; the score is even."
    assert stones(browser) == ("E5 F5", "C7")
    assert headings(browser, "r") == ["What follows Black 3 (A9)"]
    assert "10%" in browser.text("#standing")
    assert stones(browser) == ("A9 E5", "C7 F5")
    assert headings(browser, "Escape") == ["Black 3 (A9)"]


def test_tried_lines_play_and_one_players_review_leaves_out_the_other(visit):
    browser = visit("questions")
    assert (browser.each(ROWS, "e.text"), browser.text("#left-out")) == (["White 6 (J9)"], "")

    browser.click("#tries :first-child")
    browser.press("End")
    assert browser.text("#move") == "White tries D4 pass at move 6"
    assert labels(browser) == {"D4": "1", "F5": "3", "B2": "5"}
    assert "White leads by about 7.0 points. Loses 3.0 points against F5." in browser.text("#standing")
    browser.click("#tries :last-child")
    assert (browser.text("#move"), labels(browser)) == ("Black tries B8 at move 9", {"B8": "1"})


def test_a_reload_keeps_the_place(visit):
    browser = visit("ko", "move=0")
    browser.press("ArrowRight", "l", "End")
    browser.run("new Promise((done) => setTimeout(done, ADDRESS_DELAY))")
    browser.reload()

    assert browser.run("location.hash") == "#game=3&move=1&line=best&step=4"
    assert browser.text("#verdict").startswith("4 of 4")


def test_back_undoes_jumps_and_keeps_the_picker_on_the_boards_game(visit):
    browser = visit()
    browser.press("ArrowRight", "ArrowRight", "l")
    browser.each("#games", "e.focus()")
    browser.press("ArrowDown")
    seen = [(browser.text("#move"), *browser.each("#games", "e.value"))]
    for _ in range(2):
        browser.back()
        seen.append((browser.text("#move"), *browser.each("#games", "e.value")))

    assert seen == [("White to play", "2"), ("Best line, in place of Black 5 (G7)", "1"), ("Black 5 (G7)", "1")]


def test_a_mistyped_address_shows_the_nearest_place(visit):
    assert visit(place="move=999&line=constructor&step=x&sort=%&player=Q").text("#move") == "White 8 (E3)"


def test_mistakes_are_sorted_and_shown_for_one_player(visit):
    browser = visit("half confirmed", "move=0")
    assert browser.each(ROWS, "e.text") == ["Black 1 (E5)", "Black 3 (A9)", "White 6 (J9)"]

    browser.choose("#sort", "points")
    assert browser.each(ROWS, "e.text") == ["Black 3 (A9)", "White 6 (J9)", "Black 1 (E5)"]
    browser.choose("#player", "B")
    assert headings(browser, "ArrowDown", "ArrowDown") == browser.each(ROWS, "e.text")
    assert browser.each("#mistakes .current td", "e.innerText")[:4] == ["Black 1 (E5)", "F5", "2.0", "90% to 82%"]


def test_a_larger_loss_that_is_unconfirmed_is_named_and_can_be_listed(visit):
    browser = visit("half confirmed", "sort=chance")
    assert "White 8 (E3), which seems to lose 12.0 points" in browser.text("#left-out")

    browser.click("#doubts")
    browser.click("#mistakes tbody")

    assert browser.text("#move") == "White 8 (E3)"
    assert "Unconfirmed: only the quick pass saw this loss" in browser.text("#verdict")


def test_tab_and_enter_reach_the_mistakes(visit):
    browser = visit()
    browser.each("#sort", "e.focus()")

    assert headings(browser, "Tab", "Tab", "Enter")[-1] == "White 6 (J9)"
    assert browser.run("document.activeElement.text") == "White 6 (J9)"


def test_a_review_of_scattered_moves_says_so_and_leaves_gaps(visit):
    browser = visit("scattered", "move=1")

    assert "covers only moves 3, 6-7" in browser.text("#notes")
    assert browser.text("#verdict") == "Move 2 (C7) is not part of this review."
    assert headings(browser, *["ArrowRight"] * 3) == ["Black 3 (A9)", "White to play", "White 6 (J9)"]
    assert len(browser.each("#graph polyline", "1")) == 2


def test_a_line_of_the_quick_pass_says_so(visit):
    assert "only the quick search, of 10 visits" in visit("plain", "move=1&line=best").text("#standing")
    assert "quick" not in visit("plain", "move=3&line=best").text("#standing")


def test_the_page_gives_the_ranks_of_the_game_that_it_shows(visit):
    assert re.match(r"Black played at about \d+k .* White played at about", visit("long", "").text("#ranks"))
    assert visit("plain", "").text("#ranks") == ""


@on_both_screens
def test_the_graph_goes_to_the_move_under_the_pointer(visit, screen):
    browser = visit("plain", "move=0", screen)
    browser.click("#graph")

    assert browser.text("#move") == "White 4 (G3)"


@on_both_screens
def test_the_last_mistake_is_shown_with_the_board_and_the_verdict_in_sight(visit, screen):
    browser = visit("long", "move=0", screen)
    browser.run("scrollTo(0, document.body.scrollHeight)")
    browser.click("#mistakes tbody:last-child")

    assert browser.text("#move") == browser.each(ROWS, "e.text")[-1]
    for box in map(browser.box, ("#board", "#best", "#verdict")):
        assert 0 <= box["top"] < box["bottom"] <= screen["height"]


@pytest.mark.parametrize("place", ["", "line=best"])
def test_a_phone_needs_no_sideways_scrolling_and_has_buttons_and_labels_of_a_usable_size(visit, place):
    browser = visit("long", place, PHONE)
    sides = browser.each("button, select", "Math.min(e.offsetWidth, e.offsetHeight)")
    letters = browser.each("svg text", "parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a")

    assert browser.run("document.documentElement.scrollWidth") == PHONE["width"]
    assert min(filter(None, sides)) >= 44
    assert min(letters) >= 12
