"""The errors that users can cause."""


class GoError(ValueError):
    """Bad input. The message is one line that names the cause, and is shown without a traceback."""


class IllegalMove(GoError):
    """A move that the rules forbid."""
