"""Commands that show what the engine sees: the network's output, its input features, and life and death."""

import json

from goengine.board.points import SYMMETRIES
from goengine.protocols.gtp.registry import command
from goengine.protocols.gtp.reports import heatmap_report, raw_report
from goengine.protocols.gtp.session import Session
from goengine.protocols.gtp.syntax import BadSyntax, Vertex, parse_colour
from goengine.protocols.gtp.thinking import solve
from goengine.protocols.katago import models

_SYMMETRIES = {"all": [*range(SYMMETRIES)]} | {str(symmetry): [symmetry] for symmetry in range(SYMMETRIES)}


@command("kata-raw-nn")
def raw_nn(session: Session, *words: str) -> str:
    """Takes [COLOUR] SYMMETRY."""
    if not 1 <= len(words) <= 2 or words[-1].lower() not in _SYMMETRIES:
        raise BadSyntax
    colour = parse_colour(words[0]) if len(words) == 2 else None
    game = session.game
    return "\n".join(
        raw_report(session.engine.evaluate(game, colour, symmetry), symmetry, game.vertices(), game.width)
        for symmetry in _SYMMETRIES[words[-1].lower()]
    ).rstrip()


@command("kata-get-models")
def get_models(session: Session) -> str:
    return json.dumps(models(session.engine))


@command("heatmap")
def heatmap(session: Session, symmetry: int = 0) -> str:
    game = session.game
    return heatmap_report(session.engine.evaluate(game, None, symmetry), game.vertices(), game.width)


@command("goengine-ladder")
def ladder(session: Session, vertex: Vertex) -> str:
    game = session.game
    from goengine.features.inspect import read_ladder

    captured, line = read_ladder(game, vertex)
    return " ".join(["captured" if captured else "escapes", *(f"{move.colour.letter} {move.vertex}" for move in line)])


@command("goengine-solve")
def solve_group(session: Session, vertex: Vertex) -> str:
    solution = solve(session, vertex)
    line = (f"{colour.letter} {move}" for colour, move in solution.best.moves)
    return " ".join([solution.status, "proven" if solution.proven else "unproven", *line])


@command("goengine-liberties")
def liberties(session: Session) -> str:
    """Draw the board with each stone's count of liberties."""
    game = session.game
    from goengine.features.inspect import liberty_counts

    counts = liberty_counts(game)
    cells = [f"{counts.get(vertex, '.'):>2}" for vertex in game.vertices()]
    return "".join("\n" + " ".join(cells[start : start + game.width]) for start in range(0, len(cells), game.width))


@command("goengine-nakade")
def nakade(session: Session) -> str:
    game = session.game
    from goengine.features.inspect import vital_points

    return " ".join(vital_points(game))
