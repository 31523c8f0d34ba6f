"""Seeded property tests: damage never crashes the reader, and layout never changes what it reads."""

from hypothesis import given, settings
from hypothesis import strategies as st

from goengine.errors import GoError
from goengine.records.reading import parse_each, parse_records
from goengine.records.tree import escape
from goengine.records.writing import tree_to_sgf
from tests.records.test_reading import GIB, NGF, UGF

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
SGF = "(;GM[1]CA[GBK]SZ[9]KM[6.5]HA[2]RU[NZ]PB[古力]AB[cc:cd];W[ee]C[a\\]b](;B[ff];AE[cc]PL[B];B[])(;B[gg]))"
PIECES = [
    *(bytes([byte]) for byte in b"()[];:\\\n\0\xff\x95-9 BW"),
    b"",
    b"SZ[",
    b"AW[aa:ii]",
    b"9" * 5000,
    b"\xc2\xb2",
]
edits = st.lists(st.tuples(st.integers(0, 300), st.integers(0, 6), st.sampled_from(PIECES)), max_size=4)


@seeded
@given(st.sampled_from([SGF, GIB, NGF, UGF]), edits)
def test_a_damaged_file_gives_a_one_line_error_or_a_record_that_can_be_written(text, edits):
    data = bytearray(text.encode("gbk"))
    for start, length, piece in edits:
        data[start % len(data) : start % len(data) + length] = piece

    for record in parse_each(bytes(data)):
        try:
            if isinstance(record, GoError):
                raise record
            record.game()
        except GoError as error:
            assert str(error).isprintable()
        else:
            (again,) = parse_records(tree_to_sgf(record.tree()))
            assert (again.moves, again.setups) == (record.moves, record.setups)


@seeded
@given(
    st.lists(
        st.tuples(
            st.from_regex(r"[BW]\[([a-t]{2})?\]", fullmatch=True),
            st.text("[]\\();: BW\n表江é", max_size=8).map(lambda text: text + "."),
            st.sampled_from(["", " ", "\r\n", "("]),
        ),
        max_size=8,
    ),
    st.sampled_from(["utf-8", "utf-16", "gb18030"]),
)
def test_comments_spaces_and_nesting_do_not_change_the_moves(nodes, encoding):
    (plain,) = parse_records(f"(;SZ[19]{''.join(';' + move for move, _, _ in nodes)})".encode())
    body = "".join(f"{gap};{move}C[{escape(comment)}]" for move, comment, gap in nodes)
    closing = ")" * sum(gap == "(" for _, _, gap in nodes)

    (record,) = parse_records(f"(;CA[{encoding}]{body}{closing})".encode(encoding))

    assert record.moves == plain.moves
    assert [node.text("C") for node in record.tree().main_line()][1:] == [comment for _, comment, _ in nodes]
