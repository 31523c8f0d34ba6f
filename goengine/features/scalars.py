"""The named inputs that belong to the whole board: recent passes, komi and the rules."""

from collections.abc import Sequence

from goengine.board.points import PASS, WHITE
from goengine.board.position import RECENT, SUPERKO_MEMORY, Position, area_komi
from goengine.board.rules import Ko, Scoring, Tax
from goengine.jit.kernel import Array, inline, kernel

SCALARS = (
    "zero",
    *(f"pass_{age}_ago" for age in range(1, 6)),
    *("komi", "superko", "superko_kind", "suicide", "territory_scoring", "seki_tax", "group_tax"),
    *("pass_would_end", "komi_parity"),
)
KATAGO_SCALARS = (*SCALARS[1:13], "zero", "zero", "pass_would_end", "zero", "zero", "zero", "komi_parity")

_PASSES, _KOMI, _SUPERKO, _SUPERKO_KIND, _SUICIDE, _TERRITORY, _SEKI_TAX, _GROUP_TAX, _PASS_ENDS, _PARITY = (
    SCALARS.index(name) for name in ("pass_1_ago", *SCALARS[6:])
)
SCALAR_COUNT = len(SCALARS)

# Two of KataGo's inputs tell of an advantage in search. The position does not decide them, so they are named "zero".
ADVANTAGE_INPUT = 15


def reads_advantage(scalars: Sequence[str]) -> bool:
    """Return whether a network with these inputs can be told that one player searches more than the other."""
    return tuple(scalars[: len(KATAGO_SCALARS)]) == KATAGO_SCALARS


@inline
def visible_history(position: Position) -> int:
    """Return how many recent moves a network is shown: those in which the colours alternate, since two passes.

    Networks learn from games that are counted as they stand after two passes. Where dead stones are agreed instead, or
    play goes on after two passes, hiding the passes makes them judge the board rather than that literal count.
    """
    agreed = position.dead_stones_may_stay and position.scoring == Scoring.AREA.value
    if position.passes >= (1 if agreed else 2):
        return 0
    for age in range(min(position.turn, RECENT)):
        if (position.past_mover[(position.turn - 1 - age) % SUPERKO_MEMORY] == position.to_move) != (age % 2 == 1):
            return age
        later = position.turn - age
        if age and position.past_move[later % RECENT] == PASS == position.past_move[(later - 1) % RECENT]:
            return age
    return min(position.turn, RECENT)


@kernel
def fill_scalars(position: Position, values: Array) -> None:
    """Write every scalar, in the order of SCALARS and from the view of the player to move."""
    history = visible_history(position)
    area = position.board.width * position.board.height
    for age in range(5):
        values[_PASSES + age] = age < history and position.past_move[(position.turn - 1 - age) % RECENT] == PASS
    values[_PASS_ENDS] = values[_PASSES]
    komi = area_komi(position) if position.to_move == WHITE else -area_komi(position)
    komi = max(-area - 20.0, min(komi, area + 20.0))
    values[_KOMI] = komi / 20
    values[_SUPERKO] = position.ko_rule != Ko.SIMPLE.value
    values[_SUPERKO_KIND] = values[_SUPERKO] * (0.5 if position.ko_rule == Ko.POSITIONAL.value else -0.5)
    values[_SUICIDE] = position.suicide
    values[_TERRITORY] = position.scoring == Scoring.TERRITORY.value
    values[_SEKI_TAX] = position.tax != Tax.NONE.value
    values[_GROUP_TAX] = position.tax == Tax.ALL.value
    # Area scores move in steps of two, so komi matters only near a value that allows a draw: a wave rises there.
    phase = (komi - area + 0.5) % 2
    values[_PARITY] = 0.5 - abs(phase - 1) if position.scoring == Scoring.AREA.value else 0
