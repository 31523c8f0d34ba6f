"""A request for analysis. All is checked here but the legality of its stones and moves, which needs the board."""

import functools
import json
import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from goengine.board.points import MAX_SIZE, MIN_SIZE, Colour
from goengine.board.rules import MAX_KOMI, Rules, parse_rules
from goengine.errors import GoError
from goengine.protocols.analysis import fields
from goengine.protocols.analysis.fields import Reader, flag, integer, list_of, number, optional, required
from goengine.protocols.analysis.messages import BadField, Message, warning
from goengine.protocols.analysis.settings import KEYS, QuerySettings

MAX_MOVES = 10_000
MAX_RESTRICTIONS = 1000
DEFAULT_VISITS = 500

_LEAST_INTERVAL = 0.02  # Reports more frequent than this would crowd out the search.
_ENDLESS_VISITS = 1_000_000
_ENDLESS_SECONDS = 60
_PRIORITY = integer(-(2**62), 2**62)
# The search lacks these, so to turn one off needs no warning.
_ALWAYS_OFF = ("antiMirror", "ignorePreRootHistory", "rootSymmetryPruning")


class Stone(NamedTuple):
    colour: Colour
    vertex: str


class Restriction(NamedTuple):
    colour: Colour
    vertices: frozenset[str]
    depth: int


@dataclass(frozen=True, eq=False)
class Query:
    id: str
    width: int
    height: int
    rules: Rules
    komi: float
    stones: dict[str, Colour]
    first_player: Colour | None
    moves: list[Stone]
    priorities: dict[int, int]  # by the turns to analyse
    settings: QuerySettings  # with at least one limit
    avoided: list[Restriction]
    allowed: list[Restriction]
    first_report: float  # seconds, or infinity for never
    report_interval: float
    ownership: bool
    ownership_stdev: bool
    moves_ownership: bool
    moves_ownership_stdev: bool
    no_result: bool
    policy: bool
    pv_visits: bool

    @property
    def needs_details(self) -> bool:
        return self.ownership_stdev or self.moves_ownership or self.moves_ownership_stdev or self.no_result

    @property
    def is_endless(self) -> bool:
        """Return whether the limits are so distant that the client means to end the search itself."""
        visits = self.settings.visits
        seconds = self.settings.seconds
        return (visits is None or visits >= _ENDLESS_VISITS) and (seconds is None or seconds > _ENDLESS_SECONDS)


def parse_query(message: Message, defaults: QuerySettings, default_rules: Rules) -> Query:
    """Raise BadField for the first value that is missing or wrong. Unknown fields are ignored."""
    width, height = (required(message, name, integer(MIN_SIZE, MAX_SIZE)) for name in ("boardXSize", "boardYSize"))
    vertex = fields.vertex_on(width, height)
    read_stones = list_of(functools.partial(_read_stone, vertex), MAX_MOVES)
    read_restrictions = list_of(functools.partial(_read_restriction, vertex), MAX_RESTRICTIONS)
    moves = required(message, "moves", read_stones)
    stones = {stone.vertex: stone.colour for stone in optional(message, "initialStones", read_stones, [])}
    if "pass" in stones:
        raise BadField("initialStones", "initialStones: a pass is not a stone")
    rules = optional(message, "rules", _read_rules, default_rules)
    bonus = optional(message, "whiteHandicapBonus", _read_bonus, rules.handicap_bonus)
    interval = max(optional(message, "reportDuringSearchEvery", number(0, 1e6), math.inf), _LEAST_INTERVAL)
    return Query(
        id=required(message, "id", fields.text),
        width=width,
        height=height,
        rules=replace(rules, handicap_bonus=bonus, lenient=False),
        komi=optional(message, "komi", number(-MAX_KOMI, MAX_KOMI), rules.usual_komi),
        stones=stones,
        first_player=optional(message, "initialPlayer", fields.colour, None),
        moves=moves,
        priorities=_priorities(message, len(moves)),
        settings=_settings(message, defaults),
        avoided=optional(message, "avoidMoves", read_restrictions, []),
        allowed=optional(message, "allowMoves", read_restrictions, []),
        first_report=optional(message, "firstReportDuringSearchAfter", number(0, 1e6), interval),
        report_interval=interval,
        ownership=optional(message, "includeOwnership", flag, False),
        moves_ownership=optional(message, "includeMovesOwnership", flag, False),
        ownership_stdev=optional(message, "includeOwnershipStdev", flag, False),
        moves_ownership_stdev=optional(message, "includeMovesOwnershipStdev", flag, False),
        no_result=optional(message, "includeNoResultValue", flag, False),
        policy=optional(message, "includePolicy", flag, False),
        pv_visits=optional(message, "includePVVisits", flag, False),
    )


def warnings(message: Message) -> list[Message]:
    """Return a warning for each thing that a valid query asks for and will not get."""
    overrides = message.get("overrideSettings") or {}
    wanted = [
        ("overrideSettings", name)
        for name, value in overrides.items()
        if name not in KEYS and (value or name not in _ALWAYS_OFF)
    ]
    if message.get("rootPolicyTemperature") not in (None, 1):
        wanted.append(("rootPolicyTemperature", "rootPolicyTemperature"))
    return [warning(message["id"], field, f"goengine ignores {name}") for field, name in wanted]


def _read_stone(vertex: Reader[str], value: Any) -> Stone:
    if not isinstance(value, list) or len(value) != 2:
        raise GoError('expected pairs such as ["B","D4"]')
    return _stone(fields.colour(value[0]), vertex(value[1]))


@functools.cache
def _stone(colour: Colour, vertex: str) -> Stone:
    """KaTrain queues every position of a game with all its moves, so equal stones share one object."""
    return Stone(colour, vertex)


def _read_restriction(vertex: Reader[str], value: Any) -> Restriction:
    entry = fields.table(value)
    return Restriction(
        required(entry, "player", fields.colour),
        frozenset(required(entry, "moves", list_of(vertex, MAX_MOVES))),
        required(entry, "untilDepth", integer(1, 10**9)),
    )


def _read_rules(value: Any) -> Rules:
    return parse_rules(json.dumps(value) if isinstance(value, dict) else fields.text(value))


def _read_bonus(value: Any) -> str:
    if str(value) not in ("0", "N", "N-1"):
        raise GoError('expected "0", "N" or "N-1"')
    return str(value)


def _priorities(message: Message, last_turn: int) -> dict[int, int]:
    turns = optional(message, "analyzeTurns", list_of(integer(0, last_turn), MAX_MOVES + 1), [last_turn])
    if not turns:
        raise BadField("analyzeTurns", "analyzeTurns: expected at least one turn")
    alike = [optional(message, "priority", _PRIORITY, 0)] * len(turns)
    priorities = optional(message, "priorities", list_of(_PRIORITY, MAX_MOVES + 1), alike)
    if len(priorities) != len(turns):
        raise BadField("priorities", "priorities: expected one for each of analyzeTurns")
    return dict(sorted(zip(turns, priorities, strict=True)))


def _settings(message: Message, defaults: QuerySettings) -> QuerySettings:
    settings = optional(message, "overrideSettings", lambda value: defaults.changed(fields.table(value)), defaults)
    settings = settings.changed({name: message.get(name) for name in ("maxVisits", "analysisPVLen")})
    if (caution := optional(message, "rootFpuReductionMax", number(0, 10), None)) is not None:
        settings = settings.changed({"rootFpuReductionMax": caution})
    has_limit = settings.visits is not None or settings.seconds is not None
    return settings if has_limit else replace(settings, visits=DEFAULT_VISITS)
