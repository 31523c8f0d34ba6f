"""One game as a file tells it. The board, and so numba, is loaded only when the game is replayed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from goengine.board.handicap import opening_stones
from goengine.board.points import Colour
from goengine.board.rules import DEFAULT_RULES, Rules
from goengine.errors import GoError, IllegalMove
from goengine.records.syntax import parse_tree
from goengine.records.tree import Node

if TYPE_CHECKING:
    from goengine.board.game import Game

_MOST_UNSTATED_STONES = 9  # A larger set-up without HA is a diagram.


class RecordedMove(NamedTuple):
    colour: Colour
    vertex: str  # "D4" or "pass"; or, if the file names no point of the board, what it says in square brackets


class RecordedSetup(NamedTuple):
    black: tuple[str, ...]
    white: tuple[str, ...]
    empty: tuple[str, ...]
    to_move: Colour | None


@dataclass(frozen=True)
class Record:
    width: int
    height: int
    komi: float | None  # in points
    rules: Rules | None
    handicap: int  # as the file states it
    moves: list[RecordedMove]  # the main line, not yet checked against the rules
    setups: dict[int, RecordedSetup]  # by the number of moves before them
    info: dict[str, str]  # game facts by SGF name, such as "PB", each a printable line
    notes: list[str]  # what was assumed or repaired, a sentence each
    sgf: str  # the game's own text, or its translation into SGF

    def tree(self) -> Node:
        """Return a new copy of the whole game tree, with its comments and variations."""
        return parse_tree(self.sgf)[0]

    @property
    def handicap_stones(self) -> int:
        """The handicap that is really on the board, by set-up or as opening moves by Black."""
        black, white, _, _ = self.setups.get(0, RecordedSetup((), (), (), None))
        played = len(opening_stones(self.moves))
        if not black and not white:
            stones = played
        elif self.handicap >= 2:
            stones = min(self.handicap, len(black) + played)
        elif white or not self.moves or len(black) > _MOST_UNSTATED_STONES:
            stones = 0
        elif self.moves[0].colour == Colour.WHITE:
            stones = len(black)
        else:
            stones = len(black) + played if played > 1 else 0
        return stones if stones >= 2 else 0

    @property
    def is_diagram(self) -> bool:
        """Whether it starts from set-up stones that are no handicap, as a problem does."""
        return 0 in self.setups and bool(self.setups[0].white or (self.setups[0].black and not self.handicap_stones))

    @property
    def handicap_moves(self) -> int:
        """How many opening moves only place the handicap, with White's passes between them."""
        played = self.handicap_stones - (len(self.setups[0].black) if 0 in self.setups else 0)
        return opening_stones(self.moves)[played - 1] if played > 0 else 0

    def with_komi(self, komi: float | None) -> "Record":
        """Return the record with a user's komi, if there is one, and without the notes on its own."""
        if komi is None:
            return self
        return replace(self, komi=komi, notes=[note for note in self.notes if "komi" not in note])

    def game(self, before_move: int | None = None, rules: Rules | None = None) -> "Game":
        """Return the position before a move, counted from 1, or else the last one.

        `rules` override the record's. Raise GoError, naming the move, if one that is needed cannot be placed.
        """
        if before_move is not None and before_move < 1:
            raise GoError("moves are counted from 1")
        for played, game in enumerate(self.replay(rules)):
            if played + 1 == before_move and played < len(self.moves):
                if game.to_move != self.moves[played].colour:
                    game.set_up(to_move=self.moves[played].colour)
                break
        return game

    def replay(self, rules: Rules | None = None) -> Iterator["Game"]:
        """Yield one Game, changed in place, before each move and after the last. Raise as `game` does.

        A move is accepted if any rule set allows it, since a record's RU is often only an editor's default.
        """
        from goengine.board.game import Game

        rules = rules or self.rules or DEFAULT_RULES
        handicap = self.handicap_stones
        usual_komi = 0.5 if handicap or self.handicap == 1 else rules.usual_komi
        game = Game((self.width, self.height), usual_komi if self.komi is None else self.komi, rules)
        if handicap or self.moves:  # A game alone could not tell, halfway through Black's opening stones.
            game.handicap = handicap
        for played, move in enumerate(self.moves):
            self._set_up(game, played, move.colour)
            yield game
            if move.vertex.startswith("["):
                place = f"{move.colour.name.title()} {move.vertex}"
                raise IllegalMove(f"move {played + 1}: {place} is off the {self.width}x{self.height} board")
            game.rules = DEFAULT_RULES
            try:
                game.play(*move)
            except IllegalMove as error:
                raise IllegalMove(f"move {played + 1}: {error}") from error
            finally:
                game.rules = rules
        self._set_up(game, len(self.moves), None)
        yield game

    def _set_up(self, game: "Game", played: int, next_colour: Colour | None) -> None:
        black, white, empty, stated = self.setups.get(played, ((), (), (), None))
        to_move = next_colour or stated or (Colour.WHITE if not played and self.handicap_stones else game.to_move)
        # A set-up makes the game forget its kos, so PL alone is obeyed only where no move says whose turn it is.
        if black or white or empty or (to_move != game.to_move and not (played and next_colour)):
            try:
                game.set_up(black, white, empty, to_move)
            except GoError as error:
                raise GoError(f"before move {played + 1}: {error}") from error
