"""What the engine sees, in GoGui's `gfx` language. GoGui takes +1 for Black, so numbers here are Black's."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

from goengine.board.points import Colour
from goengine.search.analysis import Analysis, RawEvaluation

_LEAST_POLICY = 0.005
_MOST_CANDIDATES = 12


def policy(raw: RawEvaluation) -> str:
    """Label the likely moves in per cent, on a colour that deepens with the probability."""
    likely = {vertex: share for vertex, share in raw.policy.items() if vertex != "pass" and share >= _LEAST_POLICY}
    return _join(
        *_heat(likely),
        labels({vertex: f"{100 * share:.0f}" for vertex, share in likely.items()}),
        f"TEXT {raw.colour.name.title()}'s policy in per cent; pass {100 * raw.policy.get('pass', 0):.0f}",
    )


def ownership(analysis: Analysis, vertices: Sequence[str]) -> str:
    return _join(_influence(analysis, vertices), _summary(analysis))


def principal_variation(analysis: Analysis) -> str:
    return _join(_best_line(analysis), _summary(analysis))


def candidates(analysis: Analysis) -> str:
    """Label the best moves with the mover's win rate, on a colour that deepens with the visits."""
    shown = [move for move in analysis.candidates[:_MOST_CANDIDATES] if move.vertex != "pass"]
    return _join(
        *_heat({move.vertex: move.visits for move in shown}),
        labels({move.vertex: f"{move.winrate:.0%}" for move in shown}),
        f"{_summary(analysis)}; labels are {analysis.colour.name.title()}'s win rate, and deeper blue is more visits",
    )


def live(analysis: Analysis, vertices: Sequence[str]) -> str:
    """Return one frame for standard error, with the lines that open and close it."""
    return _join("gogui-gfx:", _influence(analysis, vertices), _best_line(analysis), _summary(analysis)) + "\n\n"


def labels(texts: Mapping[str, object]) -> str:
    return " ".join(["LABEL", *(f"{vertex} {text}" for vertex, text in texts.items())])


def variation(moves: Iterable[tuple[Colour, str]]) -> str:
    return " ".join(["VAR", *(f"{colour.letter.lower()} {vertex}" for colour, vertex in moves)])


def _best_line(analysis: Analysis) -> str:
    return variation(zip(cycle((analysis.colour, analysis.colour.opponent)), analysis.best.pv))


def _influence(analysis: Analysis, vertices: Sequence[str]) -> str:
    owners = zip(vertices, analysis.ownership, strict=True)
    return " ".join(["INFLUENCE", *(f"{vertex} {analysis.colour.sign * owner:z.2f}" for vertex, owner in owners)])


def _heat(weights: Mapping[str, float]) -> list[str]:
    """Shade from pale to deep blue, which stands out on wood and leaves a black label readable."""
    most = max(weights.values(), default=0) or 1
    depths = {vertex: (weight / most) ** 0.5 for vertex, weight in weights.items()}
    return [f"COLOR #{int(225 - 175 * x):02x}{int(240 - 90 * x):02x}ff {vertex}" for vertex, x in depths.items()]


def _summary(analysis: Analysis) -> str:
    winrate = analysis.colour.view(analysis.winrate)
    lead = analysis.colour.sign * analysis.score_lead
    return f"TEXT Black {winrate:.0%}, {'B' if lead >= 0 else 'W'}+{abs(lead):.1f}, {analysis.visits} visits"


def _join(*lines: str) -> str:
    return "\n".join(lines)
