"""What KGS and CGOS say around a game.

Two of their commands are left out on purpose. Listing `kgs-chat` crashes kgsGtp. CGOS's client would prefer
`cgos-genmove_analyze`, but it makes the same report from `kata-genmove_analyze`.
"""

from dataclasses import replace

from goengine.board.rules import RULE_SETS
from goengine.protocols.gtp.registry import command
from goengine.protocols.gtp.session import Session


@command("kgs-game_over", "cgos-gameover")
def game_over(session: Session, *result: str) -> None:
    """The board stays, since on KGS the game may only have been adjourned."""
    session.stop_pondering()
    session.journal.end(" ".join(result))


@command("cgos-opponent_name")
def opponent_name(session: Session, *words: str) -> None:
    meet_on_cgos(session)
    session.journal.opponent = " ".join(words)


@command("cgos-opponent_rating")
def meet_on_cgos(session: Session, *words: str) -> None:
    """CGOS never states its rules, but only CGOS sends these. Its ko rule varies, and a refused move is fatal."""
    if session.rules is None:
        session.rules = session.game.rules = replace(RULE_SETS["cgos"], lenient=True)
