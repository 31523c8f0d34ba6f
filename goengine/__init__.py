"""A Go engine. The public API is `Game` and `Engine`; every other module is internal."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from goengine.board.game import Game
    from goengine.engine.engine import Engine

__all__ = ["Engine", "Game"]
__version__ = "0.17.0"  # Lizzie refuses a minor number under 17.


def __getattr__(name: str) -> Any:
    # Both classes import numba, which takes longer than a GTP handshake may.
    if name == "Game":
        from goengine.board.game import Game

        return Game
    if name == "Engine":
        from goengine.engine.engine import Engine

        return Engine
    raise AttributeError(f"module 'goengine' has no attribute {name!r}")
