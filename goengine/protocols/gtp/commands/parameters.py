"""Commands that read and change parameters, in the forms of KataGo, GoGui and Leela Zero."""

import json
import re

from goengine.engine.options import DEFAULT_MEMORY
from goengine.errors import GoError
from goengine.protocols.gtp.parameters import (
    ALIASES,
    MAX_LAG,
    NO_VISIT_LIMIT,
    change,
    format_value,
    value_of,
    values,
    whole,
)
from goengine.protocols.gtp.registry import call, command
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import BadSyntax, GtpError, parse_number
from goengine.search.presets import PRESETS

_LZ_ARGUMENTS = re.compile(r"name (.+) value (\S+)", re.IGNORECASE)
# GoGui makes its labels from these names.
_PLAYER_PARAMETERS = {
    "level": "level",
    "seconds_per_move": "maxTime",
    "visits_per_move": "maxVisits",
    "threads": "numSearchThreads",
    "think_on_your_time": "ponderingEnabled",
    "show_thinking": "liveGraphics",
}


@command("kata-list-params")
def list_params(session: Session) -> str:
    return " ".join(values(session))


@command("kata-get-param")
def get_param(session: Session, name: str) -> str:
    return format_value(value_of(session, name))


@command("kata-set-param")
def set_param(session: Session, name: str, value: str) -> None:
    change(session, name, value)


@command("kata-get-params")
def get_params(session: Session) -> str:
    return json.dumps(values(session))


@command("kata-set-params")
def set_params(session: Session, *words: str) -> None:
    """Takes a JSON object. If one value is refused, those before it are put back."""
    try:
        wanted = json.loads(" ".join(words))
    except (ValueError, RecursionError) as error:
        raise BadSyntax from error
    if not isinstance(wanted, dict):
        raise BadSyntax
    before = {name: value_of(session, name) for name in wanted}
    try:
        for name, value in wanted.items():
            change(session, name, str(value))
    except GoError:
        for name, value in before.items():
            change(session, name, str(value))
        raise


@command("goengine-param")
def param(session: Session, *words: str) -> str | None:
    """List the parameters as GoGui's dialog reads them, or take NAME VALUE."""
    if words:
        return call(set_param, session, list(words))
    return _dialog({name: value for name, value in values(session).items() if name not in ALIASES})


@command("goengine-player_param")
def player_param(session: Session, *words: str) -> str | None:
    """As `goengine-param`, but only what a player wants, in a player's words."""
    if words:
        return call(set_param, session, [_PLAYER_PARAMETERS.get(words[0], words[0]), *words[1:]])
    return _dialog({label: value_of(session, name) for label, name in _PLAYER_PARAMETERS.items()})


def _dialog(parameters: dict[str, float | str]) -> str:
    return "\n".join(
        f"[bool] {name} {value:d}" if isinstance(value, bool) else f"[string] {name} {format_value(value)}"
        for name, value in parameters.items()
    )


@command("lz-setoption")
def lz_setoption(session: Session, *words: str) -> str | None:
    """List the options, or take `name NAME value VALUE`, where the name may be several words."""
    if not words:
        return _lz_options(session)
    if not (arguments := _LZ_ARGUMENTS.fullmatch(" ".join(words))):
        raise BadSyntax
    name, word = arguments.groups()
    match name.lower():
        case "visits":
            change(session, "maxVisits", word)
        case "playouts":
            change(session, "maxPlayouts", word)
        case "pondering":
            change(session, "ponderingEnabled", word)
        case "lagbuffer":
            change(session, "lagBuffer", str(parse_number(word) / 100))
        case "resign percentage":
            percent = parse_number(word)
            change(session, "resign_winrate", str(_usual_resign_winrate(session) if percent == -1 else percent / 100))
        case "maximum memory use (mib)":
            session.replace_engine(memory=whole("the memory", parse_number(word)))
        case _:
            raise GtpError(f"unknown option {name!r}")
    return None


def _usual_resign_winrate(session: Session) -> float:
    return PRESETS[session.engine.preset].settings.resign_winrate


def _lz_options(session: Session) -> str:
    now = values(session)
    kinds = {
        "Maximum Memory Use (MiB)": f"spin default {DEFAULT_MEMORY} min 1 max {2**20}",
        "Visits": f"spin default {now['maxVisits']} min 0 max {NO_VISIT_LIMIT}",
        "Playouts": f"spin default {now['maxPlayouts']} min 0 max {NO_VISIT_LIMIT}",
        "Lagbuffer": f"spin default {session.timekeeper.lag * 100:.0f} min 0 max {MAX_LAG * 100}",
        "Resign Percentage": "spin default -1 min -1 max 50",
        "Pondering": f"check default {format_value(now['ponderingEnabled'])}",
    }
    return "\n".join(f"option name {name} type {kind}" for name, kind in kinds.items())


@command("clear_cache")
def clear_cache(session: Session) -> None:
    session.engine.clear()
