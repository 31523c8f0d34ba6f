"""What both protocols take from KataGo: its configuration files, its names for settings, and its list of models."""

import codecs
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goengine.errors import GoError
from goengine.search.settings import RANGES

if TYPE_CHECKING:
    from goengine.engine.engine import Engine

MAX_CONFIG_BYTES = 1 << 20

ADVANTAGE_COLOUR = "playoutDoublingAdvantagePla"
SEARCH_SETTINGS = {  # ours, by KataGo's name
    "cpuctExploration": "puct",
    "rootFpuReductionMax": "root_first_play",
    "wideRootNoise": "wide_root_noise",
    "analysisWideRootNoise": "wide_root_noise",
    "playoutDoublingAdvantage": "advantage",
    ADVANTAGE_COLOUR: "advantage_colour",
}
_COLOURS = {"E": 0, "B": 1, "BLACK": 1, "W": 2, "WHITE": 2}


def search_settings(keys: Mapping[str, Any]) -> dict[str, float]:
    """Return our settings for those of KataGo's keys that have one. Raise GoError for a bad value."""
    return {
        SEARCH_SETTINGS[key]: _setting(key, value)
        for key, value in keys.items()
        if key in SEARCH_SETTINGS and value is not None
    }


def _setting(key: str, value: Any) -> float:
    if key == ADVANTAGE_COLOUR:
        if str(value).upper() not in _COLOURS:
            raise GoError(f"{key}: expected BLACK or WHITE, or E for the player to move")
        return _COLOURS[str(value).upper()]
    least, most = RANGES[SEARCH_SETTINGS[key]]
    with suppress(ValueError):
        if least <= (number := float(str(value))) <= most:
            return number
    raise GoError(f"{key}: expected a number from {least} to {most}")


def models(engine: "Engine") -> list[dict[str, Any]]:
    """Describe the networks in use, as `query_models` and `kata-get-models` do."""
    name = engine.network_name
    facts = {"maxBatchSize": 1, "usesHumanSLProfile": engine.is_human_style, "version": None, "usingFP16": "false"}
    return [{"name": name, "internalName": name, **facts}] if name else []


def read_katago_config(path: Path) -> dict[str, str] | None:
    """Return the KEY = VALUE lines of a file, or None if it is too large or is not text."""
    with path.open("rb") as file:
        content = file.read(MAX_CONFIG_BYTES + 1)
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    lines = content.decode(encoding, "replace")
    if len(content) > MAX_CONFIG_BYTES or "\0" in lines:
        return None
    return _assignments([line.partition("#")[0] for line in lines.splitlines()])


def parse_overrides(overrides: str) -> dict[str, str]:
    """Read "KEY=VALUE,KEY=VALUE". A piece without "=" is skipped: KaTrain passes a path, which may hold a comma."""
    return _assignments(overrides.split(","))


def _assignments(pieces: list[str]) -> dict[str, str]:
    parts = (piece.partition("=") for piece in pieces)
    return {key.strip(): word for key, _, value in parts if (word := value.strip().strip('"'))}
