"""Commands that set the clocks. None waits for the network or the compiler."""

import math

from goengine.board.points import Colour
from goengine.protocols.gtp.registry import Handler, call, command
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import BadSyntax, GtpError
from goengine.timing.clock import TimeControl


def _set(session: Session, control: TimeControl | None) -> None:
    if control:
        session.startup.wait_for_board()  # No clock runs yet, and the first move may be too short for the imports.
    session.timekeeper.set_control(control)


@command("time_settings")
def time_settings(session: Session, main: float, period: float, stones: int) -> None:
    """Canadian overtime. With no period it is sudden death, and a period with no stones means no clock."""
    if min(main, period, stones) < 0:
        raise BadSyntax
    if not period:
        _absolute(session, main)
    else:
        _set(session, TimeControl(main, period, stones) if stones else None)


def _none(session: Session) -> None:
    _set(session, None)


def _absolute(session: Session, main: float) -> None:
    _set(session, TimeControl(main))


def _byoyomi(session: Session, main: float, period: float, periods: int) -> None:
    has_overtime = period and periods
    _set(session, TimeControl(main, period, periods=periods) if has_overtime else TimeControl(main))


def _fischer(session: Session, main: float, increment: float) -> None:
    _fischer_capped(session, main, increment, -1, -1)


def _fischer_capped(session: Session, main: float, increment: float, cap: float, per_move: float) -> None:
    cap, per_move = (limit if limit > 0 else math.inf for limit in (cap, per_move))
    _set(session, TimeControl(main, increment=increment, cap=cap, per_move=per_move))


_KINDS: dict[str, Handler] = {
    "none": _none,
    "absolute": _absolute,
    "byoyomi": _byoyomi,
    "canadian": time_settings,
    "fischer": _fischer,
    "fischer-capped": _fischer_capped,
}


@command("kgs-time_settings", "kata-time_settings")
def named_time_settings(session: Session, kind: str, *words: str) -> None:
    if kind.lower() not in _KINDS:
        raise GtpError(f"unknown kind of clock; choose from {', '.join(_KINDS)}")
    call(_KINDS[kind.lower()], session, list(words))


@command("kata-list_time_settings")
def list_time_settings(session: Session) -> str:
    return " ".join(_KINDS)


@command("time_left")
def time_left(session: Session, colour: Colour, seconds: float, count: int) -> None:
    session.timekeeper.correct(colour, seconds, count)
