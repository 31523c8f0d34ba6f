"""The turns of a game in the terminal, and the user's commands."""

import difflib
import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from goengine.arena.clock import RefereeClock
from goengine.board.game import Move
from goengine.engine.engine import Engine
from goengine.engine.level import parse_level
from goengine.engine.player import Player
from goengine.errors import GoError
from goengine.files import write_atomically
from goengine.play import coach, display
from goengine.play.pairing import follow_result
from goengine.play.saved_game import SavedGame
from goengine.records.tree import one_line
from goengine.terminal.board import Mark, letter_mark
from goengine.terminal.screen import Screen, View
from goengine.timing.timekeeper import Timekeeper

_VERTEX = re.compile(r"([a-z]) ?([0-9]{1,2})")
_SYNONYMS = {"q": "quit", "exit": "quit", "?": "help", "h": "help", "u": "undo", "y": "yes", "n": "no"}
_TICK_SECONDS = 0.5


class _Quit(Exception):
    pass


class PlaySession:
    def __init__(self, saved: SavedGame, engine: Engine, screen: Screen, greeting: str = "") -> None:
        self._saved = saved
        self._game = saved.game
        self._engine = engine
        self._opponent = Player(lambda: saved.game, Timekeeper(0, engine.visits, engine.seconds), lambda _: engine)
        self._screen = screen
        self._notes = [greeting]  # what has not been shown yet
        self._marks: Mapping[str, Mark] = {}
        self._spent = 0.0  # by the user, on this turn
        self._warned: tuple[object, ...] = ()  # the history after the last move that the teacher warned of
        self._commands: dict[str, Callable[[], None]] = {
            "pass": lambda: self._move("pass"),
            "undo": self._undo,
            "hint": self._hint,
            "score": self._score,
            "resign": lambda: self._finish(f"{saved.colour.opponent.letter}+R"),
            "save": lambda: self._save_as(""),
            "help": lambda: self._notes.append(display.HELP),
        }

    def run(self) -> bool:
        """Play until the user leaves, and return whether they want the review."""
        try:
            while True:
                if self._saved.result:
                    if self._offer_review():
                        return True
                elif self._game.passes >= 2:
                    self._finish(self._engine.judge(self._game).result)
                elif self._game.to_move == self._saved.colour:
                    self._obey(self._ask("Your move: ", is_timed=True))
                else:
                    self._answer()
        except (_Quit, EOFError):
            return False

    def _ask(self, prompt: str, is_timed: bool = False) -> str:
        """Show the game and the notes, and return the next line. It is empty if the clock has run out."""
        clock = self._saved.clock if is_timed else None
        message = "\n".join(filter(None, self._notes))
        line = None
        while line is None:
            self._screen.show(View(self._game, self._marks, display.status(self._saved, self._spent), message, prompt))
            began = time.monotonic()
            line = self._screen.ask(_TICK_SECONDS if clock else None)
            if clock:
                self._spent += time.monotonic() - began
                if self._spent > clock.available:
                    self._finish(f"{self._saved.colour.opponent.letter}+T")
                    line = ""
        self._notes = []
        self._marks = {}
        if _word(line) == "quit":
            raise _Quit
        return line

    def _show_thinking(self) -> None:
        status = display.status(self._saved, self._spent)
        self._screen.show(View(self._game, status=status, prompt="Thinking... ", is_interim=True))

    def _obey(self, line: str) -> None:
        word = _word(line)
        try:
            if word in self._commands:
                self._commands[word]()
            elif word.startswith("save "):
                self._save_as(line[len("save ") :].strip())
            elif vertex := _VERTEX.fullmatch(word):
                if vertex[1] == "i":
                    raise GoError("there is no column I: the letters go from H to J")
                self._move(f"{vertex[1]}{int(vertex[2])}".upper())
            elif word:
                close = difflib.get_close_matches(word, [*self._commands, "quit"], n=1)
                advice = f"Did you mean {close[0]}?" if close else "Type a point such as D4, or help."
                self._notes.append(f'"{one_line(line, 30)}" is not a command. {advice}')
        except GoError as error:
            self._notes.append(f"{str(error)[:1].upper()}{str(error)[1:]}.")

    def _move(self, vertex: str) -> None:
        before = self._game.copy()
        self._game.play(self._saved.colour, vertex)
        if self._saved.clock:
            self._saved.clock.spend(self._spent)
        self._spent = 0.0
        self._save()
        if self._saved.has_teacher and self._game.history != self._warned:
            self._show_thinking()
            if warning := coach.warning(self._engine, before, self._game):
                self._warned = self._game.history
                self._offer_undo(warning)

    def _offer_undo(self, warning: str) -> None:
        word = ""
        while word not in ("yes", "no", "undo"):
            self._notes.append(f"{warning} Take it back? Type yes or no.")
            word = _word(self._ask("Take it back? "))
        if word != "no":
            self._undo()

    def _answer(self) -> None:
        self._show_thinking()
        vertex = self._opponent.choose(self._game.to_move, time.monotonic()).decision.vertex
        if vertex == "resign":
            self._finish(f"{self._saved.colour.letter}+R")
            return
        self._game.play(self._game.to_move, vertex)
        if vertex == "pass" and self._game.passes == 1:
            self._notes.append("goengine passes. Pass too, to end the game and count.")
        self._save()

    def _undo(self) -> None:
        """Go back to before the user's last move."""
        history = self._game.history
        steps = next((back for back, step in enumerate(reversed(history), 1) if not _is_reply(step, self._saved)), 0)
        if not steps or not isinstance(step := history[-steps], Move):
            raise GoError("you have no move to take back")
        for _ in range(steps):
            self._game.undo()
        self._notes.append(f"Took back {step.vertex}.")
        self._save()

    def _hint(self) -> None:
        vertex = coach.study(self._engine, self._game).best.vertex
        self._marks = {vertex: letter_mark("?")}
        self._notes.append("You could pass." if vertex == "pass" else f"Try {vertex}.")

    def _score(self) -> None:
        text, self._marks = display.estimate(self._game, coach.study(self._engine, self._game))
        self._notes.append(text)

    def _save(self) -> bool:
        """A game that cannot be saved still goes on."""
        try:
            self._saved.save()
        except OSError as error:
            self._notes.append(f"The game could not be saved: {error.strerror}. Try save FILE.")
            return False
        return True

    def _save_as(self, name: str) -> None:
        """Save the game, from now on under this name if there is one."""
        path = Path(os.path.expanduser(name))
        if name and path != self._saved.path:
            if os.path.lexists(path):
                raise GoError(f"a file {name} exists already; choose another name")
            try:
                write_atomically(path, self._saved.to_sgf())
            except (OSError, ValueError) as error:
                raise GoError(f"cannot write {name}: {getattr(error, 'strerror', error)}") from error
            self._saved.path = path
        if self._save():
            self._notes.append(f"The game is saved after every move, in {self._saved.path}")

    def _finish(self, result: str) -> None:
        saved = self._saved
        saved.result = result
        level = parse_level(saved.level)
        is_a_game = len(self._game.moves) >= max(self._game.width, self._game.height)
        if level and level.is_auto and is_a_game and not saved.is_rated:
            saved.is_rated = True
            try:
                level = follow_result(level, saved.colour, result, max(self._game.width, self._game.height))
                self._notes.append(f"The next game starts at {level.name}.")
            except OSError as error:
                self._notes.append(f"The result could not be remembered: {error.strerror}.")
        self._save()

    def _offer_review(self) -> bool:
        self._notes.insert(0, display.outcome(self._saved))
        is_counted = self._game.passes >= 2
        if is_counted:
            text, self._marks = display.final_count(self._game, self._engine.judge(self._game))
            self._notes.insert(0, text)
        self._notes.append(display.AFTER_THE_END)
        line = self._ask("Review? ")
        word = _word(line)
        if word == "no":
            raise _Quit
        if word == "undo":
            self._play_on(takes_back=is_counted or self._game.to_move != self._saved.colour)
        elif word.startswith("save"):
            self._obey(line)
        return word in ("yes", "review")

    def _play_on(self, takes_back: bool) -> None:
        saved = self._saved
        if saved.control and saved.result.endswith("+T"):
            saved.clock = RefereeClock(saved.control)
        self._spent = 0.0
        saved.result = ""
        if takes_back:
            self._obey("undo")
        self._save()


def _word(line: str) -> str:
    word = " ".join(line.lower().split())
    return _SYNONYMS.get(word, word)


def _is_reply(step: object, saved: SavedGame) -> bool:
    return isinstance(step, Move) and step.colour != saved.colour
