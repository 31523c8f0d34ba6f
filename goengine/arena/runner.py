"""Games between GTP engines, with their clocks, forfeits and scoring."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from goengine.arena.client import EngineFailure, EngineTimeout, Refusal, excerpt
from goengine.arena.clock import RefereeClock
from goengine.arena.engine_files import EngineFiles
from goengine.arena.judging import agreed_result, counted_result, referee_result
from goengine.arena.outcome import Outcome
from goengine.arena.player import GtpPlayer
from goengine.arena.settings import MatchSettings, side_name
from goengine.board.game import Game, Move
from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.records.writing import game_to_sgf

MOVES_PER_POINT = 3  # The cap on a game's length.
MAX_RUNNING = 6  # engines that are kept between a tournament's games


class Pairing(NamedTuple):
    number: int  # The first engine is Black if it is odd.
    opening: tuple[str, ...]  # vertices, played in turn from Black
    engines: tuple[int, int] = (0, 1)  # among the commands
    parameters: tuple[Mapping[str, float], Mapping[str, float]] = ({}, {})  # for each, by kata-set-param


class GameRunner:
    """Plays one game after another. It starts no engine before it must, so a new one can be sent to a worker."""

    def __init__(self, settings: MatchSettings, files: EngineFiles | None = None) -> None:
        self.settings = settings
        self._files = files or EngineFiles()
        self._players: dict[int, GtpPlayer] = {}  # the one that has waited longest first
        self._referee = GtpPlayer("the referee", settings.referee, settings, self._files) if settings.referee else None

    def _player(self, index: int) -> GtpPlayer:
        fresh = GtpPlayer(f"engine {side_name(index)}", self.settings.command_line(index), self.settings, self._files)
        self._players[index] = self._players.pop(index, fresh)
        if len(self._players) > MAX_RUNNING:
            self._players.pop(next(iter(self._players))).close()
        return self._players[index]

    def play(self, pairing: Pairing) -> tuple[Outcome, bytes]:
        """Return a game's outcome and its SGF."""
        engines = [self._player(index) for index in pairing.engines]
        for player in filter(None, [*engines, self._referee]):
            player.new_game()
        for player, parameters in zip(engines, pairing.parameters, strict=True):
            for name, value in parameters.items():
                player.send(f"kata-set-param {name} {value}")
        colours = (Colour.BLACK, Colour.WHITE) if pairing.number % 2 else (Colour.WHITE, Colour.BLACK)
        players = dict(zip(colours, engines, strict=True))
        contest = _Contest(self.settings, players, self._referee)
        result, ending, detail = contest.play(pairing.opening)

        a, b = (contest.thinking[colour] for colour in colours)
        moves = (len(a), len(b))
        seconds = (round(sum(a), 6), round(sum(b), 6))
        outcome = Outcome(pairing.number, result, ending, detail, len(contest.game.moves), moves, seconds)
        names = {colour: f"{player.name} ({player.label})".strip() for colour, player in players.items()}
        sgf = game_to_sgf(
            contest.game,
            PB=names[Colour.BLACK],
            PW=names[Colour.WHITE],
            RE=result,
            RO=str(pairing.number),
            GC="; ".join(filter(None, [ending, detail, f"opening moves: {len(pairing.opening)}"])),
        )
        return outcome, sgf

    def close(self) -> None:
        with ExitStack() as stack:
            stack.callback(self._files.close)
            for player in filter(None, [*self._players.values(), self._referee]):
                stack.callback(player.close)


class _Loss(Exception):
    """Ends a game early. Its arguments are the result, the ending and the detail."""

    def __init__(self, loser: Colour, ending: str, detail: str = "") -> None:
        letter = {"resignation": "R", "time": "T"}.get(ending, "F")
        super().__init__(f"{loser.opponent.letter}+{letter}", ending, detail)


@contextmanager
def _blaming(colour: Colour) -> Iterator[None]:
    """Turn an engine's fault into its loss."""
    try:
        yield
    except EngineTimeout as error:
        raise _Loss(colour, "hang", str(error)) from error
    except EngineFailure as error:
        raise _Loss(colour, "crash", str(error)) from error
    except Refusal as error:
        raise _Loss(colour, "refusal", str(error)) from error


class _Contest:
    """One game."""

    def __init__(self, settings: MatchSettings, players: dict[Colour, GtpPlayer], referee: GtpPlayer | None) -> None:
        self._players = players
        self._referee = referee
        self._timeout = settings.move_timeout
        self._clocks = {colour: RefereeClock(settings.time) for colour in Colour} if settings.time else {}
        self.game = settings.new_game()
        self._time_left = settings.time_left
        self.thinking: dict[Colour, list[float]] = {colour: [] for colour in Colour}  # seconds for each move

    def play(self, opening: tuple[str, ...]) -> tuple[str, str, str]:
        """Return the result, the ending and the detail."""
        game = self.game
        try:
            for vertex in opening:
                game.play(game.to_move, vertex)
                for colour in Colour:
                    self._tell(colour, game.moves[-1])
            while game.passes < 2 and len(game.history) < MOVES_PER_POINT * game.width * game.height:
                self._take_turn(game.to_move)
            result, scorer = self._score()
        except _Loss as loss:
            return loss.args
        return result, "two passes" if game.passes >= 2 else "move cap", scorer

    def _take_turn(self, colour: Colour) -> None:
        label = self._players[colour].label
        reply = self._generate(colour)
        if reply.lower() == "resign":
            raise _Loss(colour, "resignation")
        try:
            self.game.play(colour, reply)
        except GoError as error:
            raise _Loss(colour, "illegal move", f"{label}: {excerpt(str(error))}") from error
        try:
            self._tell(colour.opponent, self.game.moves[-1])
        except _Loss as loss:
            # When no rules were given we accept suicide and superko, but the opponent is free not to.
            if isinstance(loss.__cause__, Refusal) and not _last_move_is_beyond_dispute(self.game):
                self.game.undo()
                raise _Loss(colour, "illegal move", str(loss.__cause__)) from loss
            raise

    def _generate(self, colour: Colour) -> str:
        player = self._players[colour]
        clock = self._clocks.get(colour)
        with _blaming(colour):
            if clock and self._time_left and player.knows("time_left"):
                player.ask(f"time_left {colour.letter} {clock.report}", self._timeout)
            timeout = min(clock.available, self._timeout) if clock else self._timeout
            start = time.perf_counter()
            try:
                reply = player.send(f"genmove {colour.letter}", timeout)
            except EngineTimeout as error:
                if clock and clock.available <= self._timeout:
                    raise _Loss(colour, "time", f"{player.label} ran out of time") from error
                raise
        self.thinking[colour].append(seconds := time.perf_counter() - start)
        if clock:
            clock.spend(seconds)
        return reply

    def _tell(self, colour: Colour, move: Move) -> None:
        with _blaming(colour):
            self._players[colour].send(f"play {move.colour.letter} {move.vertex}", self._timeout)

    def _ask_both(self, command: str) -> list[str]:
        replies = []
        for colour, player in self._players.items():
            with _blaming(colour):
                replies.append(player.ask(command))
        return replies

    def _score(self) -> tuple[str, str]:
        if self._referee and (result := referee_result(self._referee, self.game)):
            return result, "scored by the referee"
        note = ", as the referee gave no score" if self._referee else ""
        if result := agreed_result(self._ask_both("final_score")):
            return result, f"scored by the engines{note}"
        return counted_result(self.game, self._ask_both("final_status_list dead")), f"counted{note}"


def _last_move_is_beyond_dispute(game: Game) -> bool:
    before = game.copy()
    before.undo()
    before.rules = replace(game.rules, lenient=False)
    return before.is_legal(*game.moves[-1])
