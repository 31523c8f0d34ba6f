"""Rule sets, by name or in KataGo's JSON form."""

import json
import re
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from goengine.errors import GoError

DEFAULT_KOMI = 7.5
MAX_KOMI = 1000


class Ko(IntEnum):
    SIMPLE = 0  # A ko may not be retaken at once.
    POSITIONAL = 1  # No board may be repeated.
    SITUATIONAL = 2  # No board may be repeated with the same player to move.


class Scoring(IntEnum):
    AREA = 0
    TERRITORY = 1


class Tax(IntEnum):
    NONE = 0
    SEKI = 1  # Eyes in seki are not counted.
    ALL = 2  # And each living group pays two points.


@dataclass(frozen=True)
class Rules:
    ko: Ko = Ko.POSITIONAL
    scoring: Scoring = Scoring.AREA
    tax: Tax = Tax.NONE
    suicide: bool = False  # Of two stones or more. No rules allow the suicide of one.
    handicap_bonus: str = "0"  # What White gets for N handicap stones: "0", "N" or "N-1".
    dead_stones_may_stay: bool = True  # Otherwise every stone on the board counts as alive.
    lenient: bool = False  # Accept any move that some rule set allows, while generating only moves that these do.

    @property
    def usual_komi(self) -> float:
        """What an even game is taken to have, where nothing says."""
        return 6.5 if self.scoring == Scoring.TERRITORY else DEFAULT_KOMI

    def bonus(self, handicap: int) -> int:
        """Return the points that White gets for Black's handicap stones."""
        return {"0": 0, "N": handicap, "N-1": max(handicap - 1, 0)}[self.handicap_bonus]

    def to_json(self) -> dict[str, Any]:
        return {
            "friendlyPassOk": self.dead_stones_may_stay,
            "hasButton": False,
            "ko": self.ko.name,
            "scoring": self.scoring.name,
            "suicide": self.suicide,
            "tax": self.tax.name,
            "whiteHandicapBonus": self.handicap_bonus,
        }


_JAPANESE = Rules(Ko.SIMPLE, Scoring.TERRITORY, Tax.SEKI)
_AGA = Rules(Ko.SITUATIONAL, handicap_bonus="N-1")
RULE_SETS = {
    "chinese": Rules(Ko.SIMPLE, handicap_bonus="N"),
    "chinese-kgs": Rules(handicap_bonus="N"),
    "chinese-ogs": Rules(handicap_bonus="N"),
    "japanese": _JAPANESE,
    "korean": _JAPANESE,
    "aga": _AGA,
    "bga": _AGA,
    "new-zealand": Rules(Ko.SITUATIONAL, suicide=True),
    "tromp-taylor": Rules(suicide=True, dead_stones_may_stay=False),
    "cgos": Rules(dead_stones_may_stay=False),
    "stone-scoring": Rules(Ko.SIMPLE, tax=Tax.ALL),
}
# Most clients never say which rules they play by.
DEFAULT_RULES = replace(RULE_SETS["chinese-kgs"], lenient=True)

_BOOLEANS = {"TRUE": True, "FALSE": False}
_JSON_FIELDS: dict[str, tuple[str, dict[str, Any]]] = {
    "ko": ("ko", dict(Ko.__members__)),
    "scoring": ("scoring", dict(Scoring.__members__)),
    "tax": ("tax", dict(Tax.__members__)),
    "suicide": ("suicide", _BOOLEANS),
    "whiteHandicapBonus": ("handicap_bonus", {name: name for name in ("0", "N", "N-1")}),
    "friendlyPassOk": ("dead_stones_may_stay", _BOOLEANS),
}


def parse_rules(text: str) -> Rules:
    """Return the rules that a name or a JSON object describes. Names ignore case, and take " " or "_" for "-"."""
    if text.lstrip().startswith("{"):
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise GoError("the rules are not valid JSON") from error
        return _from_json(fields)
    name = re.sub(r"[\s_-]+", "-", text.strip().lower())
    if name not in RULE_SETS:
        raise GoError(f"unknown rules {text!r}; choose from {', '.join(RULE_SETS)}")
    return RULE_SETS[name]


def _from_json(fields: dict[str, Any]) -> Rules:
    changes = {}
    for key, value in fields.items():
        word = str(value).upper()
        if key == "hasButton" and word == "FALSE":
            continue
        if key not in _JSON_FIELDS or word not in _JSON_FIELDS[key][1]:
            raise GoError(f"unsupported rule {key!r}: {value!r}")
        name, choices = _JSON_FIELDS[key]
        changes[name] = choices[word]
    rules = replace(RULE_SETS["tromp-taylor"], **changes)
    # Territory cannot be counted without agreeing on the dead stones.
    return replace(rules, dead_stones_may_stay=True) if rules.scoring == Scoring.TERRITORY else rules
