"""The keys of KataGo's GTP configuration that mean something here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from goengine.board.points import MAX_SIZE, MIN_SIZE
from goengine.board.rules import DEFAULT_RULES, MAX_KOMI, Rules, parse_rules
from goengine.errors import GoError
from goengine.protocols.analysis.fields import integer, number, optional, or_in_words
from goengine.protocols.gtp.parameters import MAX_LAG, NO_TIME_LIMIT, NO_VISIT_LIMIT, TRUTH
from goengine.protocols.katago import SEARCH_SETTINGS, search_settings

# A file may give the rules one by one, under other names than their JSON has.
_RULES = {
    "koRule": "ko",
    "scoringRule": "scoring",
    "taxRule": "tax",
    "multiStoneSuicideLegal": "suicide",
    **{name: name for name in ("hasButton", "whiteHandicapBonus", "friendlyPassOk")},
}
KEYS = (
    *("maxVisits", "maxPlayouts", "maxTime", "numSearchThreads", "lagBuffer", "ponderingEnabled"),
    *("allowResignation", "resignThreshold", "defaultBoardSize", "defaultKomi", "rules", *_RULES, *SEARCH_SETTINGS),
)


@dataclass(frozen=True)
class Configuration:
    """None stands for a key that is not given."""

    visits: int | None = None
    seconds: float | None = None
    threads: int | None = None
    lag: float | None = None
    ponders: bool = False
    resigns: bool = True
    size: int | None = None
    komi: float | None = None
    rules: Rules | None = None
    search: Mapping[str, float] = field(default_factory=dict)


def read_configuration(keys: dict[str, str]) -> Configuration:
    """Raise GoError for a bad value of one of KEYS."""

    def whole(name: str, least: int, most: int) -> int | None:
        return optional(keys, name, or_in_words(integer(least, most)), None)

    def real(name: str, least: float, most: float) -> float | None:
        return optional(keys, name, or_in_words(number(least, most)), None)

    limits = [whole(name, 1, 2**62) for name in ("maxVisits", "maxPlayouts")]
    seconds = real("maxTime", 0, 1e20)
    search = search_settings(keys)
    if (threshold := real("resignThreshold", -1, 0)) is not None:
        search["resign_winrate"] = (1 + threshold) / 2
    return Configuration(
        visits=min((limit for limit in limits if limit and limit < NO_VISIT_LIMIT), default=None),
        seconds=seconds if seconds and seconds < NO_TIME_LIMIT else None,
        threads=whole("numSearchThreads", 1, 4096),
        lag=real("lagBuffer", 0, MAX_LAG),
        ponders=optional(keys, "ponderingEnabled", _truth, False),
        resigns=optional(keys, "allowResignation", _truth, True),
        size=whole("defaultBoardSize", MIN_SIZE, MAX_SIZE),
        komi=real("defaultKomi", -MAX_KOMI, MAX_KOMI),
        rules=_rules(keys),
        search=search,
    )


def _truth(word: Any) -> bool:
    if word.lower() not in TRUTH:
        raise GoError("expected true or false")
    return TRUTH[word.lower()]


def _rules(keys: dict[str, str]) -> Rules | None:
    """They are lenient, since KataGo accepts a move that its rules forbid and a GUI may know nothing of the file."""
    rules = optional(keys, "rules", parse_rules, None)
    if single := {name: keys[key] for key, name in _RULES.items() if key in keys}:
        rules = parse_rules(json.dumps((rules or DEFAULT_RULES).to_json() | single))
    return rules and replace(rules, lenient=True)
