from goengine.search.settings import Settings
from goengine.timing.manager import TimeManager


def usual(limits, cover=0.0):
    """Return how long a move takes when nothing hurries or prolongs it."""
    return TimeManager(limits.budget, cover, Settings()).usual
