"""SGF's grammar, and the ways in which real files bend it.

Damage is repaired, with a note, only where one reading is plainly meant. Anything else is refused, since a move that
is skipped in silence turns the record into another game. Nothing here recurses or backtracks.
"""

import re
from functools import lru_cache

from goengine.errors import GoError
from goengine.records.limits import MAX_DEPTH, MAX_NODES
from goengine.records.tree import Node, one_line

GAME_START = re.compile(r"\(\s*+(?:;[\s;]*+(?:[A-Za-z]\w*+\s*+\[|[()])|[A-Z][A-Za-z]{0,15}+\[)")
MOVE = re.compile(r";\s*+[BW]\s*+\[")

_VALUE = r"\[((?:[^\\\]]++|\\.)*+)\]"
# A mark, or a value with the name before it if it has one.
_TOKEN = re.compile(rf"[\s\0\ufeff]*+(?:([;()])|([A-Za-z]\w*+)?\s*+{_VALUE})", re.DOTALL)
_CUT_SHORT = re.compile(r"[\s\0\x1a]*+\w*+\s*+(?:\[(?:[^\\\]]++|\\.)*+\\?)?\Z", re.DOTALL)
_REST_OF_TEXT = re.compile(r"((?:[^\\\]]++|\\.)*+)\]", re.DOTALL)
# How a value ends if its own bracket was lost, to a stray backslash or to half a character, and it ran into the next.
_SWALLOWED = re.compile(r"[()\s]*+;?\s*+(?<![A-Za-z])(?:(?:A?[BW]|AE)\[[a-z:]{0,5}|(?:SZ|KM|HA|RU|PL)\[[\w.:-]*+)\Z")
_TEXTS = frozenset(("C", "GC", "N", "GN", "EV", "PB", "PW", "PC"))
_WORDS = {"SIZE": "SZ", "KOMI": "KM", "HANDICAP": "HA", "BLACK": "B", "WHITE": "W"}


def parse_tree(text: str, start: int = 0) -> tuple[Node, int, list[str]]:
    """Read the game whose "(" is at `start`. Return its root, where it ends, and notes on what was repaired."""
    top = node = Node()
    forks: list[Node] = []
    notes: dict[str, None] = {}
    at = start
    nodes = 0
    name = ""
    mark = ""  # `mark` is the last bracket or semicolon
    while True:
        token = _TOKEN.match(text, at)
        if token is None:
            if _CUT_SHORT.match(text, at):
                notes["The file is cut short, so the game may have gone on."] = None
                at = len(text)
                break
            rest = _REST_OF_TEXT.match(text, at) if name in _TEXTS else None
            if rest is None or MOVE.search(rest[1]) or _SWALLOWED.search(rest[1][-60:]):
                raise _error(text, at, f"{one_line(text[at : at + 200], 20)!r} is not SGF")
            node.properties[name].append(rest[1])
            _join_last_values(node.properties[name])
            notes['A "]" inside a text was not escaped, and was kept as text.'] = None
            at = rest.end()
            continue

        symbol, written, value = token.groups()
        if symbol == "(":
            forks.append(node)
            if len(forks) > MAX_DEPTH:
                raise GoError(f"variations are nested more than {MAX_DEPTH:,} deep")
        elif symbol == ")":
            node = forks.pop()
            if not forks:
                at = token.end()
                break
        elif mark == ")":
            raise _error(text, at, "the game goes on after its variations, so the main line is unclear")
        elif symbol or mark == "(":  # Some files lack the semicolon after a bracket.
            node = node.add_child()
            nodes = nodes + 1
            mark = ";"
        at = token.end()
        if nodes > MAX_NODES:
            raise GoError(f"a game has more than {MAX_NODES:,} nodes")
        if symbol:
            mark = symbol
            name = ""
            continue

        if written:
            name = _standard_name(written)
            if name in ("B", "W") and ("B" in node.properties or "W" in node.properties):
                if node.properties.get(name) == [value]:
                    continue
                node = node.add_child()
                nodes = nodes + 1
                notes["Moves that share a node were played in the order written."] = None
        elif not name:
            raise _error(text, token.start(3), "a value has no property name")
        if "[" in value and (lost := _SWALLOWED.search(value, max(0, len(value) - 60))):
            at = token.start(3) + lost.start()
            value = value[: lost.start()].rstrip("\\")
            notes["A text lacked its closing bracket, and was ended at the next property."] = None
        node.properties.setdefault(name, []).append(value)
    if not top.children:
        raise _error(text, start, "the game is empty")
    return top.children[0], at, list(notes)


def _join_last_values(values: list[str]) -> None:
    # Joining copies the text, so a long one is left in pieces to keep the time linear.
    if len(values[-2]) < 10_000:
        values[-2:] = ["\\]".join(values[-2:])]


@lru_cache(maxsize=1024)
def _standard_name(written: str) -> str:
    """Before FF[4], a name could be padded with small letters, as in "AddBlack"."""
    capitals = "".join(letter for letter in written if not letter.islower())
    upper = written.upper()
    return _WORDS.get(upper, upper if len(written) <= 2 or not capitals[:1].isalpha() else capitals)


def _error(text: str, at: int, problem: str) -> GoError:
    while at < len(text) and text[at].isspace():
        at += 1
    line = text.count("\n", 0, at) + 1
    return GoError(f"line {line}: {problem}")
