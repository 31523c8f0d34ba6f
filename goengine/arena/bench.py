"""Measuring speed. A peer is measured on the same positions, turn about with us, so that the ratio can be trusted."""

import re
import time
import timeit
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from goengine.arena.client import GtpClient
from goengine.board.board import new_board
from goengine.board.game import Game
from goengine.board.points import POINTS
from goengine.board.rules import RULE_SETS
from goengine.engine.engine import Engine
from goengine.errors import GoError
from goengine.jit.random import new_random
from goengine.playout.light import sum_playouts
from goengine.playout.policies import Policies
from goengine.playout.simulator import new_simulator, sum_rollouts
from goengine.records.reading import parse_records, read_bytes, read_record
from goengine.review import reviewer

_STAGES = (0.1, 0.3, 0.5, 0.7)  # how far through a game each position is
_SIGNATURE_VISITS = 200
_GAMES_PER_CALL = 200


def _path(size: int) -> Path:
    return Path(__file__).parents[1] / "data" / f"bench-{size}.sgf"


def positions(size: int) -> list[Game]:
    """Return positions from the opening to the endgame of a professional game on 9x9, 13x13 or 19x19."""
    record = read_record(_path(size))
    return [record.game(round(stage * len(record.moves)), RULE_SETS["chinese"]) for stage in _STAGES]


@dataclass
class Rate:
    count: int = 0
    seconds: float = 0.0

    def add(self, count: int, began: float) -> None:
        self.count = self.count + count
        self.seconds = self.seconds + time.perf_counter() - began

    @property
    def per_second(self) -> float:
        return self.count / self.seconds


class Peer:
    """Another engine, whose visits are read from its first analysis report."""

    def __init__(self, client: GtpClient) -> None:
        self._client = client
        self._commands = client.send("list_commands").split()
        self.name = f"{client.send('name')} {client.send('version')}"
        if not {"kata-analyze", "lz-analyze"} & {*self._commands}:
            raise GoError(f"{client.label} has neither kata-analyze nor lz-analyze, so its visits cannot be counted")

    def set_position(self, game: Game) -> None:
        optional = [line for line in ("kata-set-rules chinese", "clear_cache") if line.split()[0] in self._commands]
        moves = [f"play {move.colour.letter} {move.vertex}" for move in game.moves]
        for command in (f"boardsize {game.width}", "clear_board", f"komi {game.komi}", *optional, *moves):
            self._client.send(command)

    def search(self, game: Game, seconds: float, rate: Rate) -> None:
        kata = "kata-analyze" in self._commands
        request = f"{game.to_move.letter} {max(round(100 * seconds), 1)}"
        command = f"kata-analyze {request} rootInfo true" if kata else f"lz-analyze {request}"
        began = time.perf_counter()
        with self._client.stream(command, self._client.timeout + seconds) as lines:
            report = next((line for line in lines if line.startswith("info ")), "")
            visits = sum(map(int, re.findall(r" visits (\d{1,15})", report.rpartition("rootInfo")[2])))
            rate.add(visits, began)
        if not visits:
            raise GoError(f"{self._client.label} reported no visits")


def visit_rates(engine: Engine, peer: Peer | None, size: int, seconds: float) -> tuple[Rate, Rate]:
    """Search each position for `seconds`, from an empty tree and cache. Return our rate and the peer's."""
    ours = Rate()
    theirs = Rate()
    games = positions(size)
    engine.analyze(games[0], visits=engine.threads + 1)
    if peer:
        peer.set_position(games[0])
        peer.search(games[0], min(seconds, 0.3), Rate())
    for game in games:
        engine.clear()
        began = time.perf_counter()
        ours.add(engine.analyze(game, seconds=seconds).visits, began)
        if peer:
            peer.set_position(game)
            peer.search(game, seconds, theirs)
    return ours, theirs


def _rate_of(work: Callable[[int], int], seconds: float) -> float:
    """Return the units of work done in a second. `work` takes a number of games, and returns its units."""
    rate = Rate()
    work(1)
    while rate.seconds < seconds:
        began = time.perf_counter()
        rate.add(work(_GAMES_PER_CALL), began)
    return rate.per_second


def playout_rate(size: int, seconds: float) -> float:
    """Return light playouts a second on one thread, from the empty board and with the final count."""
    arguments = new_board(size, size), new_board(size, size), new_random(0), np.zeros(POINTS, np.float32)

    def work(count: int) -> int:
        sum_playouts(*arguments, count)
        return count

    return _rate_of(work, seconds)


def rollout_microseconds(policies: Policies, size: int, seconds: float) -> float:
    """Return the time for a move of a learned rollout, from the empty board and with the final count."""
    play = partial(sum_rollouts, Game(size).position(), new_random(0), new_simulator(policies))
    return 1e6 / _rate_of(lambda count: play(count, np.zeros(POINTS, np.float32)), seconds)


def signature(engine: Engine) -> str:
    """Hash what a seeded engine with one thread does. A change that should not alter play must keep it."""
    searches = [engine.analyze(game, visits=_SIGNATURE_VISITS) for game in positions(9)]
    return f"{zlib.crc32(repr([(m.vertex, m.visits) for each in searches for m in each.candidates]).encode()):08x}"


def review_seconds(engine: Engine) -> tuple[int, float]:
    """Review the 19x19 game as `analyze` does by default, and return its moves and the time."""
    began = time.perf_counter()
    request = reviewer.Request()
    engine.warm_up()
    review = reviewer.prepare(read_record(_path(19)), request)
    reviewer.run(review, engine, request)
    if review.interrupted:
        raise KeyboardInterrupt
    return len(review.moves), time.perf_counter() - began


def reading_growth() -> float:
    """Return how many times longer it takes to read a game with ten times the moves."""
    moves = b"".join(re.findall(rb";[BW]\[..\]", read_bytes(_path(19))))

    def seconds(repeats: int) -> float:
        text = b"(;SZ[19]" + moves.replace(b"]", b"]C[a comment]") * repeats + b")"
        return min(timeit.repeat(lambda: parse_records(text), number=1, repeat=5))

    return seconds(30) / seconds(3)
