"""The parameters that a controller can read and change, under KataGo's names where it has them."""

from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import BadSyntax, GtpError, format_number, parse_number
from goengine.protocols.katago import ADVANTAGE_COLOUR, SEARCH_SETTINGS

ALIASES = {name: ours for name, ours in SEARCH_SETTINGS.items() if name != ADVANTAGE_COLOUR}
# GUIs write a huge number for no limit. Taken at its word, it would replace the default time and never be reached.
NO_VISIT_LIMIT = 10**9
NO_TIME_LIMIT = 10**6
MAX_LAG = 600
TRUTH = {"true": True, "1": True, "on": True, "false": False, "0": False, "off": False}


def values(session: Session) -> dict[str, float | str]:
    return {
        "level": session.engine.level,
        **session.visit_limits,
        "maxTime": session.timekeeper.seconds or 0.0,
        "numSearchThreads": session.engine.threads,
        "lagBuffer": session.timekeeper.lag,
        "ponderingEnabled": session.ponders,
        "liveGraphics": session.draws_live,
        **{name: float(session.engine.settings[ours]) for name, ours in ALIASES.items()},
        **{name: float(value) for name, value in session.engine.settings.items()},
    }


def value_of(session: Session, name: str) -> float | str:
    value = values(session).get(name)
    if value is None:
        raise GtpError(f"unknown parameter {name!r}")
    return value


def format_value(value: float | str) -> str:
    return str(value).lower() if isinstance(value, int | str) else format_number(value)


def change(session: Session, name: str, word: str) -> None:
    if name == "level":
        session.change_level(word)
        return
    old = value_of(session, name)
    value = _parse_truth(word) if isinstance(old, bool) else parse_number(word)
    if value == old:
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
            session.timekeeper.seconds = value if 0 < value < NO_TIME_LIMIT else None
        case "lagBuffer":
            if not 0 <= value <= MAX_LAG:
                raise GtpError(f"the lag must be from 0 to {MAX_LAG} seconds")
            session.timekeeper.lag = value
        case "numSearchThreads":
            session.replace_engine(threads=whole(name, value))
        case _:
            session.change_setting(ours := ALIASES.get(name, name), value)
            if ours == "wide_root_noise" and session.engine.preset != "zero":
                session.remarks.send(f"goengine: only preset zero has {name}\n")


def whole(name: str, value: float) -> int:
    if value != int(value) or value < 0:
        raise GtpError(f"{name} must be a whole number")
    return int(value)


def _parse_truth(word: str) -> bool:
    if word.lower() not in TRUTH:
        raise BadSyntax
    return TRUTH[word.lower()]
