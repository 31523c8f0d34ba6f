"""The parameters that a controller can read and change, under KataGo's names where it has them."""

from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import BadSyntax, GtpError, format_number, parse_number

# GUIs ask for these and set them as a matter of course. The search has neither, so they stay at 0.
ABSENT = ("analysisWideRootNoise", "playoutDoublingAdvantage")
# GUIs write a huge number for no limit. Taken at its word, it would replace the default time and never be reached.
NO_VISIT_LIMIT = 10**9
_NO_TIME_LIMIT = 10**6
MAX_LAG = 600
_TRUTH = {"true": True, "1": True, "on": True, "false": False, "0": False, "off": False}


def values(session: Session) -> dict[str, float]:
    return {
        **session.visit_limits,
        "maxTime": session.timekeeper.seconds or 0.0,
        "numSearchThreads": session.engine.threads,
        "lagBuffer": session.timekeeper.lag,
        "ponderingEnabled": session.ponders,
        "liveGraphics": session.draws_live,
        **dict.fromkeys(ABSENT, 0.0),
        **{name: float(value) for name, value in session.engine.settings.items()},
    }


def value_of(session: Session, name: str) -> float:
    value = values(session).get(name)
    if value is None:
        raise GtpError(f"unknown parameter {name!r}")
    return value


def format_value(value: float) -> str:
    return str(value).lower() if isinstance(value, int) else format_number(value)


def change(session: Session, name: str, word: str) -> None:
    old = value_of(session, name)
    value = _parse_truth(word) if isinstance(old, bool) else parse_number(word)
    if value == old or name in ABSENT:
        return
    match name:
        case "ponderingEnabled":
            session.ponders = bool(value)
        case "liveGraphics":
            session.draws_live = bool(value)
        case "maxVisits" | "maxPlayouts":
            session.visit_limits[name] = whole(name, value) if value < NO_VISIT_LIMIT else 0
            session.timekeeper.visits = min(filter(None, session.visit_limits.values()), default=None)
        case "maxTime":
            if value < 0:
                raise GtpError("maxTime cannot be negative")
            session.timekeeper.seconds = value if 0 < value < _NO_TIME_LIMIT else None
        case "lagBuffer":
            if not 0 <= value <= MAX_LAG:
                raise GtpError(f"the lag must be from 0 to {MAX_LAG} seconds")
            session.timekeeper.lag = value
        case "numSearchThreads":
            session.replace_engine(threads=whole(name, value))
        case _:
            session.change_setting(name, value)


def whole(name: str, value: float) -> int:
    if value != int(value) or value < 0:
        raise GtpError(f"{name} must be a whole number")
    return int(value)


def _parse_truth(word: str) -> bool:
    if word.lower() not in _TRUTH:
        raise BadSyntax
    return _TRUTH[word.lower()]
