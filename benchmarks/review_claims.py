"""What each kind of reason claims, as a test of another network's lines.

A reason holds if that network, too, finds the better move at least a point better, and its lines show the fact about
the same stones or points. Where the review asks for a safe margin, the test asks only that the words be true.
"""

from goengine.review.moves import MISTAKE, Kind, ReviewedMove
from goengine.review.places import around, distance, gap
from goengine.review.reasons.comparison import Comparison


def holds(move: ReviewedMove, twin: ReviewedMove) -> bool:
    """`twin` is the move with the other network's lines."""
    lines = Comparison(twin)
    return lines.loss >= MISTAKE and _shows(move, lines) and ("Against a pass" not in move.reason or _is_small(lines))


def _shows(move: ReviewedMove, lines: Comparison) -> bool:
    assert move.cause
    kind, _, vertices, others = move.cause
    played = lines.played
    better = lines.better
    match kind:
        case Kind.DIES | Kind.LIVES | Kind.KO:
            return _changes_hands(lines, vertices)
        case Kind.RACE:
            return _changes_hands(lines, vertices) and _changes_hands(lines, others)
        case Kind.LADDER | Kind.SELF_ATARI:
            return played.hold(lines.us, vertices) < 0
        case Kind.SMALL_RESCUE | Kind.SMALL_CAPTURE:
            return played.hold(lines.us, vertices) > 0 > better.hold(lines.us, vertices)
        case Kind.DANGER | Kind.ATTACK:
            return lines.swing(vertices) >= 0.3  # 15 points in a hundred of the chance to live
        case Kind.DEAD_STONES:
            owner = lines.game.stone_at(vertices[0])
            return bool(owner and played.hold(owner, vertices) < 0 and better.hold(owner, vertices) < 0)
        case Kind.CUT | Kind.CONNECTS:
            owner = lines.us if kind == Kind.CUT else lines.them
            joined, parted = lines.lines_for(owner)
            other, cutting_point = others
            path = (min(vertices, key=lambda stone: distance(stone, cutting_point)), other)
            place = around(lines.game, [cutting_point], 2)
            return joined.links(owner, *path, place, 0) and not parted.links(owner, *path, place, 0)
        case Kind.THREAT:
            is_followed_up = any(lines.is_near(vertex, vertices[0]) for vertex in played.moves_of(lines.them)[:2])
            return (
                is_followed_up and lines.stake(vertices, lines.near) >= Comparison(move).stake(vertices, lines.near) / 2
            )
        case Kind.KEY_POINT:
            is_taken = move.best in played.moves_of(lines.them)[:2]
            return is_taken and lines.stake(vertices, lines.near) >= Comparison(move).stake(vertices, lines.near) / 2
        case Kind.EXCHANGE:
            return lines.is_near(played.reply, move.vertex) and move.best in played.moves_of(lines.us)[1:3]
        case Kind.NEEDLESS_ANSWER:
            return not lines.is_near(better.reply, vertices[0])
        case Kind.SENTE:
            return lines.is_near(better.reply, move.best) and not lines.is_near(played.reply, move.vertex)
        case Kind.ENTERED | Kind.NOT_ENTERED:
            owner = lines.us if kind == Kind.ENTERED else lines.them
            kept, entered = lines.lines_for(owner)
            is_entered = any(gap(vertex, vertices) <= 2 for vertex in entered.moves_of(owner.opponent))
            is_as_large = lines.stake(vertices, 1) >= Comparison(move).stake(vertices, 1) / 2
            return is_entered and is_as_large and kept.hold(owner, vertices) > 0
    return kind == Kind.SMALL


def _changes_hands(lines: Comparison, vertices: tuple[str, ...]) -> bool:
    return lines.better.hold(lines.us, vertices) > 0 > lines.played.hold(lines.us, vertices)


def _is_small(lines: Comparison) -> bool:
    """Return whether the move gains at most three quarters of what the better one gains over a pass."""
    played = lines.worth(lines.played)
    better = lines.worth(lines.better)
    return played is not None and better is not None and played <= 0.75 * better
