"""Resigning in self-play saves time, but a wrong resignation teaches a wrong result. Some games measure the risk."""

from collections.abc import Sequence

from goengine.board.points import Colour
from goengine.search.analysis import Analysis

PLAYED_OUT = 0.2  # the share of games in which nobody resigns
REMEMBERED = 200  # of those

_WRONG = 0.05  # the share of them that the threshold may have got wrong
_LEAST_GAMES = 40
_HIGHEST = 0.1
_TURNS = 3  # A player resigns only after so many hopeless turns in a row.


class Watch:
    """Follows the win rates of one game."""

    def __init__(self) -> None:
        self._rates = {colour: [1.0] * _TURNS for colour in Colour}
        self.lowest = dict.fromkeys(Colour, 1.0)

    def see(self, analysis: Analysis) -> float:
        """Return the figure that the mover compares with the threshold."""
        rates = self._rates[analysis.colour]
        rates.append(max(analysis.winrate, analysis.best.winrate))
        hope = max(rates[-_TURNS:])
        self.lowest[analysis.colour] = min(self.lowest[analysis.colour], hope)
        return hope


def calibrate(lowest: Sequence[float]) -> float:
    """Return the threshold, given the lowest figure of a player who did not lose in each game that was played out."""
    return min(sorted(lowest)[int(_WRONG * len(lowest))], _HIGHEST) if len(lowest) >= _LEAST_GAMES else 0.0
