"""A game: its settings, its history, and the position that they lead to."""

import copy
import math
from collections.abc import Iterable
from itertools import takewhile
from numbers import Integral
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

from goengine.board.board import new_board, set_stones
from goengine.board.handicap import opening_stones
from goengine.board.points import (
    COLUMNS,
    EMPTY,
    MAX_SIZE,
    MIN_SIZE,
    PASS,
    Colour,
    reading_order,
    to_point,
    to_vertex,
)
from goengine.board.position import KO, LEGAL, OCCUPIED, POSITION, SUICIDE, SUPERKO, Position, advance, legality_of
from goengine.board.rules import BUTTON_POINTS, DEFAULT_KOMI, DEFAULT_RULES, MAX_KOMI, Ko, Rules, parse_rules
from goengine.errors import GoError, IllegalMove, check_type
from goengine.jit.background import without_waiting
from goengine.jit.memory import clone_record, new_record

_REASONS = {OCCUPIED: "the point is occupied", SUICIDE: "suicide", KO: "ko", SUPERKO: "it repeats a position"}
_CHECKPOINT_STEPS = 16  # A position is kept this often, so that `undo` replays fewer moves than this.
# A game must be able to go on while the search is being compiled.
_advance = without_waiting(advance)
_legality_of = without_waiting(legality_of)
_set_stones = without_waiting(set_stones)


class Move(NamedTuple):
    colour: Colour
    vertex: str  # such as "D4", or "pass"


class Setup(NamedTuple):
    """Stones put on the board or taken off it without being played."""

    black: tuple[str, ...]
    white: tuple[str, ...]
    empty: tuple[str, ...]
    to_move: Colour


def _listed(vertices: Iterable[str]) -> list[str]:
    check_type("stones", vertices, Iterable, "a list of vertices")
    if isinstance(vertices, str) and vertices:
        raise GoError(f"stones must be a list of vertices, not the text {vertices!r}")
    return list(vertices)


class Game:
    """A game of Go. A method that raises GoError has changed nothing.

    >>> game = Game(9, komi=7)
    >>> game.play("black", "E5")
    >>> game.stones("black"), game.to_move == "white"
    (['E5'], True)
    """

    _history: list[Move | Setup]
    _position: Position
    _checkpoints: tuple[tuple[int, Position], ...] = ()  # each after so many steps; never changed, so copies share them

    def __init__(
        self, size: int | tuple[int, int] = 19, komi: float = DEFAULT_KOMI, rules: Rules | str | None = None
    ) -> None:
        """`size` is a side, or a width and a height. Without `rules`, see `DEFAULT_RULES`."""
        sides = size if isinstance(size, tuple) and len(size) == 2 else (size, size)
        for side in sides:
            check_type("size", side, Integral, "a whole number, or a tuple of a width and a height")
        self.width, self.height = map(int, sides)
        if not (MIN_SIZE <= self.width <= MAX_SIZE and MIN_SIZE <= self.height <= MAX_SIZE):
            raise GoError(f"a board's sides must be from {MIN_SIZE} to {MAX_SIZE}, not {self.width}x{self.height}")
        self.komi = komi
        self.rules = rules or DEFAULT_RULES
        self._stated_handicap: int | None = None
        self._rewind([])

    @property
    def komi(self) -> float:
        return self._komi

    @komi.setter
    def komi(self, komi: float) -> None:
        check_type("komi", komi, SupportsFloat, "a number")
        if not (math.isfinite(komi) and abs(komi) <= MAX_KOMI):
            raise GoError(f"komi must be between -{MAX_KOMI} and {MAX_KOMI}, not {komi}")
        self._komi = float(komi)

    @property
    def rules(self) -> Rules:
        return self._rules

    @rules.setter
    def rules(self, rules: Rules | str) -> None:
        check_type("rules", rules, Rules | str, "the name of a rule set")
        self._rules = parse_rules(rules) if isinstance(rules, str) else rules

    @property
    def handicap(self) -> int:
        """The number of handicap stones: as stated, or else the stones that Black plays before White's first."""
        if self._stated_handicap is not None:
            return self._stated_handicap
        opening = takewhile(lambda step: isinstance(step, Move), self._history)
        stones = len(opening_stones(step for step in opening if isinstance(step, Move)))
        return stones if stones > 1 else 0

    @handicap.setter
    def handicap(self, count: int) -> None:
        self._stated_handicap = count

    @property
    def to_move(self) -> Colour:
        return Colour(self._position.to_move)

    @property
    def history(self) -> tuple[Move | Setup, ...]:
        return tuple(self._history)

    @property
    def moves(self) -> list[Move]:
        return [step for step in self._history if isinstance(step, Move)]

    @property
    def passes(self) -> int:
        """How many of the last moves were passes. Play may go on after two."""
        return int(self._position.passes)

    @property
    def first_to_pass(self) -> Colour | None:
        return next((move.colour for move in self.moves if move.vertex == "pass"), None)

    @property
    def cover(self) -> float:
        """The share of the board that has stones on it."""
        return 1 - int(self._position.board.empty_count) / (self.width * self.height)

    def vertices(self) -> list[str]:
        """Return every vertex, top row first and left to right."""
        return [to_vertex(point) for point in reading_order(self.width, self.height)]

    def point(self, vertex: str) -> int:
        check_type("a vertex", vertex, str, 'text such as "D4"')
        return to_point(vertex, self.width, self.height)

    def stone_at(self, vertex: str) -> Colour | None:
        colour = int(self._position.board.colour[self.point(vertex)])
        return Colour(colour) if colour in (Colour.BLACK, Colour.WHITE) else None

    def stones(self, colour: Colour | str) -> list[str]:
        """Return the vertices of a player's stones, top row first."""
        colours = self._position.board.colour.tolist()
        wanted = Colour.parse(colour)
        return [to_vertex(point) for point in reading_order(self.width, self.height) if colours[point] == wanted]

    def chains(self) -> list[list[str]]:
        """Return the vertices of each chain."""
        heads = self._position.board.chain.tolist()
        chains: dict[int, list[str]] = {}
        for point in reading_order(self.width, self.height):
            if heads[point]:
                chains.setdefault(heads[point], []).append(to_vertex(point))
        return list(chains.values())

    def prisoners(self, colour: Colour | str) -> int:
        """Return how many stones a player has captured."""
        return int(self._position.board.lost[Colour.parse(colour).opponent])

    def is_legal(self, colour: Colour | str, vertex: str) -> bool:
        """Return whether `play` would accept a move."""
        return self._legality_of(Colour.parse(colour), self.point(vertex)) == LEGAL

    def play(self, colour: Colour | str, vertex: str) -> None:
        """Play a move or "pass". Either colour may move at any time. Raise IllegalMove if the rules forbid it."""
        colour = Colour.parse(colour)
        point = self.point(vertex)
        if (reason := self._legality_of(colour, point)) != LEGAL:
            raise IllegalMove(f"{colour.name.title()} {to_vertex(point)} is illegal: {_REASONS[reason]}")
        self._apply(Move(colour, to_vertex(point)))

    def undo(self) -> None:
        """Take back the last move or pass. Set-up and handicap stones are never taken back."""
        if not self._history or isinstance(self._history[-1], Setup):
            raise GoError("there is no move to take back")
        self._rewind(self._history[:-1])

    def set_up(
        self,
        black: Iterable[str] = (),
        white: Iterable[str] = (),
        empty: Iterable[str] = (),
        to_move: Colour | str | None = None,
    ) -> None:
        """Add and remove stones without capturing. Earlier positions stop counting for ko."""
        groups = [tuple(to_vertex(self.point(vertex)) for vertex in _listed(group)) for group in (black, white, empty)]
        if any("pass" in group for group in groups):
            raise GoError("a pass cannot be set up")
        step = Setup(groups[0], groups[1], groups[2], self.to_move if to_move is None else Colour.parse(to_move))
        trial = self.copy()
        trial._apply(step)
        board = trial._position.board
        breathless = np.flatnonzero((board.chain > 0) & (board.tally[board.chain] == 0))
        if len(breathless):
            raise GoError(f"the set-up leaves {to_vertex(breathless[0])} without a liberty")
        vars(self).update(vars(trial))

    def place_handicap(self, vertices: Iterable[str]) -> None:
        """Put Black's handicap stones on an empty board, and give White the move."""
        vertices = _listed(vertices)
        if self._position.board.empty_count < self.width * self.height:
            raise GoError("handicap stones need an empty board")
        if not 2 <= len({self.point(vertex) for vertex in vertices}) == len(vertices):
            raise GoError("a handicap is two or more different vertices")
        self.set_up(black=vertices, to_move=Colour.WHITE)
        self.handicap = len(vertices)

    def copy(self) -> "Game":
        twin = copy.copy(self)
        twin._history = list(self._history)
        twin._position = clone_record(self._position)
        twin._checkpoints = self._checkpoints
        return twin

    def position(self, to_move: Colour | None = None) -> Position:
        """Return a copy of the current position, for kernels."""
        position = clone_record(self._position)
        rules = self.rules
        position.komi = self.komi + rules.bonus(self.handicap)
        if rules.button and (taker := self.first_to_pass):
            position.komi -= taker.sign * BUTTON_POINTS
        position.ko_rule = rules.ko
        position.scoring = rules.scoring
        position.tax = rules.tax
        position.suicide = rules.suicide
        position.dead_stones_may_stay = rules.dead_stones_may_stay
        if to_move is not None and to_move != position.to_move:
            position.to_move = to_move
            position.passes = 0
        return position

    def __getstate__(self) -> dict[str, Any]:
        """Leave the checkpoints behind when a game is sent to another process. `undo` can make them again."""
        return vars(self) | {"_checkpoints": ()}

    def __repr__(self) -> str:
        return f"<Game, komi {self.komi:g}, {self.to_move.name.title()} to move\n{self}>"

    def __str__(self) -> str:
        """Draw the board, with X for Black and O for White."""
        colours = self._position.board.colour[reading_order(self.width, self.height)].reshape(self.height, -1)
        rows = [f"{self.height - y:2} " + " ".join(".XO"[colour] for colour in row) for y, row in enumerate(colours)]
        return "\n".join([*rows, "   " + " ".join(COLUMNS[: self.width])])

    def _legality_of(self, colour: Colour, point: int) -> int:
        if point == PASS:
            return LEGAL
        ko, suicide = (Ko.SIMPLE, True) if self.rules.lenient else (self.rules.ko, self.rules.suicide)
        return _legality_of(self._position, point, int(colour), int(ko), suicide)

    def _rewind(self, history: list[Move | Setup]) -> None:
        """Go back to the end of `history`, which is how the game began, from the last checkpoint before there."""
        self._checkpoints = tuple(each for each in self._checkpoints if each[0] <= len(history))
        if self._checkpoints:
            steps, checkpoint = self._checkpoints[-1]
            self._position = clone_record(checkpoint)
        else:
            steps = 0
            self._position = new_record(POSITION)
            self._position.board = new_board(self.width, self.height)
            self._position.to_move = Colour.BLACK
        self._history = history[:steps]
        for step in history[steps:]:
            self._apply(step)

    def _apply(self, step: Move | Setup) -> None:
        self._history.append(step)
        if isinstance(step, Move):
            _advance(self._position, self.point(step.vertex), int(step.colour))
        else:
            self._apply_setup(step)
        if len(self._history) % _CHECKPOINT_STEPS == 0:
            self._checkpoints += ((len(self._history), clone_record(self._position)),)

    def _apply_setup(self, step: Setup) -> None:
        position = self._position
        colours = position.board.colour.copy()
        for colour, vertices in ((EMPTY, step.empty), (Colour.BLACK, step.black), (Colour.WHITE, step.white)):
            colours[[self.point(vertex) for vertex in vertices]] = colour
        _set_stones(position.board, colours)
        position.was_used[:] = colours != EMPTY
        position.to_move = step.to_move
        position.turn = 0
        position.passes = 0
