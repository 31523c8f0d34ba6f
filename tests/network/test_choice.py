import pytest

from goengine.network import choice
from goengine.network.catalogue import BUILTIN, DOWNLOADS, stem_of
from goengine.network.choice import RATINGS, NetworkRating, choose_network
from tests.network.mirror import lookalike


def install(data, *names):
    for name in names:
        (data / f"{name}.bin.gz").touch()


@pytest.mark.parametrize(
    ("seconds", "visits", "threads", "side", "expected"),
    [
        pytest.param(10, None, 1, 19, "b10c384", id="what the large one costs is more than it gives"),
        pytest.param(10, 10, 1, 19, "b11c768", id="but not when it can make all the visits"),
        pytest.param(0.2, None, 1, 19, "b10c128", id="too little time"),
        pytest.param(0.2, None, 4, 19, "b10c384", id="threads make up for it"),
        pytest.param(0.2, None, 1, 9, "b10c384", id="so does a small board"),
        pytest.param(0.2, 1, 1, 19, "b10c384", id="or asking for one visit"),
        pytest.param(0.001, None, 1, 19, "builtin", id="no time for any"),
        pytest.param(10, 10**6, 1, 19, "b10c384", id="visits that will not be reached"),
        pytest.param(None, None, 1, 19, "b10c384", id="no limit"),
        pytest.param(None, 2, 1, 19, "b11c768", id="a few visits alone"),
        pytest.param(None, 200, 1, 19, "b10c128", id="more visits alone"),
        pytest.param(None, 10**6, 1, 19, "builtin", id="very many visits alone"),
    ],
)
def test_the_rule(data, monkeypatch, seconds, visits, threads, side, expected):
    ratings = {
        "builtin": NetworkRating(0.001, 0),
        "b10c128": NetworkRating(0.01, 2000),
        "b10c384": NetworkRating(0.1, 4000),
        "b11c768": NetworkRating(0.8, 4500),
    }
    monkeypatch.setattr(choice, "RATINGS", ratings)
    monkeypatch.setattr(choice, "ELO_PER_DOUBLING", 250)
    monkeypatch.setattr(choice, "LEAST_VISITS", 4)
    install(data, *DOWNLOADS)

    assert stem_of(choose_network(seconds, visits, threads, side, side)) == expected


def test_the_human_style_network_and_unknown_files_are_never_chosen(data):
    install(data, "human", "mine")

    assert choose_network(60, None, 8) == BUILTIN


def test_the_9x9_network_is_chosen_on_9x9_only(data):
    install(data, "9x9")

    chosen = [stem_of(choose_network(60, None, 8, *board)) for board in [(9, 9), (9, 13), (7, 7), (19, 19)]]

    assert chosen == ["9x9", "builtin", "builtin", "builtin"]


def test_a_review_on_two_cores_gets_katrains_network(data, tmp_path, monkeypatch):
    install(data, "b10c128")
    theirs = lookalike(tmp_path / "katrain", "b10c384")
    monkeypatch.setenv("GOENGINE_NETWORK_FOLDERS", str(theirs.parent))

    assert choose_network(0.25, None, 2) == theirs


def test_every_network_that_plays_to_win_has_a_rating():
    assert set(RATINGS) == {"builtin", *DOWNLOADS} - {"human"}
