"""The game that a query describes."""

from collections.abc import Sequence
from dataclasses import replace

from goengine.board.game import Game
from goengine.board.points import Colour
from goengine.errors import GoError, IllegalMove
from goengine.protocols.analysis.messages import BadField
from goengine.protocols.analysis.query import Query, Stone
from goengine.search.analysis import Avoid


class Replay:
    """Turns that are asked for in order cost one move each. Like KataGo, it forgives suicide and a retaken ko."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self._restart()

    def game_at(self, turn: int) -> Game:
        """Return the game after `turn` moves. Raise BadField if one of them cannot be played."""
        if turn < self._turn:
            self._restart()
        while self._turn < turn:
            self._play(self.query.moves[self._turn])
            self._turn += 1
        game = self._game.copy()
        game.rules = self.query.rules
        game.handicap = _handicap(self.query, self.query.moves[:turn])
        return game

    def _restart(self) -> None:
        query = self.query
        self._game = Game((query.width, query.height), query.komi, replace(query.rules, lenient=True))
        self._turn = 0
        usual = query.moves[0].colour if query.moves else Colour.WHITE if _handicap(query, []) else Colour.BLACK
        black, white = (sorted(vertex for vertex, owner in query.stones.items() if owner == each) for each in Colour)
        try:
            self._game.set_up(black, white, to_move=query.first_player or usual)
        except GoError as error:
            raise BadField("initialStones", f"initialStones: {error}") from None

    def _play(self, move: Stone) -> None:
        try:
            self._game.play(*move)
        except IllegalMove:
            self._game.set_up()  # This lifts a ko ban.
            if not self._game.is_legal(*move):
                # KaTrain looks for the first two words.
                raise BadField("moves", f"Illegal move {self._turn}: {move.vertex}") from None
            self._game.play(*move)


def _handicap(query: Query, moves: Sequence[Stone]) -> int:
    """Count as KataGo does: Black's initial stones and opening moves, if two or more come before White's first."""
    if Colour.WHITE in query.stones.values():
        return 0
    played = 0
    for index, move in enumerate(moves):
        if move.colour == Colour.BLACK:
            played += move.vertex != "pass"
        elif index + 1 < len(moves) and moves[index + 1].colour == Colour.WHITE:
            played = 0  # Somebody is entering a problem, one colour at a time.
            break
        elif move.vertex != "pass":
            break
    count = len(query.stones) + played
    return count if count > 1 else 0


def moves_to_avoid(query: Query, game: Game) -> list[Avoid]:
    allowed: dict[tuple[Colour, int], frozenset[str]] = {}
    for colour, vertices, depth in query.allowed:
        allowed[colour, depth] = allowed.get((colour, depth), frozenset()) | vertices
    others = [
        Avoid(colour, frozenset([*game.vertices(), "pass"]) - some, depth) for (colour, depth), some in allowed.items()
    ]
    return [Avoid(*restriction) for restriction in query.avoided] + others
