"""Analysis and raw network output, in the forms of Leela Zero and KataGo."""

from collections.abc import Sequence

from goengine.protocols.gtp.query import AnalyzeArguments
from goengine.protocols.gtp.syntax import format_number
from goengine.search.analysis import Analysis, Candidate, RawEvaluation

_LUCKY_SHARE = 0.05  # of the best move's visits


def info_line(analysis: Analysis, query: AnalyzeArguments) -> str:
    """Return one report, with its newline. Clients break on anything that they did not ask for."""
    parts = [_block(candidate, order, query) for order, candidate in enumerate(_shown(analysis, query))]
    if "rootInfo" in query.extras:
        parts.append(f"rootInfo visits {analysis.visits} {_values(analysis)} {_search_values(analysis)}")
    if "ownership" in query.extras:
        parts.append(_by_point("ownership", analysis.ownership))
    if "ownershipStdev" in query.extras and analysis.details:
        parts.append(_by_point("ownershipStdev", analysis.details.ownership_stdev))
    return " ".join(parts) + "\n"


def _shown(analysis: Analysis, query: AnalyzeArguments) -> Sequence[Candidate]:
    """Sabaki graphs the highest value on the line, so a move that looks best only for want of visits is left out."""
    best = analysis.best
    shown = []
    may_drop = len(analysis.candidates) - query.min_moves
    for candidate in analysis.candidates:
        looks_better = candidate.winrate > best.winrate or candidate.score_lead > best.score_lead
        if looks_better and candidate.visits < best.visits * _LUCKY_SHARE and may_drop > 0:
            may_drop -= 1
        else:
            shown.append(candidate)
    return shown[: query.max_moves]


def _block(candidate: Candidate, order: int, query: AnalyzeArguments) -> str:
    lcb = min(max(candidate.lcb, 0.0), 1.0)
    if query.kata:
        values = f"{_values(candidate)} prior {format_number(candidate.prior)} lcb {format_number(lcb)}"
        values += f" {_search_values(candidate)} utilityLcb {format_number(candidate.utility_lcb)}"
        values += f" edgeVisits {candidate.visits}"
        if "noResultValue" in query.extras and candidate.details:
            values += f" noResultValue {format_number(candidate.details.no_result)}"
    else:
        values = f"winrate {candidate.winrate * 1e4:z.0f} prior {candidate.prior * 1e4:z.0f} lcb {lcb * 1e4:z.0f}"
    words = [f"info move {candidate.vertex} visits {candidate.visits} {values} order {order} pv", *candidate.pv]
    for key in ("pvVisits", "pvEdgeVisits"):
        if key in query.extras:
            words += [key, *map(str, candidate.pv_visits)]
    if "movesOwnership" in query.extras and candidate.details:
        words.append(_by_point("movesOwnership", candidate.details.ownership))
    if "movesOwnershipStdev" in query.extras and candidate.details:
        words.append(_by_point("movesOwnershipStdev", candidate.details.ownership_stdev))
    return " ".join(words)


def _by_point(key: str, values: Sequence[float]) -> str:
    return " ".join([key, *(f"{value:z.3f}" for value in values)])


def _search_values(source: Analysis | Candidate) -> str:
    score = format_number(source.score_mean)
    utility = format_number(source.utility)
    return f"scoreSelfplay {score} utility {utility} weight {source.visits}"


def _values(source: Analysis | Candidate) -> str:
    winrate, lead, stdev = map(format_number, (source.winrate, source.score_lead, source.score_stdev))
    return f"winrate {winrate} scoreMean {lead} scoreStdev {stdev} scoreLead {lead}"


def raw_report(raw: RawEvaluation, symmetry: int, vertices: list[str], width: int) -> str:
    """Return what KataGo's `kata-raw-nn` prints for one symmetry, which is from White's view."""
    sign = -raw.colour.sign
    win, loss = (raw.win, raw.loss) if sign > 0 else (raw.loss, raw.win)

    def policy(vertex: str) -> str:
        return f"{raw.policy[vertex]:8.6f} " if vertex in raw.policy else "    NAN "

    lines = [
        f"symmetry {symmetry}",
        f"whiteWin {win:.6f}",
        f"whiteLoss {loss:.6f}",
        f"noResult {raw.no_result:.6f}",
        f"whiteLead {sign * raw.score_lead:.3f}",
        f"whiteScoreSelfplay {sign * raw.score_mean:.3f}",
        f"whiteScoreSelfplaySq {raw.score_mean**2 + raw.score_stdev**2:.3f}",
        "policy",
        *_rows([policy(vertex) for vertex in vertices], width),
        f"policyPass {policy('pass')}",
        "whiteOwnership",
        *_rows([f"{sign * owner:9.7f} " for owner in raw.ownership], width),
    ]
    return "\n".join(lines)


def heatmap_report(raw: RawEvaluation, vertices: list[str], width: int) -> str:
    """Return what Leela Zero's `heatmap` prints: the policy in thousandths, and the mover's win rate."""
    *cells, passing = (f"{int(1000 * raw.policy.get(vertex, 0)):3} " for vertex in [*vertices, "pass"])
    winrate = raw.win + raw.no_result / 2
    # LizzieYzy would not see a first row that shared its line with the "=".
    return "\n".join(["", *_rows(cells, width), f"pass: {passing.strip()}", f"winrate: {winrate:.6f}"])


def _rows(cells: list[str], width: int) -> list[str]:
    return ["".join(cells[start : start + width]) for start in range(0, len(cells), width)]
