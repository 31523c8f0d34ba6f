"""From SGF text to records: what the main line's properties mean."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from string import ascii_lowercase as LETTERS

from goengine.board.points import Colour, vertex_at
from goengine.errors import GoError
from goengine.records.limits import MAX_GAMES, MAX_MOVES, MAX_SETUP_POINTS
from goengine.records.record import Record, RecordedMove, RecordedSetup
from goengine.records.settings import read_handicap, read_komi, read_rules, read_size
from goengine.records.syntax import GAME_START, MOVE, parse_tree
from goengine.records.tree import Node, one_line, unescape

_SETTINGS = frozenset(("GM", "SZ", "KM", "HA", "RU"))
_INFO = _SETTINGS | {"KO", "AP", "PB", "PW", "BR", "WR", "RE", "DT", "EV", "RO", "GN", "PC"}
_SETUP = ("AE", "AB", "AW")
_PLAYERS = {"B": Colour.BLACK, "1": Colour.BLACK, "W": Colour.WHITE, "2": Colour.WHITE}
# A root and then bare moves, as training data is written. Its moves need no nodes, which is five times as fast.
_PLAIN = re.compile(r"(\(;(?:[A-Z]{2}(?:\[[^\[\]\\]*+\])++)*+)((?:;[BW]\[(?:[a-z]{2})?\])*+)\)")


def read_sgf(text: str, notes: list[str]) -> Iterator[Record | GoError]:
    """Yield each game, or why it cannot be used. Raise GoError where it is not even clear where a game ends."""
    start = GAME_START.search(text)
    games = 0
    if not start:
        raise GoError("this is not an SGF, GIB, NGF or UGF game record")
    if MOVE.search(text, 0, start.start()):
        raise GoError("moves come before the bracket that opens the game")
    while start:
        games += 1
        if games > MAX_GAMES:
            raise GoError(f"the file has more than {MAX_GAMES:,} games")
        if plain := _PLAIN.match(text, start.start()):
            root, _, repairs = parse_tree(plain[1] + ")")
            end = plain.end()
            bare_moves = plain[2].split(";")[1:]
        else:
            root, end, repairs = parse_tree(text, start.start())
            bare_moves = []
        source = text[start.start() : end]
        start = GAME_START.search(text, end)
        if MOVE.search(text, end, start.start() if start else len(text)):
            raise GoError("moves come after the bracket that closes the game")
        try:
            yield _record(list(root.main_line()), bare_moves, source, notes + repairs)
        except GoError as error:
            yield GoError(f"game {games}: {error}") if games > 1 or start else error


def _record(nodes: list[Node], bare_moves: list[str], source: str, notes: list[str]) -> Record:
    info = _game_facts(nodes, notes)
    if info.get("GM", "1").lower() not in ("1", "go"):
        raise GoError(f"GM[{info['GM']}] is another game than Go")
    width, height = read_size(info)
    known = _moves(width, height)
    moves: list[RecordedMove] = []
    changes: dict[int, dict[str, str]] = {}
    turns: dict[int, Colour] = {}
    setup_points = 0
    for node in nodes:
        properties = node.properties
        if moves and "SZ" in properties and ("GM" in properties or "FF" in properties):
            raise GoError(f"another game starts after move {len(moves)}; a closing bracket is missing")
        for name in _SETUP:
            for value in properties.get(name, ()):
                for vertices in _point_list(name, value, width, height):
                    changes.setdefault(len(moves), {}).update(dict.fromkeys(vertices, name))
                    setup_points += len(vertices)
                    if setup_points > MAX_SETUP_POINTS:
                        raise GoError(f"the game sets up more than {MAX_SETUP_POINTS:,} points")
        for name in ("B", "W"):
            if name in properties:
                value = "][".join(dict.fromkeys(properties[name]))
                moves.append(known.get(f"{name}[{value}]") or _odd_move(name, value, known))
        if "PL" in properties and (player := _PLAYERS.get(node.text("PL").strip()[:1].upper())):
            turns[len(moves)] = player
    moves += [known.get(move) or _odd_move(move[0], move[2:-1], known) for move in bare_moves]
    if len(moves) > MAX_MOVES:
        raise GoError(f"the game has more than {MAX_MOVES:,} moves")

    setups = {played: _setup(changes.get(played, {}), turns.get(played)) for played in {*changes, *turns}}
    rules = read_rules(info, notes)
    handicap = read_handicap(info, notes)
    record = Record(width, height, None, rules, handicap, moves, setups, info, notes, source)
    stones = record.handicap_stones
    if handicap >= 2 and stones < handicap:
        notes.append(f"The record states a handicap of {handicap} but places fewer stones; none were added.")
    elif "HA" in info and stones > handicap:
        notes.append(f"The record states a handicap of {handicap}, but Black starts with {stones} stones.")
    return replace(record, komi=read_komi(info, rules, handicap or stones, notes))


def _game_facts(nodes: list[Node], notes: list[str]) -> dict[str, str]:
    """Gather facts from the whole main line, since not every program puts them in the root."""
    found: dict[str, list[str]] = {}
    for node in nodes:
        for name, values in node.properties.items():
            if name in _INFO:
                found.setdefault(name, []).extend(one_line(unescape(value)) for value in values)
    info = {}
    for name, values in found.items():
        distinct = [value for value in dict.fromkeys(values) if value]
        if len(distinct) > 1 and name == "SZ":
            raise GoError(f"the record gives two board sizes, {distinct[0]} and {distinct[1]}")
        if len(distinct) > 1 and name in _SETTINGS:
            notes.append(f"{name} is given more than once; the first value, {distinct[0]}, was used.")
        if distinct:
            info[name] = one_line(" ".join(distinct)) if name == "AP" else distinct[0]
    return info


def _setup(changes: dict[str, str], to_move: Colour | None) -> RecordedSetup:
    empty, black, white = (tuple(vertex for vertex in changes if changes[vertex] == name) for name in _SETUP)
    return RecordedSetup(black, white, empty, to_move)


@lru_cache(maxsize=32)
def _moves(width: int, height: int) -> dict[str, RecordedMove]:
    """Return every move on a board by its SGF, such as "B[pd]"."""
    points = {LETTERS[x] + LETTERS[y]: vertex_at(x, height - 1 - y) for x in range(width) for y in range(height)}
    points = dict.fromkeys(("", "tt", "pass"), "pass") | points  # On the largest boards, "tt" is a point.
    return {f"{side.letter}[{name}]": RecordedMove(side, vertex) for side in Colour for name, vertex in points.items()}


def _odd_move(name: str, value: str, known: dict[str, RecordedMove]) -> RecordedMove:
    tidy = "".join(unescape(value).lower().split())
    return known.get(f"{name}[{tidy}]") or RecordedMove(_PLAYERS[name], f"[{one_line(value, 12)}]")


def _point_list(name: str, value: str, width: int, height: int) -> Iterator[list[str]]:
    """Yield the vertices of each point or rectangle in a value."""
    for item in value.lower().replace(",", " ").split():
        match = re.fullmatch(r"([a-z]{2})(?::([a-z]{2}))?", item)
        corners = match[1] + (match[2] or match[1]) if match else "zzzz"
        (left, right), (top, bottom) = (sorted(map(LETTERS.index, corners[axis::2])) for axis in (0, 1))
        if right < width and bottom < height:
            yield [vertex_at(x, height - 1 - y) for y in range(top, bottom + 1) for x in range(left, right + 1)]
        elif item != "tt":
            raise GoError(f"the set-up {name}[{one_line(item, 12)}] is off the {width}x{height} board")
