"""Commands that judge a finished game."""

from goengine.protocols.gtp.registry import command
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import BadSyntax


@command("final_score")
def final_score(session: Session) -> str:
    session.journal.say_farewell()  # This is all that gtp2ogs may send when the opponent resigns.
    return session.engine.judge(session.game).result


@command("final_status_list")
def final_status_list(session: Session, status: str) -> str:
    """List stones a chain to a line, and empty points on one line."""
    status = status.lower()
    if status not in ("alive", "dead", "seki", "black_territory", "white_territory", "dame"):
        raise BadSyntax
    game = session.game
    count = session.engine.judge(game)
    wanted = {*game.vertices()} - count.dead - count.seki if status == "alive" else getattr(count, status)
    groups = game.chains() if status in ("alive", "dead", "seki") else [game.vertices()]
    lines = (" ".join(vertex for vertex in group if vertex in wanted) for group in groups)
    return "\n".join(filter(None, lines))
