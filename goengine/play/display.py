"""The words and the marks that a game is shown with."""

import math
from collections.abc import Iterable

from goengine.arena.clock import MatchTime, RefereeClock
from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.board.rules import Scoring
from goengine.board.scoring import Count
from goengine.play.saved_game import SavedGame
from goengine.records.settings import rules_name
from goengine.search.analysis import Analysis
from goengine.terminal.board import INK, Mark

HELP = """\
D4      play there
pass    two passes end the game
undo    take back your last move
hint    show a good move
score   estimate who leads
resign  give up
save    show where, or save FILE
quit    stop, to go on later"""
AFTER_THE_END = "Review the game? Type yes or no, or undo to play on."

_OWNED = 0.6  # A point that is owned this surely is shown as territory.
_ENDINGS = {"R": "by resignation", "T": "on time"}


def status(saved: SavedGame, seconds_spent: float) -> list[str]:
    game = saved.game
    lines = []
    for colour in Colour:
        name = "you" if colour == saved.colour else f"goengine {saved.level}"
        lines += [f"{colour.name.title()}: {name}", f"  prisoners {game.prisoners(colour)}"]
        if colour == saved.colour and saved.clock and saved.control:
            lines.append(f"  time {_time_left(saved.clock, saved.control, seconds_spent)}")
    lines.append(f"{rules_name(game.rules) or 'Custom'} rules, komi {game.komi:g}")
    if moves := game.moves:
        vertex = "passes" if moves[-1].vertex == "pass" else moves[-1].vertex
        lines.append(f"Move {len(moves)}: {moves[-1].colour.name.title()} {vertex}")
    return lines


def _time_left(clock: RefereeClock, control: MatchTime, spent: float) -> str:
    left = max(clock.available - spent, 0)
    overtime = 0 if clock.count else control.period * (control.periods or 1)
    if left > overtime > 0 or not control.period:
        return _minutes(left - overtime) + (" + overtime" if overtime else "")
    if control.periods:
        periods = max(math.ceil(left / control.period), 1)
        return f"{_minutes(left - (periods - 1) * control.period)} x {periods}"
    return f"{_minutes(left)} for {clock.count or control.stones}"


def _minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(math.ceil(seconds), 60))


def outcome(saved: SavedGame) -> str:
    winner, _, margin = saved.result.partition("+")
    if not margin:
        return "The game is a draw." if saved.result == "0" else f"The result is {saved.result}."
    subject = "You win" if winner == saved.colour.letter else "goengine wins"
    return f"{subject} {_ENDINGS.get(margin, f'by {margin}')} ({saved.result})."


def _marks(game: Game, colour: Colour, owned: Iterable[str]) -> dict[str, Mark]:
    """Mark the empty points and the enemy stones among those that a player owns."""
    territory = Mark(colour.letter.lower(), "▪", INK[colour])
    dead = Mark("ox"[colour - 1], "x", f"bold {INK[colour.opponent]} on color(167)")
    stones = {vertex: game.stone_at(vertex) for vertex in owned}
    return {vertex: dead if stone else territory for vertex, stone in stones.items() if stone != colour}


def estimate(game: Game, analysis: Analysis) -> tuple[str, dict[str, Mark]]:
    lead = analysis.colour.sign * analysis.score_lead
    marks: dict[str, Mark] = {}
    for colour in Colour:
        owners = zip(game.vertices(), analysis.ownership, strict=True)
        sign = colour.sign * analysis.colour.sign
        marks |= _marks(game, colour, (vertex for vertex, owner in owners if sign * owner > _OWNED))
    if abs(lead) < 1:
        return "The game is about even, with komi.", marks
    return f"{'Black' if lead > 0 else 'White'} leads by about {abs(lead):.0f}, with komi.", marks


def final_count(game: Game, count: Count) -> tuple[str, dict[str, Mark]]:
    lines = []
    marks: dict[str, Mark] = {}
    dead = {colour: [stone for stone in game.stones(colour) if stone in count.dead] for colour in Colour}
    for colour, territory in zip(Colour, (count.black_territory, count.white_territory), strict=True):
        marks |= _marks(game, colour, [*territory, *dead[colour.opponent]])
        if game.rules.scoring == Scoring.AREA:
            extra = f"{len(game.stones(colour)) - len(dead[colour])} stones"
        else:
            extra = f"{game.prisoners(colour) + len(dead[colour.opponent])} prisoners"
        lines.append(f"{colour.name.title()}: {len(territory)} territory, {extra}")
    if bonus := game.rules.bonus(game.handicap):
        lines.append(f"White gets {bonus} for the handicap.")
    lines.append(f"Dead stones, marked: {len(dead[Colour.BLACK])} black, {len(dead[Colour.WHITE])} white")
    return "\n".join(lines), marks
