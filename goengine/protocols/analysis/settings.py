"""The keys of KataGo's configuration that mean something here. A file, an option or a query may give them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.protocols.analysis.fields import integer, number, optional, or_in_words, text
from goengine.protocols.analysis.messages import Message
from goengine.protocols.katago import SEARCH_SETTINGS, search_settings

KEYS = ("maxVisits", "maxTime", "reportAnalysisWinratesAs", "analysisPVLen", "humanSLProfile", *SEARCH_SETTINGS)

_VIEWS = {"B": Colour.BLACK, "BLACK": Colour.BLACK, "W": Colour.WHITE, "WHITE": Colour.WHITE, "SIDETOMOVE": None}


@dataclass(frozen=True)
class QuerySettings:
    visits: int | None = None
    seconds: float | None = None
    view: Colour | None = None  # whose values are reported; None for the player to move
    pv_length: int = 15  # not counting the first move
    search: Mapping[str, float] = field(default_factory=dict)  # changes to the engine's settings
    profile: str | None = None  # whose play the human-style network predicts

    def changed(self, keys: Message) -> "QuerySettings":
        """Return a copy with the values of those keys that are among KEYS."""
        return QuerySettings(
            optional(keys, "maxVisits", or_in_words(integer(1, 2**62)), self.visits),
            optional(keys, "maxTime", or_in_words(number(0, 1e20)), self.seconds),
            optional(keys, "reportAnalysisWinratesAs", _view, self.view),
            optional(keys, "analysisPVLen", or_in_words(integer(1, 1000)), self.pv_length),
            {**self.search, **search_settings(keys)},
            optional(keys, "humanSLProfile", _profile, self.profile),
        )


def _profile(value: Any) -> str | None:
    from goengine.features.profiles import parse_profile  # It imports numpy, which the handshake must not wait for.

    if name := text(value):
        parse_profile(name)
    return name or None


def _view(value: Any) -> Colour | None:
    if (word := text(value).upper()) not in _VIEWS:
        raise GoError("expected BLACK, WHITE or SIDETOMOVE")
    return _VIEWS[word]
