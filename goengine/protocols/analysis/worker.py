"""The one thread that uses the engine."""

import math
import threading
import time
from weakref import WeakSet

from goengine.board.game import Game
from goengine.engine.engine import Engine
from goengine.errors import GoError
from goengine.protocols.analysis.human import HumanModel
from goengine.protocols.analysis.messages import Replies, refusal, warning
from goengine.protocols.analysis.query import Query
from goengine.protocols.analysis.replay import Replay, moves_to_avoid
from goengine.protocols.analysis.results import Reporter
from goengine.protocols.analysis.schedule import Schedule, Task
from goengine.search.analysis import Analysis

_MAX_VISITS = 2**31 - 1


class Worker:
    def __init__(
        self, engine: Engine, human: HumanModel, schedule: Schedule, replies: Replies, must_clear: threading.Event
    ) -> None:
        self._human = human
        self._engine = engine
        self._schedule = schedule
        self._replies = replies
        self._must_clear = must_clear
        self._replay: Replay | None = None
        self._checked: WeakSet[Query] = WeakSet()
        self._usual_settings = engine.settings

    def run(self) -> None:
        while task := self._schedule.take():
            if self._must_clear.is_set():
                self._must_clear.clear()
                self._engine.clear()
            try:
                self._work_on(task)
            except GoError as error:
                self._refuse(task.query, error)

    def _refuse(self, query: Query, error: GoError) -> None:
        self._schedule.terminate(lambda task: task.query is query)
        self._replies.send(refusal(error, query.id))

    def _game_of(self, task: Task) -> Game:
        query = task.query
        if self._replay is None or self._replay.query is not query:
            self._replay = Replay(query)
        if query not in self._checked:
            # A query gets results or a refusal, never some of each.
            self._replay.game_at(len(query.moves))
            self._checked.add(query)
            if query.settings.search.get("wide_root_noise") and self._engine.preset != "zero":
                self._replies.send(warning(query.id, "overrideSettings", "only preset zero has wideRootNoise"))
            if query.settings.profile and not self._human.is_available:
                self._replies.send(
                    warning(query.id, "overrideSettings", "without -human-model, goengine ignores humanSLProfile")
                )
        return self._replay.game_at(task.turn)

    def _work_on(self, task: Task) -> None:
        game = self._game_of(task)
        if (settings := {**self._usual_settings, **task.query.settings.search}) != self._engine.settings:
            self._engine.change_settings(settings)
        reporter = Reporter(self._engine, task.query, game, self._human.evaluate(game, task.query.settings.profile))
        began = time.monotonic()
        # The engine reports at one steady interval, so a first report at another time needs a search of its own.
        first = task.query.first_report if task.query.first_report != task.query.report_interval else math.inf
        finished = self._search(task, game, reporter, began, pause_after=first)
        seconds = time.monotonic() - began
        if not finished and seconds >= first and not self._schedule.must_give_way(task, seconds):
            self._replies.send(task.reply(during_search=True))
            finished = self._search(task, game, reporter, began)
        if finished or not self._schedule.suspend(task):
            self._replies.send(task.reply(during_search=False))

    def _search(self, task: Task, game: Game, reporter: Reporter, began: float, pause_after: float = math.inf) -> bool:
        """Search until a limit of the query's, and return True, or until something else comes first."""
        settings = task.query.settings
        resumed = time.monotonic()
        interrupted = False

        def should_stop() -> bool:
            nonlocal interrupted
            seconds = time.monotonic() - began
            interrupted = interrupted or seconds >= pause_after or self._schedule.must_give_way(task, seconds)
            return interrupted

        def report(analysis: Analysis) -> None:
            task.keep(reporter.result(analysis))
            self._replies.send(task.reply(during_search=True))

        visits = min(settings.visits or _MAX_VISITS, _MAX_VISITS)
        reports = pause_after == math.inf and task.query.report_interval < math.inf
        analysis = self._engine.analyze(
            game,
            visits=visits,
            seconds=None if settings.seconds is None else max(settings.seconds - task.spent, 0),
            avoid=moves_to_avoid(task.query, game),
            should_stop=should_stop,
            report=report if reports else None,
            interval=task.query.report_interval,
            details=task.query.needs_details,
        )
        task.spent += time.monotonic() - resumed
        task.keep(reporter.result(analysis))
        return not interrupted or analysis.visits >= visits
