"""The result of a game that was played to its end."""

import re
from collections.abc import Sequence

from goengine.arena.client import EngineFailure, Refusal
from goengine.arena.player import GtpPlayer
from goengine.board.game import Game
from goengine.board.scoring import count, format_result

_SCORE = re.compile(r"([BW])\+(\d{1,6}(?:\.\d*)?)|0(?:\.0*)?|DRAW|JIGO", re.ASCII)


def parse_score(text: str) -> float | None:
    """Return Black's lead from a reply to `final_score`, or None if it names none."""
    found = _SCORE.fullmatch(text.upper().partition(" ")[0])
    if not found:
        return None
    return float(found[2] or 0) * (-1 if found[1] == "W" else 1)


def referee_result(referee: GtpPlayer, game: Game) -> str | None:
    """Return the referee's result, or None if it cannot score this game."""
    referee.new_game()
    try:
        for colour, vertex in game.moves:
            referee.send(f"play {colour.letter} {vertex}")
        lead = parse_score(referee.send("final_score"))
    except (Refusal, EngineFailure):
        return None
    return None if lead is None else format_result(lead)


def agreed_result(scores: Sequence[str]) -> str | None:
    """Return the narrower of two replies to `final_score`, if they name the same winner."""
    first, second = map(parse_score, scores)
    if first is None or second is None or not (first * second > 0 or first == second):
        return None
    return format_result(min(first, second, key=abs))


def counted_result(game: Game, dead_lists: Sequence[str]) -> str:
    """Count the board, without the stones that all the replies to `final_status_list dead` name."""
    dead = set(game.vertices()).intersection(*(reply.upper().split() for reply in dead_lists))
    return count(game, dead if game.rules.dead_stones_may_stay else ()).result
