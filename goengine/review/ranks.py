"""The rank that each player played at, and which better moves a somewhat stronger player would find."""

from collections.abc import Sequence

from goengine.board.points import Colour
from goengine.board.ranks import parse_rank, rank_name
from goengine.engine.rank_estimate import CONFIDENCE, Evidence, RankEstimate, RankEstimator
from goengine.errors import GoError
from goengine.network.rank_policy import MIDDLE_RANK, RANKS
from goengine.review.review import Review

STRONGER = 3  # ranks


def add_ranks(review: Review) -> None:
    """Estimate the players' ranks if the review has the whole game, and rate how hard each key move's answer is."""
    try:
        estimator = RankEstimator()
    except GoError as error:
        review.notes.append(f"No ranks were estimated: {error}.")
        return
    if review.moves and len(review.moves) == len(review.record.moves):
        review.evidence = estimator.evidence(snapshot.game for snapshot in review.snapshots())
    estimates = {colour: estimator.estimate([evidence]) for colour, evidence in review.evidence.items()}
    review.ranks = {colour: estimate for colour, estimate in estimates.items() if estimate}
    for move in review.key_moves():
        chances = estimator.move_chances(move.before.game, _rank(review, move.colour) + STRONGER, move.colour)
        move.chance_to_find = chances.get(move.best)


def _rank(review: Review, colour: Colour) -> float:
    """Return a player's estimated rank, or else the record's, or else a middling one."""
    if colour in review.ranks:
        return review.ranks[colour].rank
    try:
        return parse_rank(review.record.info.get(f"{colour.letter}R", ""))
    except GoError:
        return MIDDLE_RANK


def estimate_rank(games: Sequence[Evidence]) -> RankEstimate | None:
    """Return the rank that several games of one player suggest."""
    return RankEstimator().estimate(games) if games else None


def rank_fields(estimate: RankEstimate | None) -> dict[str, str | list[str] | None]:
    """Return an estimate as JSON has it."""
    return {
        "estimated_rank": estimate.name if estimate else None,
        "rank_interval": [rank_name(estimate.low), rank_name(estimate.high)] if estimate else None,
    }


def rank_sentence(player: str, estimate: RankEstimate) -> str:
    """Give an estimate and its interval. One that reaches an end of the scale is open there."""
    low = rank_name(estimate.low)
    high = rank_name(estimate.high)
    interval = f"{low} to {high}"
    if estimate.high >= RANKS[-1] - 1:
        interval = f"{low} or stronger"
    elif estimate.low <= RANKS[0] + 1:
        interval = f"{high} or weaker"
    return f"{player} played at about {estimate.name} ({CONFIDENCE:.0%} interval: {interval})."


def rank_sentences(review: Review) -> list[str]:
    return [rank_sentence(each.name.title(), review.ranks[each]) for each in review.colours if each in review.ranks]
