"""The engine: given a game, it analyses the position, chooses a move, or counts the result."""

import math
import random
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from goengine.board.game import Game, Move, Setup
from goengine.board.points import PASS, SYMMETRIES, Colour, reading_order, to_vertex
from goengine.board.position import LEGAL
from goengine.board.rules import Scoring
from goengine.board.scoring import Count, count
from goengine.engine.assembly import assemble
from goengine.engine.decision import Decision
from goengine.engine.ending import choose_vertex, should_resign
from goengine.engine.handicap import advantage_as_komi, dynamic_komi, with_extra_komi, without_extra_komi
from goengine.engine.judge import SECONDS_A_POINT, judge, judge_by, prepare_judge
from goengine.engine.level import FULL_STRENGTH, parse_level
from goengine.engine.level_player import LevelPlayer
from goengine.engine.readiness import Readiness
from goengine.engine.readiness import Stopped as Stopped
from goengine.engine.reflex import reflex_decision
from goengine.engine.variety import is_opening, varied_move
from goengine.errors import GoError
from goengine.features.inspect import planes_of
from goengine.features.profiles import parse_profile
from goengine.features.scalars import reads_advantage
from goengine.jobs.executor import available_cores
from goengine.network.devices import DEVICES, PRECISIONS
from goengine.network.layers import Network
from goengine.playout.policies import Policies
from goengine.search.analysis import Analysis, Avoid, RawEvaluation, barred_at_root
from goengine.search.by_network import NetworkEvaluator
from goengine.search.presets import load_weights
from goengine.search.search import Limits
from goengine.search.settings import PRESETS, Settings
from goengine.timing.budget import Budget
from goengine.timing.pacer import Expectation, Pacer
from goengine.timing.timekeeper import DEFAULT_SECONDS

DEFAULT_MEMORY = 128  # MB
MAX_THREADS = 1024
_LATE = 0.3  # With this share of the board covered, it is time to get the judge ready.
_JUDGE_MARGIN, _JUDGE_SHARE = 1.5, 0.2  # The judge is left this many times its need, but only this share of a move.
_PONDER_SECONDS, _PONDER_FACTOR = 600, 10  # The most to ponder: this long, and this many times `visits`.


def _cover(game: Game) -> float:
    return sum(map(len, game.chains())) / (game.width * game.height)


def _check_range(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    if value is not None and not low <= value <= high:
        raise GoError(
            f"{name} must be {f'at least {low}' if high == math.inf else f'from {low} to {high}'}, not {value}"
        )


class Engine:
    """A Go player. It keeps no game: each call takes one and leaves it unchanged. Make one call at a time.

    When a game continues the last one that it searched, the engine keeps the part of its tree that still applies.
    """

    def __init__(
        self,
        network: str | Path | Network | None = None,
        *,
        preset: str | None = None,
        threads: int | None = None,
        visits: int | None = None,
        seconds: float | None = None,
        memory: int | None = None,
        seed: int | None = None,
        settings: Mapping[str, float | str] | None = None,
        resign: bool = True,
        rollouts: str | Path | Policies | None = None,
        ensemble: int | None = None,
        value_network: str | Path | None = None,
        device: str | None = None,
        cluster: str | None = None,
        precision: str | None = None,
        level: str | None = None,
    ) -> None:
        """The arguments are the command line's search options; see docs/options.md. Raise GoError for a bad one."""
        self.preset = preset or "zero"
        if self.preset not in PRESETS:
            raise GoError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
        _check_range("threads", threads, 1, MAX_THREADS)
        _check_range("ensemble", ensemble, 1, MAX_THREADS)
        _check_range("visits", visits, 1)
        _check_range("seconds", seconds, 0)
        _check_range("memory", memory, 1, 1 << 20)
        _check_range("seed", seed, 0)
        self.threads, self.visits, self.seconds = threads or available_cores(), visits, seconds
        self._resign, tuned = resign, PRESETS[self.preset].changed(settings or {})
        if (device := device or "cpu") not in DEVICES:
            raise GoError(f"unknown device {device!r}; choose from {', '.join(DEVICES)}")
        if (precision := precision or "auto") not in PRECISIONS:
            raise GoError(f"unknown precision {precision!r}; choose from {', '.join(PRECISIONS)}")
        self._network, self.policies = weights = load_weights(self.preset, network, value_network, rollouts)
        size = (memory or DEFAULT_MEMORY) << 20
        self._search = assemble(weights, tuned, self.threads, size, seed, ensemble, device, cluster, precision)
        self._readiness = Readiness(self._search, self.preset, device)
        self._expected: dict[tuple[Move | Setup, ...], Expectation] = {}  # by the history up to each last move
        self._settings = tuned  # The search gets those that apply to each call.
        self._seed = seed
        self._dice = random.Random(seed)
        self.level = level or FULL_STRENGTH

    @property
    def level(self) -> str:
        """How `choose_move` plays: a rank such as "5k", "auto", or "max"."""
        return self._level_player.level.name if self._level_player else FULL_STRENGTH

    @level.setter
    def level(self, name: str) -> None:
        level = parse_level(name)
        self._level_player = level and LevelPlayer(level, Engine, self._resign, self._seed)

    @property
    def network_name(self) -> str | None:
        return self._network.name if self._network else None

    @property
    def precision(self) -> str | None:
        """The arithmetic that the network runs in, or None without one. Settling `auto` may take seconds."""
        evaluator = self._search.evaluator
        return evaluator.form.value if isinstance(evaluator, NetworkEvaluator) else None

    @property
    def is_human_style(self) -> bool:
        return bool(self._network and self._network.reads_profile)

    @property
    def settings(self) -> dict[str, float]:
        return asdict(self._settings)

    def change_settings(self, changes: Mapping[str, float | str]) -> None:
        """Change parameters of the search, and forget the tree. Raise GoError for a bad one."""
        self._settings = self._settings.changed(changes)
        self.clear()

    def warm_up(self, wait: bool = True, *, game: Game | None = None) -> None:
        """Compile the search now, instead of at its first use, and lay the network out for a game's board or 19x19.

        This may run beside other calls, on another thread.
        """
        compiled = self._readiness.compile(game)
        if self._level_player:
            self._level_player.engine.warm_up(wait, game=game)
        if wait:
            compiled.result()

    def clear(self) -> None:
        """Forget the tree and the cache."""
        self._search.clear()
        self._expected.clear()
        self._dice.seed(self._seed)
        if self._level_player:
            self._level_player.clear()

    def analyze(
        self,
        game: Game,
        colour: Colour | str | None = None,
        *,
        visits: int | None = None,
        seconds: float | None = None,
        avoid: Sequence[Avoid] = (),
        should_stop: Callable[[], bool] | None = None,
        report: Callable[[Analysis], None] | None = None,
        interval: float = 1.0,
        deadline: float | None = None,
        budget: Budget | None = None,
        details: bool = False,
        playing: Colour | None = None,
    ) -> Analysis:
        """Search for `colour`, by default the player to move, and call `report` every `interval` seconds.

        `visits` and `seconds`, if either is given, replace the engine's limits. `deadline`, by time.monotonic(), and
        `should_stop` hold even during compilation, and then raise Stopped. With a clock's `budget`, the search is
        paced by how clear the best move is. With `details`, the root and each move get their Details. `playing` is
        the engine's own colour, if the search is to win a game and not only to show a position.
        """
        _check_range("visits", visits, 1)
        _check_range("seconds", seconds, 0)
        colour = game.to_move if colour is None else Colour.parse(colour)
        if visits is None and seconds is None:
            visits, seconds = self.visits, self.seconds
        if seconds is None:
            seconds = math.inf if visits else DEFAULT_SECONDS
        last = math.inf if deadline is None else deadline
        self._readiness.wait(game, last, should_stop)
        began = time.monotonic()
        limits = Limits(visits, min(began + seconds, last), should_stop, details=details)
        expected = self._expected.get(game.history[:-1] if playing in (None, colour) else game.history)
        if budget:
            pacer = Pacer(budget, _cover(game), self._settings, expected)
            limits = replace(limits, is_enough=lambda race: pacer.is_enough(race, time.monotonic() - began))
        game, settings = self._with_advantage(game, playing or colour)
        extra = 0.0
        if playing:
            settings = replace(settings, wide_root_noise=0)
            extra = dynamic_komi(game, playing, _cover(game), settings.dynamic_komi, expected and expected.lead)
        self._search.settings = settings
        tell = report and (lambda analysis: report(without_extra_komi(analysis, extra)))
        analysis = self._search.run(with_extra_komi(game, extra), colour, limits, avoid, tell, interval)
        return without_extra_komi(analysis, extra)

    def ponder(self, game: Game, should_stop: Callable[[], bool], visits: int | None = None) -> None:
        """Search the opponent's replies, so that the next search, of up to `visits`, starts with a larger tree."""
        visits = visits and _PONDER_FACTOR * visits
        with suppress(Stopped):
            analysis = self.analyze(
                game, visits=visits, seconds=_PONDER_SECONDS, should_stop=should_stop, playing=game.to_move.opponent
            )
            if expected := self._expected.get(game.history):
                self._expected[game.history] = expected._replace(visits=analysis.visits)

    def choose_move(
        self, game: Game, colour: Colour | str | None = None, *, cleanup: bool = False, **limits: Any
    ) -> Decision:
        """Decide on a move, a pass or resignation, without playing it. The other keywords are those of `analyze`.

        With `cleanup`, under area rules, it does not pass while stones that it thinks dead remain.
        """
        colour = game.to_move if colour is None else Colour.parse(colour)
        if self._level_player and not cleanup:
            return self._level_player.choose_move(game, colour, **limits)
        avoid, deadline = limits.get("avoid", ()), limits.get("deadline") or math.inf
        if deadline < math.inf:  # Leave time to judge the board, in case the search wants to pass.
            judging = _JUDGE_MARGIN * SECONDS_A_POINT * game.width * game.height
            limits["deadline"] = deadline - max(min(judging, _JUDGE_SHARE * (deadline - time.monotonic())), 0)
        try:
            if cleanup and game.rules.scoring == Scoring.AREA:
                return self._clean_up(game, colour, deadline, limits)
            analysis = self.analyze(game, colour, playing=colour, **limits)
        except Stopped:
            return reflex_decision(game, colour, avoid)
        vertex = (
            analysis.best.vertex if "pass" in barred_at_root(avoid, colour) else choose_vertex(game, analysis, deadline)
        )
        if vertex == analysis.best.vertex != "pass" and is_opening(game):
            vertex = varied_move(analysis, self._settings.variety, self._dice).vertex
        if _cover(game) > _LATE:
            prepare_judge()
        if self._resign and vertex != "pass" and should_resign(game, analysis, self._settings):
            vertex = "resign"
        decision = Decision(vertex, analysis)
        chosen = decision.candidate or analysis.best
        # One engine may play both colours, so the move before this one is remembered too.
        self._expected = {history: each for history, each in self._expected.items() if history == game.history}
        self._expected[*game.history, Move(colour, vertex)] = Expectation(
            chosen.winrate, chosen.visits, chosen.score_lead
        )
        return decision

    def judge(self, game: Game) -> Count:
        """Decide which stones are dead, and count. The same game always gets the same answer."""
        if game.passes >= 2 and not game.rules.dead_stones_may_stay:
            return count(game)
        return judge(game).counted

    def evaluate(
        self, game: Game, colour: Colour | str | None = None, symmetry: int = 0, *, profile: str | None = None
    ) -> RawEvaluation:
        """Return the network's opinion without search, under one of the 8 symmetries.

        `profile`, such as "rank_5k", tells a human-style network whose play to predict.
        """
        if profile and not self.is_human_style:
            raise GoError("only a human-style network takes a profile")
        evaluator = self._search.evaluator
        if not isinstance(evaluator, NetworkEvaluator):
            raise GoError(f"preset {self.preset} has no network")
        _check_range("the symmetry", symmetry, 0, SYMMETRIES - 1)
        colour = game.to_move if colour is None else Colour.parse(colour)
        self._readiness.wait(game)
        game, settings = self._with_advantage(game, colour)
        evaluator.advantage = settings.black_advantage(colour)
        opinion, verdicts = evaluator.opinion(
            game.position(colour), symmetry, parse_profile(profile) if profile else None
        )
        points = reading_order(game.width, game.height)
        policy = {
            to_vertex(point): float(opinion.policy[point]) for point in [*points, PASS] if verdicts[point] == LEGAL
        }
        values = (float(opinion[name]) for name in ("win", "loss", "no_result", "lead", "score", "deviation"))
        win, loss, no_result, lead, score, deviation = values
        ownership = tuple(opinion.ownership[points].tolist())
        return RawEvaluation(colour, win, loss, no_result, lead, score, deviation, policy, ownership)

    def _with_advantage(self, game: Game, searcher: Colour) -> tuple[Game, Settings]:
        """Return the game and the settings that tell a search of the setting `advantage`: by komi, if it must be."""
        doublings = self._settings.black_advantage(searcher)
        if doublings and not (self._network and reads_advantage(self._network.scalars)):
            game = with_extra_komi(game, advantage_as_komi(game, _cover(game), doublings))
            doublings = 0.0
        return game, replace(self._settings, advantage=doublings, advantage_colour=Colour.BLACK)

    def _clean_up(self, game: Game, colour: Colour, deadline: float, limits: dict[str, Any]) -> Decision:
        self._readiness.wait(game, deadline, limits.get("should_stop"))
        literal, judgement = game.copy(), judge_by(game, (time.monotonic() + deadline) / 2)
        literal.rules = replace(game.rules, dead_stones_may_stay=False)
        if judgement and judgement.counted.dead.isdisjoint(game.stones(colour.opponent)):
            analysis = self.analyze(literal, colour, playing=colour, **limits)
            return Decision(choose_vertex(literal, analysis, deadline), analysis)
        (sensible,) = planes_of(literal, ["sensible"], colour).values()
        barred = Avoid(colour, frozenset({"pass", *game.vertices()} - {*sensible}))
        limits["avoid"] = [*limits.get("avoid", ()), barred]
        analysis = self.analyze(literal, colour, playing=colour, **limits)
        return Decision(analysis.best.vertex, analysis)
