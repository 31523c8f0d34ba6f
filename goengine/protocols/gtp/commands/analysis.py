"""Commands that report on a search while it runs."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from goengine.engine.decision import Decision
from goengine.protocols.gtp.query import AnalyzeArguments, parse_query
from goengine.protocols.gtp.registry import command
from goengine.protocols.gtp.reports import info_line
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.thinking import make_move, propose_move
from goengine.search.analysis import Analysis

_DEFAULT_INTERVAL = 1.0
_POLL_SECONDS = 0.01


@command("lz-analyze")
def lz_analyze(session: Session, *words: str) -> None:
    _analyze(session, parse_query(words, session.game, kata=False))


@command("kata-analyze")
def kata_analyze(session: Session, *words: str) -> None:
    _analyze(session, parse_query(words, session.game, kata=True))


@command("lz-genmove_analyze")
def lz_genmove_analyze(session: Session, *words: str) -> None:
    _genmove_analyze(session, parse_query(words, session.game, kata=False))


@command("kata-genmove_analyze")
def kata_genmove_analyze(session: Session, *words: str) -> None:
    _genmove_analyze(session, parse_query(words, session.game, kata=True))


@command("kata-search_analyze")
def search_analyze(session: Session, *words: str) -> None:
    _genmove_analyze(session, parse_query(words, session.game, kata=True), propose_move)


@command("kata-search_analyze_cancellable")
def search_analyze_cancellable(session: Session, *words: str) -> None:
    _genmove_analyze(session, parse_query(words, session.game, kata=True), partial(propose_move, cancellable=True))


def _analyze(session: Session, query: AnalyzeArguments) -> None:
    """Search until any input arrives, whatever the limits on a move."""
    from goengine.engine.engine import Stopped

    def should_stop() -> bool:
        return session.input.is_waiting() or session.output.closed

    session.begin_stream()
    report = _reporter(session, query)
    with suppress(Stopped):
        if query.is_peek:
            glance = session.engine.analyze(
                session.game, query.colour, visits=1, should_stop=lambda: session.output.closed
            )
            session.remarks.send(f"NN eval={glance.winrate:.6f}\n")
        analysis = session.engine.analyze(
            session.game,
            query.colour,
            seconds=math.inf,
            avoid=query.avoid,
            should_stop=should_stop,
            report=report,
            interval=query.interval or _DEFAULT_INTERVAL,
            details=query.needs_details,
        )
        if not should_stop():
            report(analysis)
    # A search can run out of things to do, but only input ends the response.
    while not should_stop():
        time.sleep(_POLL_SECONDS)


def _genmove_analyze(session: Session, query: AnalyzeArguments, decide: Callable[..., Decision] = make_move) -> None:
    session.begin_stream()
    report = _reporter(session, query)
    reporting = {"report": report, "interval": query.interval} if query.interval else {}
    decision = decide(session, query.colour, avoid=query.avoid, details=query.needs_details, **reporting)
    if decision.analysis:
        report(decision.analysis)
    session.output.send(f"play {decision.vertex}\n")


def _reporter(session: Session, query: AnalyzeArguments) -> Callable[[Analysis], None]:
    # Ten reports a second would swamp the log.
    return lambda analysis: session.output.send(info_line(analysis, query), logged=False)
