"""The keys of KataGo's configuration that mean something here. A file, an option or a query may give them."""

import codecs
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.protocols.analysis.fields import Reader, integer, number, optional, text
from goengine.protocols.analysis.messages import Message

MAX_CONFIG_BYTES = 1 << 20

_VIEWS = {"B": Colour.BLACK, "BLACK": Colour.BLACK, "W": Colour.WHITE, "WHITE": Colour.WHITE, "SIDETOMOVE": None}


@dataclass(frozen=True)
class QuerySettings:
    visits: int | None = None
    seconds: float | None = None
    view: Colour | None = None  # whose values are reported; None for the player to move
    pv_length: int = 15  # not counting the first move

    def changed(self, keys: Message) -> "QuerySettings":
        """Return a copy with the values of KataGo's keys. Other keys are ignored."""
        return QuerySettings(
            optional(keys, "maxVisits", _or_in_words(integer(1, 2**62)), self.visits),
            optional(keys, "maxTime", _or_in_words(number(0, 1e20)), self.seconds),
            optional(keys, "reportAnalysisWinratesAs", _view, self.view),
            optional(keys, "analysisPVLen", _or_in_words(integer(1, 1000)), self.pv_length),
        )


def _or_in_words(read: Reader[Any]) -> Reader[Any]:
    def read_either(value: Any) -> Any:
        if isinstance(value, str):
            with suppress(ValueError):
                value = float(value)
        return read(value)

    return read_either


def _view(value: Any) -> Colour | None:
    if (word := text(value).upper()) not in _VIEWS:
        raise GoError("expected BLACK, WHITE or SIDETOMOVE")
    return _VIEWS[word]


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
