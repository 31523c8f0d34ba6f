"""A Go engine. The public API is the names in `__all__`; every module is internal."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from goengine.board.game import Game
    from goengine.engine.engine import Engine
    from goengine.records.reading import read_record, read_records
    from goengine.records.writing import write_record
    from goengine.review.api import analyze_moves, review_game

__all__ = ["Engine", "Game", "analyze_moves", "read_record", "read_records", "review_game", "write_record"]
__version__ = "0.17.0"  # Lizzie refuses a minor number under 17.

_MODULES = {
    "Engine": "engine.engine",
    "Game": "board.game",
    "analyze_moves": "review.api",
    "read_record": "records.reading",
    "read_records": "records.reading",
    "review_game": "review.api",
    "write_record": "records.writing",
}


def __getattr__(name: str) -> Any:
    # Most of these import numba, which takes longer than a GTP handshake may.
    if name not in _MODULES:
        raise AttributeError(f"module 'goengine' has no attribute {name!r}")
    return getattr(importlib.import_module(f"goengine.{_MODULES[name]}"), name)
