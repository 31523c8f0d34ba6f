"""Rule sets, by name or in KataGo's two forms: a JSON object, and one word."""

import json
import re
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from goengine.errors import GoError

DEFAULT_KOMI = 7.5
MAX_KOMI = 1000
BUTTON_POINTS = 0.5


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
    button: bool = False  # The first player to pass gains half a point.
    komi: float | None = field(default=None, compare=False)  # KataGo's forms may give one.

    @property
    def usual_komi(self) -> float:
        """What an even game is taken to have, where nothing says."""
        if self.komi is not None:
            return self.komi
        if self.scoring == Scoring.TERRITORY:
            return 6.5
        return DEFAULT_KOMI - BUTTON_POINTS * self.button

    def bonus(self, handicap: int) -> int:
        """Return the points that White gets for Black's handicap stones."""
        return {"0": 0, "N": handicap, "N-1": max(handicap - 1, 0)}[self.handicap_bonus]

    def to_json(self) -> dict[str, Any]:
        return {
            "friendlyPassOk": self.dead_stones_may_stay,
            "hasButton": self.button,
            "ko": self.ko.name,
            "scoring": self.scoring.name,
            "suicide": self.suicide,
            "tax": self.tax.name,
            "whiteHandicapBonus": self.handicap_bonus,
        }

    def to_word(self) -> str:
        """Return the rules as one word, such as "koSIMPLEscoreAREAtaxNONEsui0button0whbNfpok1"."""
        return (
            f"ko{self.ko.name}score{self.scoring.name}tax{self.tax.name}sui{self.suicide:d}"
            f"button{self.button:d}whb{self.handicap_bonus}fpok{self.dead_stones_may_stay:d}"
        )


_JAPANESE = Rules(Ko.SIMPLE, Scoring.TERRITORY, Tax.SEKI)
_AGA = Rules(Ko.SITUATIONAL, handicap_bonus="N-1")
_NEW_ZEALAND = Rules(Ko.SITUATIONAL, suicide=True)
_ING = Rules(suicide=True)
_STONE_SCORING = Rules(Ko.SIMPLE, tax=Tax.ALL)
RULE_SETS = {
    "chinese": Rules(Ko.SIMPLE, handicap_bonus="N"),
    "chinese-kgs": Rules(handicap_bonus="N"),
    "chinese-ogs": Rules(handicap_bonus="N"),
    "japanese": _JAPANESE,
    "korean": _JAPANESE,
    "aga": _AGA,
    "bga": _AGA,
    "french": _AGA,
    "aga-button": replace(_AGA, button=True),
    "new-zealand": _NEW_ZEALAND,
    "nz": _NEW_ZEALAND,
    "goe": _ING,
    "ing": _ING,
    "tromp-taylor": Rules(suicide=True, dead_stones_may_stay=False),
    "cgos": Rules(dead_stones_may_stay=False),
    "stone-scoring": _STONE_SCORING,
    "ancient-area": _STONE_SCORING,
    "ancient-territory": replace(_JAPANESE, tax=Tax.ALL),
}
# Most clients never say which rules they play by.
DEFAULT_RULES = replace(RULE_SETS["chinese-kgs"], lenient=True)

_BOOLEANS = {"TRUE": True, "FALSE": False, "1": True, "0": False}
# By its key in the JSON form: a field of Rules, and the field's values by their spelling in capitals.
_JSON_FIELDS: dict[str, tuple[str, dict[str, Any]]] = {
    "ko": ("ko", dict(Ko.__members__)),
    "score": ("scoring", dict(Scoring.__members__)),
    "scoring": ("scoring", dict(Scoring.__members__)),
    "tax": ("tax", dict(Tax.__members__)),
    "suicide": ("suicide", _BOOLEANS),
    "hasButton": ("button", _BOOLEANS),
    "whiteHandicapBonus": ("handicap_bonus", {name: name for name in ("0", "N", "N-1")}),
    "friendlyPassOk": ("dead_stones_may_stay", _BOOLEANS),
}
_SHORT_KEYS = {"sui": "suicide", "button": "hasButton", "whb": "whiteHandicapBonus", "fpok": "friendlyPassOk"}
_WORD_PART = re.compile(
    r"(komi|ko|scoring|score|tax|sui|button|whb|fpok)"
    r"(simple|positional|situational|spight|area|territory|none|seki|all|n-1|n|[-+]?[\d.]++)"
)


def parse_rules(text: str) -> Rules:
    """Return the rules that a name, a JSON object or KataGo's one word describes. Names ignore case and separators."""
    if text.lstrip().startswith("{"):
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise GoError("the rules are not valid JSON") from error
        return _from_fields(fields)
    word = "".join(text.lower().split())
    for name, rules in RULE_SETS.items():
        if name.replace("-", "") == re.sub("[_-]", "", word):
            return rules
    if not word or _WORD_PART.sub("", word):
        raise GoError(f"unknown rules {text!r}; choose from {', '.join(RULE_SETS)}")
    return _from_fields({_SHORT_KEYS.get(key, key): value for key, value in _WORD_PART.findall(word)})


def _from_fields(fields: dict[str, Any]) -> Rules:
    """What the fields leave out is as in Tromp-Taylor rules."""
    changes: dict[str, Any] = {}
    for key, value in fields.items():
        word = str(value).upper()
        if key == "komi" and re.fullmatch(r"[-+]?\d+(\.\d*)?", word) and abs(float(word)) <= MAX_KOMI:
            changes["komi"] = float(word)
        elif key in _JSON_FIELDS and word in _JSON_FIELDS[key][1]:
            name, choices = _JSON_FIELDS[key]
            changes[name] = choices[word]
        else:
            raise GoError(f"unsupported rule {key!r}: {value!r}")
    if changes.get("scoring") == Scoring.TERRITORY:
        changes.setdefault("tax", Tax.SEKI)
        changes["dead_stones_may_stay"] = True  # Territory cannot be counted without agreeing on the dead stones.
    return replace(RULE_SETS["tromp-taylor"], **changes)
