"""The named input planes. A network file lists the ones that it wants.

A *feature* is a byte of flags for every point, and a plane is a feature with a mask: it is 1 where they share a bit.
Counts are one-hot, with the top bit for 8 or more. "Own" is the player to move. These names are stored in networks,
so a name never changes its meaning.
"""

from typing import NamedTuple

from goengine.features.ladders import CAPTURE_MOVE, ESCAPE_MOVE, LADDERED

(
    STONES,
    OWN_HISTORY,
    ENEMY_HISTORY,
    LAST_MOVES,
    LIBERTIES,
    LEGALITY,
    CAPTURE_SIZE,
    SELF_ATARI_SIZE,
    LIBERTIES_AFTER,
    ENEMY_CAPTURE_SIZE,
    ENEMY_SELF_ATARI_SIZE,
    ENEMY_LIBERTIES_AFTER,
    LADDERS,
    PAST_LADDERS,
    NAKADE,
    LIFE,
) = range(FEATURE_COUNT := 16)

OWN = 1  # of STONES, NAKADE and LIFE
ENEMY = 2
VACANT = 4  # of STONES alone
AREA_SHIFT = 2
RULED_AREA_SHIFT = 4  # LIFE has three such pairs: pass-alive, area, and area as the rules count it
LEGAL_MOVE = 1
BANNED_BY_KO = 2
SENSIBLE_MOVE = 4


class Plane(NamedTuple):
    feature: int
    mask: int


def _counts(name: str, feature: int) -> dict[str, Plane]:
    exact = {f"{name}_{count}": Plane(feature, 1 << count - 1) for count in range(1, 8)}
    return exact | {f"{name}_{count}_or_more": Plane(feature, 256 - (1 << count - 1)) for count in range(1, 9)}


def _sides(name: str, feature: int, shift: int = 0) -> dict[str, Plane]:
    return {f"own_{name}": Plane(feature, OWN << shift), f"enemy_{name}": Plane(feature, ENEMY << shift)}


PLANES: dict[str, Plane] = {
    "zero": Plane(STONES, 0),
    "on_board": Plane(STONES, OWN | ENEMY | VACANT),
    "empty": Plane(STONES, VACANT),
    **_sides("stones", STONES),
    **{f"own_stones_{age}_ago": Plane(OWN_HISTORY, 1 << age - 1) for age in range(1, 9)},
    **{f"enemy_stones_{age}_ago": Plane(ENEMY_HISTORY, 1 << age - 1) for age in range(1, 9)},
    **{f"move_{age}_ago": Plane(LAST_MOVES, 1 << age - 1) for age in range(1, 9)},
    **_counts("liberties", LIBERTIES),
    "legal": Plane(LEGALITY, LEGAL_MOVE),
    "ko": Plane(LEGALITY, BANNED_BY_KO),
    "sensible": Plane(LEGALITY, SENSIBLE_MOVE),
    **_counts("capture_size", CAPTURE_SIZE),
    **_counts("self_atari_size", SELF_ATARI_SIZE),
    **_counts("liberties_after", LIBERTIES_AFTER),
    **_counts("enemy_capture_size", ENEMY_CAPTURE_SIZE),
    **_counts("enemy_self_atari_size", ENEMY_SELF_ATARI_SIZE),
    **_counts("enemy_liberties_after", ENEMY_LIBERTIES_AFTER),
    "laddered": Plane(LADDERS, LADDERED),
    "ladder_capture": Plane(LADDERS, CAPTURE_MOVE),
    "ladder_escape": Plane(LADDERS, ESCAPE_MOVE),
    "laddered_1_ago": Plane(PAST_LADDERS, 1),
    "laddered_2_ago": Plane(PAST_LADDERS, 2),
    **_sides("nakade", NAKADE),
    **_sides("pass_alive", LIFE),
    **_sides("area", LIFE, AREA_SHIFT),
    **_sides("ruled_area", LIFE, RULED_AREA_SHIFT),
    **_sides("ruled_area_with_suicide", LIFE, RULED_AREA_SHIFT),  # Asking for these changes all of LIFE.
}

# KataGo's version 7. The zeros belong to the encore of its territory rules, which no client plays.
KATAGO_PLANES = (
    *("on_board", "own_stones", "enemy_stones", "liberties_1", "liberties_2", "liberties_3", "ko", "zero", "zero"),
    *(f"move_{age}_ago" for age in range(1, 6)),
    *("laddered", "laddered_1_ago", "laddered_2_ago", "ladder_capture"),
    *("own_ruled_area", "enemy_ruled_area", "zero", "zero"),
)
