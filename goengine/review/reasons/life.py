"""Reasons about stones that live in one line and die in the other, or that the move is wasted on."""

from collections.abc import Callable

from goengine.board.points import Colour
from goengine.features.inspect import liberty_counts, read_ladder, vital_points
from goengine.review.moves import Kind, Reason
from goengine.review.places import clusters, gap, touch
from goengine.review.reasons.comparison import Comparison, SearchedLine, name, points, stones_name
from goengine.review.reasons.tactics import LEAST_LADDER, SETTLED
from goengine.solver.claims import is_refuted

SAFETY_SWING = 0.5  # in ownership, which is a quarter in the chance to live
SAFE = 0.6  # ownership above which stones are in no danger
SURELY_DEAD = -0.7
LEAST_GROUP = 3  # stones
RACE_LIBERTIES = 5  # the most that a chain in a capturing race has
GROUP_REACH = 2  # lines between stones that share a fate and are named as one group


def capturing_race(lines: Comparison) -> Reason | None:
    """Each of two touching groups, both short of liberties, dies in the line in which the other lives."""
    liberties = liberty_counts(lines.game)
    for ours in _decided(lines, lines.us):
        for theirs in _decided(lines, lines.them):
            is_tight = max(liberties[stone] for stone in ours + theirs) <= RACE_LIBERTIES
            is_race = min(len(ours), len(theirs)) >= LEAST_GROUP and is_tight and touch(ours, theirs)
            if is_race and lines.explains(ours + theirs) and _stands(lines, ours) and _stands(lines, theirs):
                sides = f"{stones_name(lines.us, ours)} and {stones_name(lines.them, theirs)}"
                text = f"loses the capturing race between {sides}, which {lines.move.best} wins"
                return Reason(Kind.RACE, text, tuple(ours), tuple(theirs))
    return None


def group_life(lines: Comparison) -> Reason | None:
    """A group of the mover's dies, or one of the opponent's lives, only after the move that was played."""
    return _life(lines, LEAST_GROUP)


def capture(lines: Comparison) -> Reason | None:
    """The reply captures stones that live after the better move."""
    taken = [stone for step in lines.played.steps[1:2] for stone in step.taken if stone != lines.move.vertex]
    if not taken or not _is_decided(*(line.hold(lines.us, taken) for line in lines.lines_for(lines.us))):
        return None
    if not lines.explains(taken):
        return None
    stones = f"{stones_name(lines.us, taken)} at {lines.played.reply}"
    text = f"{_unanswered(lines, taken)}lets {name(lines.them)} capture {stones}; {_remedy(lines, taken, 'saves')}"
    return Reason(Kind.DIES, text, tuple(taken))


def stone_life(lines: Comparison) -> Reason | None:
    """A stone or two, which matter for what depends on them, die or live only after the move that was played."""
    return _life(lines, 1)


def _life(lines: Comparison, least: int) -> Reason | None:
    groups = [group for colour in Colour for group in _decided(lines, colour) if len(group) >= least]
    groups.sort(key=len, reverse=True)
    group = next((group for group in groups if lines.explains(group) and _stands(lines, group)), None)
    if not group:
        return None
    stake = f". That decides about {points(lines.stake(group))} there" * (len(group) < LEAST_GROUP)
    if lines.game.stone_at(group[0]) == lines.us:
        text = f"{_unanswered(lines, group)}lets {stones_name(lines.us, group)} die; {_remedy(lines, group, 'saves')}"
        return Reason(Kind.DIES, text + stake, tuple(group))
    text = f"lets {stones_name(lines.them, group)} live; {_remedy(lines, group, 'kills')}"
    return Reason(Kind.LIVES, text + " in a ladder" * _is_ladder(lines, group) + stake, tuple(group))


def _stands(lines: Comparison, group: list[str]) -> bool:
    """Return False if the solver proves a group dead in its owner's line, or alive in the other."""
    owner = lines.us if lines.game.stone_at(group[0]) == lines.us else lines.them
    pair = lines.lines_for(owner)
    owners = [{vertex: lines.us.sign * hold for vertex, hold in line.ownership.items()} for line in pair]
    return not any(
        is_refuted(line.steps[0].game, lines.them, group, owners, lives=lives)
        for line, lives in zip(pair, (True, False), strict=True)
    )


def _remedy(lines: Comparison, group: list[str], verb: str) -> str:
    """Say what the better move does. One far away, such as a ko threat, only starts the line that does it."""
    best = lines.move.best
    if gap(best, group) > lines.near:
        best = f"the line that starts at {best}"
    elif best in vital_points(lines.game):
        best = f"{best}, the vital point,"
    return f"{best} {verb} {'them' if len(group) > 1 else 'it'}"


def change_of_safety(lines: Comparison) -> Reason | None:
    """A group's fate is open in one line, and its chance to live differs by a quarter or more."""

    def is_shaken(safer: float, weaker: float) -> bool:
        return safer - weaker >= SAFETY_SWING and weaker < SAFE

    groups = [group for colour in Colour for group in _groups(lines, colour, lines.lines_for(colour), is_shaken)]
    groups = [group for group in groups if len(group) >= LEAST_GROUP and lines.explains(group)]
    groups.sort(key=lambda group: len(group) * lines.swing(group), reverse=True)
    group = next((group for group in groups if _stands(lines, group)), None)
    if not group:
        return None
    owner = lines.us if lines.game.stone_at(group[0]) == lines.us else lines.them
    played, better = (line.hold(owner, group) for line in (lines.played, lines.better))
    chances = f"their chance to live is about {_chance(played)}, and {_chance(better)} after {lines.move.best}"
    if owner == lines.us:
        text = f"{_unanswered(lines, group)}puts {stones_name(owner, group)} in danger: {chances}"
        return Reason(Kind.DANGER, text, tuple(group))
    return Reason(Kind.ATTACK, f"misses the attack on {stones_name(owner, group)}: {chances}", tuple(group))


def _chance(hold: float) -> str:
    """Write a hold on stones as their chance to live, to the nearest tenth and never as certain."""
    return f"{max(5, min(95, round((1 + hold) * 5) * 10))}%"


def small_stones(lines: Comparison) -> Reason | None:
    """The move saves or captures stones beside it, which the better line does without."""
    move = lines.move
    for owner in (lines.us, lines.them):
        for group in _groups(lines, owner, lines.lines_for(owner.opponent), _is_decided):
            if gap(move.vertex, group) > GROUP_REACH:
                continue
            stones = stones_name(owner, group)
            them = "them" if len(group) > 1 else "it"
            if owner == lines.us:
                text = f"saves {stones}, but it is better to give {them} up and play {move.best}"
                return Reason(Kind.SMALL_RESCUE, text, tuple(group))
            text = f"captures {stones}, but it is better to let {them} go and play {move.best}"
            return Reason(Kind.SMALL_CAPTURE, text, tuple(group))
    return None


def dead_stones(lines: Comparison) -> Reason | None:
    """The move adds to stones, or takes liberties from stones, that are dead in both lines."""
    move = lines.move
    if not lines.is_far(move.vertex, move.best):
        return None
    for owner in (lines.us, lines.them):
        dead = [
            stone
            for chain in lines.chains(owner)
            if touch([move.vertex], chain)
            and max(line.hold(owner, chain) for line in (lines.played, lines.better)) <= SURELY_DEAD
            for stone in chain
        ]
        is_one = len(dead) == 1
        if dead and owner == lines.them:
            text = f"spends a move on {stones_name(owner, dead)}, which {'is' if is_one else 'are'} dead already"
            return Reason(Kind.DEAD_STONES, text, tuple(dead))
        if dead and lines.played.hold(owner, [move.vertex]) <= SURELY_DEAD:
            text = f"adds to {stones_name(owner, dead)}, which die{'s' * is_one} all the same"
            return Reason(Kind.DEAD_STONES, text, tuple(dead))
    return None


def _is_decided(safer: float, weaker: float) -> bool:
    return safer >= SETTLED and weaker <= -SETTLED


def _decided(lines: Comparison, owner: Colour) -> list[list[str]]:
    """Return a player's groups that live in the line that this player would choose, and die in the other."""
    return _groups(lines, owner, lines.lines_for(owner), _is_decided)


def _groups(
    lines: Comparison, owner: Colour, pair: tuple[SearchedLine, SearchedLine], differs: Callable[[float, float], bool]
) -> list[list[str]]:
    """Return a player's groups whose holds in a pair of lines differ in some way, the largest first."""
    chains = [chain for chain in lines.chains(owner) if differs(*(line.hold(owner, chain) for line in pair))]
    return sorted(clusters((stone for chain in chains for stone in chain), GROUP_REACH), key=len, reverse=True)


def _unanswered(lines: Comparison, group: list[str]) -> str:
    """Return the start of a reason, if the opponent has just played against a group and the mover went elsewhere."""
    move = lines.move
    is_against = gap(lines.last, group) <= GROUP_REACH and lines.is_near(lines.last, move.best)
    is_elsewhere = lines.is_far(move.vertex, lines.last) and gap(move.vertex, group) > lines.near
    return f"does not answer {name(lines.them)}'s {lines.last}, and " * (is_against and is_elsewhere)


def _is_ladder(lines: Comparison, group: list[str]) -> bool:
    game = lines.better.steps[0].game
    liberties = liberty_counts(game)
    if any(liberties.get(stone) != 1 for stone in group):
        return False
    captured, line = read_ladder(game, group[0])
    return captured and len(line) >= LEAST_LADDER
