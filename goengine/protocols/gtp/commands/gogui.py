"""The commands behind GoGui's window of analyze commands."""

from goengine.protocols.gtp import drawings
from goengine.protocols.gtp.commands import admin
from goengine.protocols.gtp.registry import Handler, call, command
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import GtpError, Vertex
from goengine.protocols.gtp.thinking import solve, study
from goengine.solver import wording

_MENU = (
    "gfx/Policy/goengine-draw policy",
    "gfx/Ownership/goengine-draw ownership",
    "gfx/Principal Variation/goengine-draw variation",
    "gfx/Candidate Moves/goengine-draw candidates",
    "gfx/Liberties/goengine-draw liberties",
    "gfx/Ladders/goengine-draw ladders",
    "gfx/Ladder At/goengine-draw ladder %p",
    "gfx/Life and Death At/goengine-draw solution %p",
    "plist/Nakade/goengine-nakade",
    "plist/Dead Stones/final_status_list dead",
    "plist/Seki/final_status_list seki",
    "string/Final Score/final_score",
    "param/Parameters/goengine-player_param",
    "param/All Parameters/goengine-param",
    "none/Live Graphics On/goengine-param liveGraphics 1",
    "none/Live Graphics Off/goengine-param liveGraphics 0",
    "none/Clear Cache/clear_cache",
)


@command("gogui-analyze_commands")
def analyze_commands(session: Session) -> str:
    return "\n".join(_MENU)


@command("gogui-title", "gomill-describe_engine")
def title(session: Session) -> str:
    return f"{admin.name(session)} {admin.version(session)}"


def _policy(session: Session) -> str:
    return drawings.policy(session.engine.evaluate(session.game))


def _ownership(session: Session) -> str:
    return drawings.ownership(study(session), session.game.vertices())


def _variation(session: Session) -> str:
    return drawings.principal_variation(study(session))


def _candidates(session: Session) -> str:
    return drawings.candidates(study(session))


def _liberties(session: Session) -> str:
    game = session.game
    from goengine.features.inspect import liberty_counts

    return drawings.labels(liberty_counts(game))


def _ladders(session: Session) -> str:
    game = session.game
    from goengine.features.inspect import read_ladder

    caught = [chain for chain in game.chains() if read_ladder(game, chain[0])[0]]
    marks = " ".join(["TRIANGLE", *(vertex for chain in caught for vertex in chain)])
    return f"{marks}\nTEXT Chains that a ladder captures: {len(caught)}"


def _ladder(session: Session, vertex: Vertex) -> str:
    game = session.game
    from goengine.features.inspect import read_ladder

    captured, line = read_ladder(game, vertex)
    return f"{drawings.variation(line)}\nTEXT {vertex} {'is captured' if captured else 'escapes'}"


def _solution(session: Session, vertex: Vertex) -> str:
    solution = solve(session, vertex)
    return f"{drawings.variation(solution.best.moves)}\nTEXT {wording.answer(solution)} {wording.certainty(solution)}"


_SUBJECTS: dict[str, Handler] = {
    "policy": _policy,
    "ownership": _ownership,
    "variation": _variation,
    "candidates": _candidates,
    "liberties": _liberties,
    "ladders": _ladders,
    "ladder": _ladder,
    "solution": _solution,
}


@command("goengine-draw")
def draw(session: Session, subject: str, *words: str) -> str | None:
    if subject not in _SUBJECTS:
        raise GtpError(f"nothing to draw by that name; choose from {', '.join(_SUBJECTS)}")
    return call(_SUBJECTS[subject], session, list(words))
