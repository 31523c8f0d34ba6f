"""What an operator gets of the engine's games: a line for each move, a record of each game, and words for the chat."""

import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from goengine.board.points import Colour
from goengine.engine.player import Turn
from goengine.errors import GoError
from goengine.files import write_atomically
from goengine.protocols.pipes import Output

if TYPE_CHECKING:
    from goengine.board.game import Game

_OPEN_GAMES = 64  # One engine in gtp2ogs's pool serves several games by turns, and is told each anew for every move.


class Manners(NamedTuple):
    """What the operator has asked for."""

    verbose: bool = False
    folder: Path | None = None
    greeting: str = ""
    farewell: str = ""


class Figures(NamedTuple):
    """What a record keeps of a turn."""

    text: str
    for_black: tuple[float, float] | None  # the win rate and the lead, if there was a search


@dataclass
class _Entry:
    """One game."""

    game: "Game"
    figures: dict[int, Figures]  # by the move's place in the history
    opponent: str
    began: datetime = field(default_factory=datetime.now)
    colours: set[Colour] = field(default_factory=set)  # that the engine has played
    result: str = ""
    path: Path | None = None
    is_saved: bool = False

    def leads_to(self, game: "Game") -> bool:
        known = self.game.history
        return (game.width, game.height, game.history[: len(known)]) == (self.game.width, self.game.height, known)

    def shared_figures(self, game: "Game") -> dict[int, Figures]:
        """Return the figures of the moves that another game has too."""
        ours = self.game.history
        theirs = game.history
        return {at: figures for at, figures in self.figures.items() if ours[: at + 1] == theirs[: at + 1]}


class Journal:
    """A game is followed from the engine's first move in it. A record never loses a move: an undo starts another."""

    def __init__(self, manners: Manners, name: str, output: Output, remarks: Output) -> None:
        self._manners = manners
        self._name = name
        self._output = output
        self._remarks = remarks
        self.greeting = manners.greeting
        self.opponent = ""
        self._entries: deque[_Entry] = deque(maxlen=_OPEN_GAMES)
        self._entry: _Entry | None = None
        self._owes_farewell = False

    @property
    def is_following(self) -> bool:
        return self._entry is not None

    def leave_game(self) -> None:
        self._entry = None
        self._owes_farewell = False

    def add(self, game: "Game", turn: Turn) -> None:
        """Take note of the engine's move, which `game` ends with, or of its resignation."""
        figures = _figures(turn)
        vertex = turn.decision.vertex
        resigns = vertex == "resign"
        line = f"move {len(game.moves) + resigns}: {turn.colour.name.title()} {vertex}, {figures.text}\n"
        self._output.log("#", line)
        if self._manners.verbose:
            self._remarks.send(line)
        entry = self._find(game, turn.colour)
        if entry is None:
            entry = _Entry(game, self._entry.shared_figures(game) if self._entry else {}, self.opponent)
            self._entries.appendleft(entry)
            if not self._entry and _is_first_turn(game, turn.colour):
                self._say(self.greeting)
        self._entry = entry
        self._owes_farewell = True
        entry.game = game.copy()
        entry.colours.add(turn.colour)
        entry.result = f"{turn.colour.opponent.letter}+R" if resigns else ""
        entry.is_saved = False
        if not resigns:
            entry.figures[len(turn.history)] = figures
        if resigns or game.passes >= 2:
            self.say_farewell()  # before the response, while the bridge still listens

    def end(self, result: str) -> None:
        """Take a server's word that the game is over, and its result if it gives one."""
        self.say_farewell()
        if self._entry and result:
            self._entry.result = result
            self._entry.is_saved = False

    def say_farewell(self) -> None:
        if self._owes_farewell:
            self._owes_farewell = False
            self._say(self._manners.farewell)

    def update(self, game: "Game", count: "Callable[[Game], str]") -> None:
        """Take in the opponent's moves, and save the record if it has changed. `count` gives a game's result."""
        entry = self._entry
        if entry is None or not entry.leads_to(game):
            return
        if game.history != entry.game.history:
            entry.game = game.copy()
            entry.result = ""
            entry.is_saved = False
        if game.passes >= 2:
            self.say_farewell()
        if self._manners.folder and not entry.is_saved:
            entry.result = entry.result or (count(game) if game.passes >= 2 else "")
            entry.is_saved = True
            try:
                entry.path = entry.path or _new_path(self._manners.folder, entry.began)
                write_atomically(entry.path, self.sgf(game))
            except (GoError, OSError) as error:  # A full disk should not cost the game.
                self._output.log("#", message := f"goengine: the game could not be saved: {error}\n")
                self._remarks.send(message)

    def sgf(self, game: "Game") -> bytes:
        """Return a game's record, with the figures of the moves that the engine chose."""
        from sgfmill import sgf_grammar

        from goengine.records.writing import game_to_sgf

        entry = self._entry
        if entry is None:
            return game_to_sgf(game)
        names = {f"P{each.letter}": self._name if each in entry.colours else entry.opponent for each in Colour}
        result = entry.result if game.history == entry.game.history else ""
        tree = sgf_grammar.parse_sgf_game(game_to_sgf(game, **names, DT=f"{entry.began:%Y-%m-%d}", RE=result))
        for at, figures in entry.shared_figures(game).items():
            node = tree.sequence[at - len(game.history)]
            node["C"] = [figures.text.encode()]
            if figures.for_black:
                winrate, lead = figures.for_black
                node |= {"SBKV": [f"{100 * winrate:.2f}".encode()], "SBKS": [f"{lead:z.2f}".encode()]}
        return bytes(sgf_grammar.serialise_game_tree(tree))

    def _find(self, game: "Game", colour: Colour) -> _Entry | None:
        if self._entry:
            return self._entry if self._entry.leads_to(game) else None
        # The game must have gone on, or a new game that opens as an abandoned one did would be taken for it.
        earlier = (each for each in self._entries if len(each.game.history) < len(game.history))
        return next((each for each in earlier if colour in each.colours and each.leads_to(game)), None)

    def _say(self, text: str) -> None:
        """gtp2ogs posts such a line of standard error in the game's chat."""
        if text:
            self._remarks.send(f"DISCUSSION:{' '.join(text.split())}\n")


def _figures(turn: Turn) -> Figures:
    analysis = turn.decision.analysis
    move = turn.decision.candidate
    if analysis is None or move is None:
        return Figures(f"no search, {turn.seconds:.2f} s", None)
    text = f"win rate {move.winrate:.1%}, lead {move.score_lead:+z.1f}, {analysis.visits} visits, {turn.seconds:.2f} s"
    return Figures(text, (turn.colour.view(move.winrate), turn.colour.sign * move.score_lead))


def _is_first_turn(game: "Game", colour: Colour) -> bool:
    """White's moves are counted, because Black's may include the handicap."""
    white_moves = sum(move.colour == Colour.WHITE for move in game.moves)
    return white_moves <= (colour == Colour.WHITE or game.handicap > 1)


def _new_path(folder: Path, began: datetime) -> Path:
    """Claim a name that no other game has, whichever process plays it."""
    for number in itertools.count(1):
        path = folder / f"{began:%Y-%m-%d-%H%M%S}-{number}.sgf"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path
