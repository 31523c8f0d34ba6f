"""Stepping through a review in the terminal, with tried moves and a quiz on the key mistakes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from goengine.board.points import Colour, to_vertex
from goengine.errors import GoError
from goengine.review import remarks, wording
from goengine.review.diagram import named_stones, number_line
from goengine.review.moves import MISTAKE, ReviewedMove, Try
from goengine.review.request import MAX_LINE, Line, find_player
from goengine.review.review import Review
from goengine.terminal.board import Mark, letter_mark
from goengine.terminal.screen import Screen, View

KEYS = {"pagedown": "next", "pageup": "back"}
HELP = """\
Enter, next, back: step through the game
57: go to that move
mistake: go to the next key mistake
best, why: the better line; what the move allows
D4, pass: try a move in place of the game's, and then more
undo, game: take back a tried move; all of them
quiz [PLAYER]: find better moves than the key mistakes
quit"""
RIGHT_SHARE = 0.25  # An answer is right if it loses no more than this share of what the game's move lost, or MISTAKE.
_PLAYED = Mark("#", "#", "bold color(231) on color(160)")
_ALIASES = {"": "next", "n": "next", "b": "back", "m": "mistake", "w": "why", "u": "undo", "q": "quit", "?": "help"}

Judge = Callable[[Line], Try]  # searches a tried line; raises GoError if it cannot be played


def explore(review: Review, judge: Judge, screen: Screen) -> None:
    """Take commands until `quit` or the end of input. The review must have a move."""
    with suppress(EOFError):
        _Explorer(review, judge, screen).run()


class _Explorer:
    """The board is always that before a move of the game, so that another can be tried in its place."""

    def __init__(self, review: Review, judge: Judge, screen: Screen) -> None:
        self._review = review
        self._judge = judge
        self._screen = screen
        self._index = 0
        self._tried: tuple[str, ...] = ()
        self._shown = self._game_view()

    @property
    def _move(self) -> ReviewedMove:
        return self._review.moves[self._index]

    def run(self) -> None:
        self._show(replace(self._shown, message=f"{self._shown.message}\n\n{HELP}"))
        while (words := self._ask())[0] != "quit":
            try:
                self._show(self._obey(*words))
            except GoError as error:
                self._show(replace(self._shown, message=f"{error}. Type help for the commands."))

    def _obey(self, command: str, argument: str) -> View:
        moves = self._review.moves
        match command:
            case "next" | "back" | "game":
                return self._go(self._index + {"next": 1, "back": -1, "game": 0}[command])
            case "mistake":
                keys = [moves.index(move) for move in self._review.key_moves()]
                if not keys:
                    raise GoError("No clear mistake was found")
                return self._go(next((index for index in keys if index > self._index), keys[0]))
            case "best":
                move = self._confirmed()
                return self._line_view(move, move.better_line, f"The best line. {wording.standing(move.before)}.")
            case "why":
                move = self._confirmed()
                return self._line_view(move, (move.vertex, *move.punishment), wording.verdict(move))
            case "undo":
                return self._try(self._tried[:-1])
            case "quiz":
                return self._quiz([find_player(self._review.record, argument)] if argument else self._review.colours)
            case "help":
                return replace(self._shown, message=HELP)
        if command.isascii() and command.isdigit():
            numbers = [str(move.number) for move in moves]
            if command not in numbers:
                raise GoError(f"Move {command[:12]} is not part of this review")
            return self._go(numbers.index(command))
        return self._try(self._tried + self._vertices(self._move, f"{command} {argument}"))

    def _confirmed(self) -> ReviewedMove:
        """Return the game's move with the deeper search, which is made now if it has had only the quick one."""
        move = self._move
        if move.confirmed:
            return move
        return self._judge(Line(move.number, (move.vertex,))).played or move

    def _go(self, index: int) -> View:
        self._index = max(0, min(index, len(self._review.moves) - 1))
        self._tried = ()
        return self._game_view()

    def _game_view(self) -> View:
        move = self._move
        marks = {move.vertex: _PLAYED}
        if move.is_costly:
            marks[move.best] = letter_mark("A")
        doubt = " Only the quick pass saw this loss; why searches deeper." * (move.is_costly and not move.confirmed)
        message = wording.verdict(move) + doubt + remarks.by_move(self._review).get(move.number, "")
        status = [wording.move_name(move) + ", at #" * (move.vertex != "pass"), wording.standing(move.after)]
        return View(move.before.game, marks, status, message)

    def _line_view(self, move: ReviewedMove, line: Sequence[str], message: str) -> View:
        game = move.before.game
        numbers, notes = number_line(game, move.colour, line)
        named = named_stones(game, move.named)
        marks = {vertex: Mark(*mark) for vertex, mark in (named | numbers).items()}
        status = [f"Move {move.number}: {move.colour.name.title()} plays 1.", *notes]
        return View(game, marks, status, message)

    def _try(self, line: tuple[str, ...]) -> View:
        if not line:
            return self._go(self._index)
        if len(line) > MAX_LINE:
            raise GoError(f"A line may have at most {MAX_LINE} moves")
        tried = self._judge(Line(self._move.number, line))
        self._tried = line
        after = tried.after
        message = (
            f"{wording.try_verdict(tried)} {after.colour.name.title()} would go on at A: {wording.line(tried.pv)}."
        )
        status = [wording.try_title(tried), wording.standing(after)]
        return View(after.game, {tried.pv[0]: letter_mark("A")}, status, message)

    def _quiz(self, colours: Sequence[Colour]) -> View:
        questions = [move for move in self._review.key_moves() if move.colour in colours and not move.is_unsure]
        if not questions:
            raise GoError("There is no clear mistake to ask about")
        right = 0
        for count, move in enumerate(questions, 1):
            status = [
                f"Question {count} of {len(questions)}, move {move.number}",
                f"{move.colour.name.title()} to play",
            ]
            question = View(move.before.game, {}, status, "Find the best move. Enter shows it, and quit ends the quiz.")
            result = self._question(move, question)
            if result is None:
                return replace(self._game_view(), message=f"{right} of {count - 1} right at the first try.")
            right += result
            if self._ask()[0] == "quit":
                break
        return replace(self._game_view(), message=f"{right} of {count} right at the first try.")

    def _question(self, move: ReviewedMove, question: View) -> bool | None:
        """Take answers until one is right or the player gives up. Return whether the first was, or None for `quit`."""
        self._show(question)
        is_first = True
        praise = ""
        while not praise and (command := self._ask()[0]) != "next":
            if command == "quit":
                return None
            try:
                vertex = self._vertices(move, command)[0]
                loss = self._loss(move, vertex)
            except GoError as error:
                self._show(replace(question, message=f"{error}."))
                continue
            if vertex != move.vertex and loss <= max(MISTAKE, RIGHT_SHARE * move.points_lost):
                praise = (
                    "Right. " if vertex == move.best else f"Right: {vertex} is within {loss:.1f} points of the best. "
                )
            else:
                is_first = False
                start = "That was the game's move" if vertex == move.vertex else f"{vertex} loses {loss:.1f} points"
                self._show(replace(question, message=f"{start}. Try again, or press Enter for the answer."))
        answer = f"{praise}The best is {move.best}. The game had {move.vertex}. {wording.verdict(move)} Enter goes on."
        self._show(self._line_view(move, move.better_line, answer))
        return is_first and bool(praise)

    def _loss(self, move: ReviewedMove, vertex: str) -> float:
        return 0.0 if vertex == move.best else self._judge(Line(move.number, (vertex,))).points_lost

    @staticmethod
    def _vertices(move: ReviewedMove, text: str) -> tuple[str, ...]:
        return tuple(to_vertex(move.before.game.point(word)) for word in text.replace(",", " ").split() or [text])

    def _ask(self) -> tuple[str, str]:
        """Return a command's first word, and the rest."""
        command, _, argument = (self._screen.ask() or "").partition(" ")
        return _ALIASES.get(command.lower(), command.lower()), argument.strip()

    def _show(self, view: View) -> None:
        self._shown = view
        self._screen.show(view)
