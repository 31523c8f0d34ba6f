"""An engine whose opinions are written down in advance, so that tests of the review need no search."""

import os
import time

from goengine.records.reading import parse_records
from goengine.review import reviewer
from goengine.search.analysis import Analysis, Candidate

GAME = "(;SZ[9]KM[7]RU[Chinese]PB[Ann]PW[Bob]RE[W+R];B[ee];W[cc];B[aa];W[gg];B[gc];W[ia];B[cg];W[eg])"
LEADS = [0, 0, 0, -10, -10, -10, -7, -7, -7]  # Black's move 3 loses ten points, and White's move 6 three.


def opinion(game, colour, lead, line, ownership=None, visits=10):
    """Return an analysis, given Black's lead and Black's ownership by vertex."""
    lead = colour.sign * lead
    winrate = min(1, max(0, 0.5 + lead / 25))
    candidate = Candidate(line[0], visits, winrate, lead, 5, 0.5, winrate, tuple(line), (visits, 1, 1))
    owned = tuple(colour.sign * (ownership or {}).get(vertex, 0) for vertex in game.vertices())
    return Analysis(colour, visits, winrate, lead, 5, (candidate,), owned)


class ScriptedEngine:
    """It wants F5, which loses nothing, or by move count what `bests` says.

    `noise` is added to the lead, by move count, the first time that a position is searched.
    """

    preset = "zero"
    network_name = "scripted"
    threads = 1

    def __init__(self, leads=LEADS, noise=None, interrupt_at=None, bests=None):
        self.leads = leads
        self.noise = dict(noise or {})
        self.interrupt_at = interrupt_at
        self.bests = bests or {}
        self.at_stake = () if bests else ("A9", "A8", "B9")  # the points whose ownership follows the lead
        self.calls = []
        self._game_moves = {}  # by move count, the last move of the first position that was searched

    def warm_up(self, game=None):
        """There is nothing to compile."""

    def analyze(self, game, colour, *, visits, seconds, avoid=()):
        if len(self.calls) == self.interrupt_at:
            raise KeyboardInterrupt
        played = len(game.moves)
        self.calls.append((played, visits, seconds))
        lead = self.leads[played % len(self.leads)] + self.noise.pop(played, 0)
        last = game.moves[-1].vertex if played else ""
        line = (self.bests.get(played, "F5" if game.width > 5 else "C3"), "pass", "B2")
        if self._game_moves.setdefault(played, last) != last == self.bests.get(played - 1, "F5"):
            lead = self.leads[(played - 1) % len(self.leads)]
            line = line[1:]
        return opinion(game, colour, lead, line, dict.fromkeys(self.at_stake, lead / 10), visits or 10)


class StallingEngine(ScriptedEngine):
    """After five searches it leaves a file in a folder, and searches until it is interrupted."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def analyze(self, *arguments, **limits):
        while len(self.calls) == 5:
            (self.folder / str(os.getpid())).touch()
            time.sleep(0.01)
        return super().analyze(*arguments, **limits)


def review_of(text=GAME, engine=None, **settings):
    request = reviewer.Request(**{"visits": 10} | settings)
    review = reviewer.prepare(parse_records(text if isinstance(text, bytes) else text.encode())[0], request, "game.sgf")
    reviewer.run(review, engine or ScriptedEngine(), request)
    return review
