import lzma
from itertools import islice

import pytest

from goengine.arena.openings import Openings
from goengine.arena.settings import MatchSettings
from goengine.errors import GoError
from goengine.records import corpus

GAMES = [
    b"(;SZ[9];B[ee];W[cc];B[gg];W[cg])",
    b"(;SZ[9];B[ee];W[cc];B[gg];W[gc])",  # the same for three moves
    b"(;SZ[9];B[dd];W[];B[ff])",
    b"(;SZ[9];B[ff];W[ff])",
    b"(;SZ[13];B[dd];W[jj];B[dj])",
    b"(;B[dd];W[pp];B[dp])",
    b"(;SZ[9]AB[cc][gg];W[ee];B[cg])",
    b"(;SZ[9];B[cc];B[gg];W[ee])",
    b"not a game",
]


def first(count, size=9, **options):
    return list(islice(Openings(MatchSettings(("a", "b"), size), **options), count))


def test_random_openings_are_distinct_off_the_edge_and_fixed_by_the_seed():
    book = first(100)

    assert len(set(book)) == 100
    assert {len(opening) for opening in book} == {2}
    assert all(vertex[0] in "CDEFG" and vertex[1] in "34567" for opening in book for vertex in opening)
    assert book == first(100) != first(100, seed=1)


def test_openings_repeat_only_when_there_are_no_more():
    book = first(8, size=2, moves=1)

    assert len(set(book)) == 4
    assert book[:4] == book[4:]
    assert first(2, moves=0) == [(), ()]


@pytest.mark.parametrize("name", ["all.sgf", "all.sgfs", "all.sgfs.xz", "folder"])
def test_records_give_their_first_moves_if_they_fit_the_match(tmp_path, name):
    source = tmp_path / name
    text = b"\n".join(GAMES)
    if name == "folder":
        (source / "inner").mkdir(parents=True)
        for index, game in enumerate(GAMES):
            (source / "inner" / f"{index}.SGF").write_bytes(game)
    else:
        source.write_bytes(lzma.compress(text) if name.endswith("xz") else text)

    assert set(first(10, source=source, moves=3)) == {("E5", "C7", "G3"), ("D6",), ("F4",)}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.sgf", GAMES[4], "no 9x9 game"),
        ("a.sgfs", b"", "no 9x9 game"),
        ("a.sgfs.xz", lzma.compress(GAMES[0])[:-9], "damaged"),
        ("a.sgfs.xz", lzma.compress(GAMES[0] * 100), "more than"),
    ],
    ids=["other size", "empty", "truncated", "too large"],
)
def test_a_useless_source_is_an_error(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(corpus, "MAX_CORPUS_BYTES", 1000)
    (tmp_path / name).write_bytes(content)

    with pytest.raises(GoError, match=message):
        first(1, source=tmp_path / name)
