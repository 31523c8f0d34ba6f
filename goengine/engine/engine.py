"""The engine: given a game, it analyses the position, chooses a move, or counts the result."""

import math
import random
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from numbers import Integral
from pathlib import Path
from typing import Any

from goengine.board.game import Game, Move, Setup
from goengine.board.points import PASS, SYMMETRIES, Colour, reading_order, to_vertex
from goengine.board.position import LEGAL
from goengine.board.rules import Scoring
from goengine.board.scoring import Count
from goengine.engine.assembly import assemble
from goengine.engine.choice import clean_up, decide, search_deadline
from goengine.engine.decision import Decision
from goengine.engine.fallback import fallback_decision
from goengine.engine.handicap import advantage_as_komi, dynamic_komi, with_extra_komi, without_extra_komi
from goengine.engine.judge import final_count
from goengine.engine.level import FULL_STRENGTH, parse_level
from goengine.engine.level_player import LevelPlayer
from goengine.engine.options import DEFAULT_MEMORY, EngineOptions, check_option
from goengine.engine.readiness import Readiness
from goengine.engine.readiness import Stopped as Stopped
from goengine.engine.warmup import compile_preset
from goengine.errors import GoError, check_number, check_type
from goengine.features.profiles import parse_profile
from goengine.features.scalars import reads_advantage
from goengine.jobs.executor import available_cores
from goengine.network.catalogue import BUILTIN
from goengine.network.layers import Network
from goengine.network.loading import load_network
from goengine.search.analysis import Analysis, Avoid, RawEvaluation
from goengine.search.evaluators.network import NetworkEvaluator
from goengine.search.factory import load_weights
from goengine.search.presets import DEFAULT_PRESET, PRESETS
from goengine.search.search import Limits
from goengine.search.settings import Settings
from goengine.solver.allowance import Allowance
from goengine.solver.problem import Problem
from goengine.solver.solution import Solution
from goengine.solver.solver import Solver
from goengine.timing.budget import Budget
from goengine.timing.manager import Expectation, TimeManager
from goengine.timing.timekeeper import DEFAULT_SECONDS

_PONDER_SECONDS = 600  # the most to ponder,
_PONDER_FACTOR = 10  # and the most times `visits`


def _mover(game: Game, colour: Colour | str | None) -> Colour:
    """Return the colour that a call is about. Raise GoError for a bad game or colour."""
    check_type("game", game, Game, "a Game")
    return game.to_move if colour is None else Colour.parse(colour)


class Engine:
    """A Go player. It keeps no game: each call takes one and leaves it unchanged. Make one call at a time.

    When a game continues the last one that it searched, the engine keeps the part of its tree that still applies.
    """

    def __init__(self, network: str | Path | Network | None = None, **keywords: Any) -> None:
        """The keywords are the fields of EngineOptions; see docs/options.md. Raise GoError for a bad one."""
        options = EngineOptions(network, **keywords)
        options.check()
        self.preset = options.preset or DEFAULT_PRESET
        self.threads = options.threads or available_cores()
        self.visits = options.visits
        self.seconds = options.seconds
        self._options = options
        preset = PRESETS[self.preset]
        self._settings = preset.changed(preset.settings, options.settings or {})  # The search gets a call's own.
        weights = load_weights(self.preset, network, options.value_network, options.rollouts)
        self._network, self.policies = weights
        size = (options.memory or DEFAULT_MEMORY) << 20
        device = options.device or "cpu"
        precision = options.precision or "auto"
        self._search = assemble(
            weights,
            self._settings,
            self.threads,
            size,
            options.seed,
            options.ensemble,
            device,
            options.cluster,
            precision,
        )
        self._readiness = Readiness(
            self._search, partial(compile_preset, self.preset, device, self._network, precision, available_cores())
        )
        self._expected: dict[tuple[Move | Setup, ...], Expectation] = {}  # by the history up to each last move
        self._dice = random.Random(options.seed)
        self.level = options.level or FULL_STRENGTH

    @property
    def level(self) -> str:
        """How `choose_move` plays: a rank such as "5k", "auto", or "max"."""
        return self._level_player.level.name if self._level_player else FULL_STRENGTH

    @level.setter
    def level(self, name: str) -> None:
        check_type("level", name, str, 'a rank such as "5k"')
        level = parse_level(name)
        has_human = self.is_human_style and isinstance(self._search.evaluator, NetworkEvaluator)
        human = self._human_policy if has_human else None
        self._level_player = level and LevelPlayer(level, Engine, self._options.resign, self._options.seed, human)

    def _human_policy(self, game: Game, colour: Colour, rank: str, limits: dict[str, Any]) -> dict[str, float]:
        self._readiness.wait(game, limits.get("deadline") or math.inf, limits.get("should_stop"))
        return self.evaluate(game, colour, self._dice.randrange(SYMMETRIES), profile=f"rank_{rank}").policy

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
        self._settings = PRESETS[self.preset].changed(self._settings, changes)
        self.clear()

    def warm_up(self, wait: bool = True, *, game: Game | None = None) -> None:
        """Compile the search now, instead of at its first use, and lay the network out for a game's board or 19x19.

        Without `wait`, this may run beside other calls, on another thread.
        """
        check_type("game", game, Game | None, "a Game")
        self._readiness.start(game or Game())
        if self._level_player:
            self._level_player.engine.warm_up(wait, game=game)
        if wait:
            self._readiness.wait(game or Game())

    def clear(self) -> None:
        """Forget the tree and the cache."""
        self._search.clear()
        self._expected.clear()
        self._dice.seed(self._options.seed)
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
        check_option("visits", visits)
        check_option("seconds", seconds)
        colour = _mover(game, colour)
        if visits is None and seconds is None:
            visits = self.visits
            seconds = self.seconds
        if seconds is None:
            seconds = math.inf if visits else DEFAULT_SECONDS
        last = math.inf if deadline is None else deadline
        self._readiness.wait(game, last, should_stop)
        began = time.monotonic()
        limits = Limits(visits, min(began + seconds, last), should_stop, details=details)
        expected = self._expected.get(game.history[:-1] if playing in (None, colour) else game.history)
        if budget:
            manager = TimeManager(budget, game.cover, self._settings, expected)
            limits = replace(limits, is_enough=lambda root: manager.is_enough(root, time.monotonic() - began))
        game, settings = self._with_advantage(game, playing or colour)
        extra = 0.0
        if playing:
            settings = replace(settings, wide_root_noise=0)
            extra = dynamic_komi(game, playing, game.cover, settings.dynamic_komi, expected and expected.lead)
        self._search.settings = settings
        tell = report and (lambda analysis: report(without_extra_komi(analysis, extra)))
        analysis = self._search.run(with_extra_komi(game, extra), colour, limits, avoid, tell, interval)
        return without_extra_komi(analysis, extra)

    def ponder(self, game: Game, should_stop: Callable[[], bool], visits: int | None = None) -> None:
        """Search the opponent's replies, so that the next search, of up to `visits`, starts with a larger tree."""
        if self._level_player:
            return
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
        colour = _mover(game, colour)
        if self._level_player and not cleanup:
            return self._level_player.choose_move(game, colour, **limits)
        avoid = limits.get("avoid", ())
        deadline = limits.get("deadline") or math.inf
        if deadline < math.inf:
            limits["deadline"] = search_deadline(game, deadline)
        try:
            if cleanup and game.rules.scoring == Scoring.AREA:
                self._readiness.wait(game, deadline, limits.get("should_stop"))
                return clean_up(game, colour, self.analyze, deadline, limits)
            analysis = self.analyze(game, colour, playing=colour, **limits)
        except Stopped:
            return fallback_decision(game, colour, avoid)
        may_resign = self._options.resign
        decision = decide(
            game, analysis, self._settings, self._dice, may_resign=may_resign, avoid=avoid, deadline=deadline
        )
        chosen = decision.candidate or analysis.best
        # One engine may play both colours, so the move before this one is remembered too.
        self._expected = {history: each for history, each in self._expected.items() if history == game.history}
        self._expected[*game.history, Move(colour, decision.vertex)] = Expectation(
            chosen.winrate, chosen.visits, chosen.score_lead
        )
        return decision

    def judge(self, game: Game) -> Count:
        """Decide which stones are dead, and count. The same game always gets the same answer."""
        check_type("game", game, Game, "a Game")
        return final_count(game)

    def solve(
        self,
        game: Game,
        colour: Colour | str | None = None,
        *,
        target: str | None = None,
        region: str | None = None,
        visits: int | None = None,
        seconds: float | None = None,
        tried: Sequence[str] = (),
        variations: bool = False,
        should_stop: Callable[[], bool] | None = None,
    ) -> Solution:
        """Solve a life-and-death problem for `colour`, by default the player to move. See docs/solve.md.

        `region` is such as "A1:H7". Moves that are `tried` get as much search again. With `variations`, the solution
        has the lines after other first moves and other answers.
        """
        check_option("visits", visits)
        check_option("seconds", seconds)
        problem = Problem.posed(game, _mover(game, colour), target, region)
        after = problem.after(tried)
        if visits is None and seconds is None:
            visits = self.visits
            seconds = self.seconds
        solution = self._solver.solve(problem, Allowance.of(visits, seconds, should_stop), variations)
        if tried:
            return self._solver.with_attempt(solution, after, Allowance.of(visits, seconds, should_stop))
        return solution

    @cached_property
    def _solver(self) -> Solver:
        options = self._options
        network = self._network or load_network(BUILTIN)
        size = (options.memory or DEFAULT_MEMORY) << 20
        solver = Solver(network, self.threads, size, options.seed, options.precision or "auto")
        solver.prepare()
        return solver

    def evaluate(
        self, game: Game, colour: Colour | str | None = None, symmetry: int = 0, *, profile: str | None = None
    ) -> RawEvaluation:
        """Return the network's prediction without search, under one of the 8 symmetries.

        `profile`, such as "rank_5k", tells a human-style network whose play to predict.
        """
        check_type("profile", profile, str | None, 'a name such as "rank_5k"')
        if profile and not self.is_human_style:
            raise GoError("only a human-style network takes a profile")
        evaluator = self._search.evaluator
        if not isinstance(evaluator, NetworkEvaluator):
            raise GoError(f"preset {self.preset} has no network")
        check_number("the symmetry", symmetry, Integral, 0, SYMMETRIES - 1)
        colour = _mover(game, colour)
        self._readiness.wait(game)
        game, settings = self._with_advantage(game, colour)
        evaluator.advantage = settings.black_advantage(colour)
        prediction, legality = evaluator.prediction(
            game.position(colour), symmetry, parse_profile(profile) if profile else None
        )
        points = reading_order(game.width, game.height)
        policy = {
            to_vertex(point): float(prediction.policy[point]) for point in [*points, PASS] if legality[point] == LEGAL
        }
        values = (float(prediction[name]) for name in ("win", "loss", "no_result", "lead", "score", "deviation"))
        win, loss, no_result, lead, score, deviation = values
        ownership = tuple(prediction.ownership[points].tolist())
        return RawEvaluation(colour, win, loss, no_result, lead, score, deviation, policy, ownership)

    def _with_advantage(self, game: Game, searcher: Colour) -> tuple[Game, Settings]:
        """Return the game and the settings that tell a search of the setting `advantage`: by komi, if it must be."""
        doublings = self._settings.black_advantage(searcher)
        if doublings and not (self._network and reads_advantage(self._network.scalars)):
            game = with_extra_komi(game, advantage_as_komi(game, game.cover, doublings))
            doublings = 0.0
        return game, replace(self._settings, advantage=doublings, advantage_colour=Colour.BLACK)
