"""`-human-model`: a second network, which says how people of some rank would play."""

from collections.abc import Callable

from goengine.board.game import Game
from goengine.engine.engine import Engine
from goengine.errors import GoError
from goengine.protocols.analysis.messages import BadField
from goengine.search.analysis import RawEvaluation


class HumanModel:
    """It is loaded by the first query that needs it, since most sessions have none."""

    def __init__(self, main: Engine, new_engine: Callable[[], Engine] | None) -> None:
        self._new_engine = new_engine
        self._engine = main if main.is_human_style and not new_engine else None

    @property
    def is_available(self) -> bool:
        return bool(self._engine or self._new_engine)

    def evaluate(self, game: Game, profile: str | None) -> RawEvaluation | None:
        """Return its prediction, or None without a profile or a network. Raise BadField if the network is of no use."""
        if not profile:
            return None
        try:
            self._engine = self._engine or (self._new_engine() if self._new_engine else None)
            if self._engine and not self._engine.is_human_style:
                raise GoError(f"{self._engine.network_name} is not a human-style network")
            return self._engine.evaluate(game, profile=profile) if self._engine else None
        except GoError as error:
            raise BadField(
                "overrideSettings", f"humanSLProfile cannot be used with this -human-model: {error}"
            ) from error
