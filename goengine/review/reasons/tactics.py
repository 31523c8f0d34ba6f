"""Reasons that are read on the board, where the searches agree with the reading: ladders, ataris, kos and cuts."""

from itertools import combinations

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.features.inspect import liberties_of, liberty_counts, read_ladder
from goengine.review.lines import LineStep
from goengine.review.moves import Kind, Reason
from goengine.review.places import around, distance, gap
from goengine.review.reasons.comparison import Comparison, name, stones_name

SETTLED = 0.4  # ownership, which runs from -1 to 1, beyond which stones count as alive, or as dead
LEAST_LADDER = 5  # moves; a shorter chase is no ladder to a human eye
LINKED = 0.2  # the hold on the weakest point of a path between two chains
SEPARATED = -0.2
CUT_SWING = 0.25  # in the ownership of the stones that are cut off
CUT_DEPTH = 4  # moves of a line within which the cut must come


def lost_ladder(lines: Comparison) -> Reason | None:
    """The move extends from atari, and the ladder reader captures the chain."""
    move = lines.move
    chain = _chain_at(move.after.game, move.vertex)
    liberties = liberty_counts(lines.game)
    runners = [stone for stone in chain if liberties.get(stone) == 1]
    if not runners or len(liberties_of(move.after.game, move.vertex)) != 2:
        return None
    captured, line = read_ladder(move.after.game, move.vertex)
    if captured and len(line) + 1 >= LEAST_LADDER and lines.played.hold(lines.us, chain) < 0:
        return Reason(Kind.LADDER, f"runs a ladder that fails, with {stones_name(lines.us, runners)}", tuple(runners))
    return None


def broken_ladder(lines: Comparison) -> Reason | None:
    """The move gives atari, and the chain escapes at the end of a ladder."""
    after = lines.move.after.game
    liberties_before = liberty_counts(lines.game)
    liberties_after = liberty_counts(after)
    for chain in lines.chains(lines.them):
        if (liberties_before[chain[0]], liberties_after.get(chain[0])) == (2, 1):
            captured, line = read_ladder(after, chain[0])
            runs = lines.played.reply in liberties_of(after, chain[0]) and lines.played.hold(lines.them, chain) > 0
            if runs and not captured and len(line) >= LEAST_LADDER:
                text = f"chases {stones_name(lines.them, chain)} in a ladder that is broken"
                return Reason(Kind.LADDER, text, tuple(chain))
    return None


def self_atari(lines: Comparison) -> Reason | None:
    """The move leaves its chain one liberty, and the reply takes it."""
    steps = lines.played.steps
    if len(steps) < 2 or steps[0].taken or lines.move.vertex not in steps[1].taken:
        return None
    taken = steps[1].taken
    if lines.played.hold(lines.us, taken) > -SETTLED or not lines.explains(taken):
        return None
    text = f"is self-atari: {steps[1].vertex} captures {stones_name(lines.us, taken)}"
    return Reason(Kind.SELF_ATARI, text, tuple(taken))


def lost_ko(lines: Comparison) -> Reason | None:
    """A ko is taken in either line, and its two points go to the opponent only after the move that was played."""
    for step in (*lines.played.steps, *lines.better.steps):
        if not _takes_ko(step):
            continue
        ko = (step.vertex, *step.taken)
        changes_hands = min(lines.better.hold(lines.us, ko), lines.played.hold(lines.them, ko)) >= SETTLED
        if changes_hands and lines.explains(ko, lines.near):
            return Reason(
                Kind.KO, f"loses the ko at {step.vertex}, which {name(lines.us)} wins after {lines.move.best}", ko
            )
    return None


def cut(lines: Comparison) -> Reason | None:
    """A stone that one line plays between two chains lives and parts them, and in the other line they are joined."""
    if found := _cut(lines, lines.us):
        vertex, weaker, other = found
        stones = stones_name(lines.us, weaker)
        text = f"lets {name(lines.them)} cut at {vertex}, which parts {stones} from {other}"
        return Reason(Kind.CUT, text, tuple(weaker), (other, vertex))
    if found := _cut(lines, lines.them):
        vertex, weaker, other = found
        stones = stones_name(lines.them, weaker)
        text = f"lets {stones} connect to {other}; the better line cuts at {vertex}"
        return Reason(Kind.CONNECTS, text, tuple(weaker), (other, vertex))
    return None


def _cut(lines: Comparison, owner: Colour) -> tuple[str, list[str], str] | None:
    """Return where a player is cut, the chain that suffers, and the nearest stone of the other chain."""
    joined, parted = lines.lines_for(owner)
    for step in parted.steps[:CUT_DEPTH]:
        if step.colour == owner or step.vertex == "pass" or parted.hold(step.colour, [step.vertex]) < SETTLED:
            continue
        beside = [chain for chain in lines.chains(owner) if gap(step.vertex, chain) == 1]
        place = around(lines.game, [step.vertex], 2)
        for pair in combinations(beside, 2):
            weaker, stronger = sorted(pair, key=lines.swing, reverse=True)
            one, other = (min(chain, key=lambda stone: distance(stone, step.vertex)) for chain in (weaker, stronger))
            is_cut = joined.links(owner, one, other, place, LINKED) and not parted.links(
                owner, one, other, place, SEPARATED
            )
            are_alive = min(joined.hold(owner, weaker), parted.hold(owner, stronger)) > 0
            if is_cut and are_alive and lines.swing(weaker) >= CUT_SWING and lines.explains([*weaker, step.vertex]):
                return step.vertex, weaker, other
    return None


def _takes_ko(step: LineStep) -> bool:
    is_lone = len(step.taken) == 1 and _chain_at(step.game, step.vertex) == [step.vertex]
    return is_lone and liberties_of(step.game, step.vertex) == step.taken


def _chain_at(game: Game, vertex: str) -> list[str]:
    return next((chain for chain in game.chains() if vertex in chain), [])
