"""Commands that read and change the search's parameters, under KataGo's names where it has them."""

from goengine.protocols.gtp.registry import command
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import GtpError, format_number

# GUIs ask for these and set them as a matter of course. The search has neither, so they stay at 0.
_ABSENT = ("analysisWideRootNoise", "playoutDoublingAdvantage")
_MAX_THREADS = 1024
_MAX_VISITS = 2**31 - 1


def _values(session: Session) -> dict[str, float]:
    return {
        "maxVisits": session.timekeeper.visits or 0,
        "maxTime": session.timekeeper.seconds or 0.0,
        "numSearchThreads": session.engine.threads,
        **dict.fromkeys(_ABSENT, 0.0),
        **session.engine.settings,
    }


@command("kata-list-params")
def list_params(session: Session) -> str:
    return " ".join(_values(session))


@command("kata-get-param")
def get_param(session: Session, name: str) -> str:
    value = _values(session).get(name)
    if value is None:
        raise GtpError(f"unknown parameter {name!r}")
    return str(value) if isinstance(value, int) else format_number(value)


@command("kata-set-param")
def set_param(session: Session, name: str, value: float) -> None:
    if name not in _values(session):
        raise GtpError(f"unknown parameter {name!r}")
    if name == "maxVisits":
        # KataGo's users write a huge number for no limit.
        session.timekeeper.visits = _whole(name, min(value, _MAX_VISITS), 0, _MAX_VISITS) or None
    elif name == "maxTime":
        if value < 0:
            raise GtpError("maxTime cannot be negative")
        session.timekeeper.seconds = value or None
    elif name == "numSearchThreads":
        if value != session.engine.threads:
            session.replace_engine(threads=_whole(name, value, 1, _MAX_THREADS))
    elif name not in _ABSENT:
        session.replace_engine(settings={**session.engine.settings, name: value})


def _whole(name: str, value: float, least: int, most: int) -> int:
    if value != int(value) or not least <= value <= most:
        raise GtpError(f"{name} must be a whole number from {least} to {most}")
    return int(value)


@command("clear_cache")
def clear_cache(session: Session) -> None:
    session.engine.clear()
