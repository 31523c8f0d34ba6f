"""Reasons about where to play: threats, sente, the size of a move, territory, key points and exchanges."""

from goengine.review.moves import Kind, Reason
from goengine.review.places import area_name, clusters, distance, gap, middle
from goengine.review.reasons.comparison import Comparison, name, points, stones_name

SMALL_SHARE = 0.6  # of the better move's worth, below which a move is small
LEAST_DIFFERENCE = 2.0  # points, between the worth of two moves
SAME_PLACE = 2  # lines between two moves that take the same point
TERRITORY = 0.4  # ownership from which an empty point is a player's territory
TERRITORY_SWING = 0.5
LEAST_TERRITORY = 3  # points of the board


def unanswered_threat(lines: Comparison) -> Reason | None:
    """The better move answers the opponent's last; the mover plays elsewhere, and the follow-up gains there."""
    move = lines.move
    follow_up = lines.played.reply
    is_ignored = lines.is_near(move.best, lines.last) and lines.is_far(move.vertex, lines.last)
    place = (lines.last, follow_up)
    if not (is_ignored and lines.is_near(*place) and lines.explains(place, lines.near)):
        return None
    them = name(lines.them)
    gain = points(lines.stake(place, lines.near))
    text = f"does not answer {them}'s {lines.last}: {them} follows up at {follow_up}, and gains about {gain} there"
    if move.vertex != "pass":
        text += f", more than {move.vertex} gains elsewhere"
    return Reason(Kind.THREAT, text, place)


def needless_answer(lines: Comparison) -> Reason | None:
    """The move answers the opponent's last, which the opponent does not follow up when the mover plays elsewhere."""
    move = lines.move
    is_answer = distance(move.vertex, lines.last) <= SAME_PLACE
    elsewhere = [move.best, *lines.better.moves_of(lines.them)[:2]]
    if not (is_answer and len(elsewhere) > 1 and all(lines.is_far(vertex, lines.last) for vertex in elsewhere)):
        return None
    text = f"answers {name(lines.them)}'s {lines.last}, which can wait: {move.best} comes first{_sizes(lines)}"
    return Reason(Kind.NEEDLESS_ANSWER, text, (lines.last,))


def lost_sente(lines: Comparison) -> Reason | None:
    """The opponent leaves the move and takes a point, which the mover gets once the better move has been answered."""
    move = lines.move
    taken = lines.played.reply
    is_left = lines.is_far(taken, move.vertex) and lines.is_far(taken, move.best)
    if not (is_left and lines.is_near(lines.better.reply, move.best)):
        return None
    first_there = next((step for step in lines.better.steps if distance(step.vertex, taken) <= SAME_PLACE), None)
    if not first_there or first_there.colour != lines.us:
        return None
    text = (
        f"gives up sente: {name(lines.them)} turns to {taken}. {move.best} is answered at {lines.better.reply},"
        f" and {name(lines.us)} gets to {first_there.vertex} first"
    )
    return Reason(Kind.SENTE, text, (taken,))


def small_move(lines: Comparison) -> Reason | None:
    """The better move is elsewhere, and gains much more over a pass."""
    move = lines.move
    sizes = _sizes(lines)
    if not sizes or distance(move.vertex, move.best) <= lines.near or move.best == "pass":
        return None
    start = "passes" if move.vertex == "pass" else "is small"
    return Reason(Kind.SMALL, f"{start} while {move.best} waits {area_name(lines.game, move.best)}{sizes}")


def territory(lines: Comparison) -> Reason | None:
    """Empty points are a player's in one line, and in the other the opponent plays there and takes them away."""
    found = []
    for owner in (lines.us, lines.them):
        kept, entered = lines.lines_for(owner)
        lost = [
            vertex
            for vertex in lines.game.vertices()
            if not lines.game.stone_at(vertex)
            and kept.hold(owner, [vertex]) >= TERRITORY
            and lines.swing([vertex]) >= TERRITORY_SWING
        ]
        for region in clusters(lost, 1):
            entry = next((vertex for vertex in entered.moves_of(owner.opponent) if gap(vertex, region) <= 1), None)
            if entry and len(region) >= LEAST_TERRITORY and lines.explains(region, 1):
                found.append((lines.stake(region, 1), owner, region, entry))
    if not found:
        return None
    stake, owner, region, entry = max(found)
    place = f"{name(owner)}'s area around {middle(region)}"
    if owner == lines.us:
        text = f"lets {name(lines.them)} into {place} with {entry}, which costs about {points(stake)} there"
        return Reason(Kind.ENTERED, text, tuple(region))
    text = f"misses the way into {place} with {entry}, which gains about {points(stake)} there"
    return Reason(Kind.NOT_ENTERED, text, tuple(region))


def key_point(lines: Comparison) -> Reason | None:
    """The opponent's reply is the very point of the better move, and the loss lies around it."""
    best = lines.move.best
    is_taken = lines.played.reply == best != "pass" and lines.is_reply_clear
    if not (is_taken and lines.explains([best], lines.near)):
        return None
    stake = points(lines.stake([best], lines.near))
    taken = lines.played.steps[1].taken
    effect = f"captures {stones_name(lines.us, taken)}" if taken else "both players want"
    text = f"leaves {name(lines.them)} the key point {best}, which {effect}: that costs about {stake} there"
    return Reason(Kind.KEY_POINT, text, (best,), tuple(taken))


def bad_exchange(lines: Comparison) -> Reason | None:
    """The move is answered and the mover then plays the better move after all, whose own line does without it."""
    move = lines.move
    answer = lines.played.reply
    is_answered = lines.is_near(answer, move.vertex) and lines.is_reply_clear
    comes_back = lines.played.vertices[2:3] == [move.best]
    if not (is_answered and comes_back) or move.vertex in lines.better.moves_of(lines.us):
        return None
    text = (
        f"is a bad exchange: {name(lines.them)} answers at {answer}, and {name(lines.us)} still has to play"
        f" {move.best}, which is better played at once"
    )
    return Reason(Kind.EXCHANGE, text, (answer,))


def _sizes(lines: Comparison) -> str:
    """Return the end of a reason that measures both moves against a pass, if the one that was played is much less."""
    played = lines.worth(lines.played)
    better = lines.worth(lines.better)
    if played is None or better is None or better < LEAST_DIFFERENCE:
        return ""
    if played > min(SMALL_SHARE * better, better - LEAST_DIFFERENCE):
        return ""
    own = f"only {played:.0f}" if played > 0.5 else "nothing"
    ending = "" if lines.move.vertex == "pass" else f", and {lines.move.vertex} {own}"
    return f". Against a pass, {lines.move.best} gains about {points(better)}{ending}"
