from goengine.search.settings import Settings
from goengine.timing.pacer import Pacer


def usual(limits, cover=0.0):
    """Return how long a move takes when nothing hurries or prolongs it."""
    return Pacer(limits.budget, cover, Settings()).usual
