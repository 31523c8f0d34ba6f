"""What decides how a game is played."""

from dataclasses import dataclass
from typing import Any

from goengine.arena.client import split_command
from goengine.arena.clock import MatchTime
from goengine.board.game import Game
from goengine.board.rules import DEFAULT_KOMI, Rules


def side_name(index: int) -> str:
    """Return A, B and so on, and numbers after Z."""
    return chr(ord("A") + index) if index < 26 else str(index + 1)


@dataclass(frozen=True)
class MatchSettings:
    commands: tuple[str, ...]  # A's, B's and, in a tournament, the others'
    size: int = 19
    komi: float = DEFAULT_KOMI
    rules: Rules | None = None  # None: the engines are told nothing, and the default rules judge.
    referee: str | None = None
    time: MatchTime | None = None
    move_timeout: float = 600
    time_left: bool = True  # whether engines are told their clocks before each move
    suffixes: tuple[str, ...] = ()  # added to the commands when they are run, but not kept in a results folder

    def __post_init__(self) -> None:
        # Find a bad size, komi or command before anything is started.
        self.new_game()
        self.to_json()

    def command_line(self, index: int) -> str:
        return self.commands[index] + (self.suffixes[index] if self.suffixes else "")

    def new_game(self) -> Game:
        return Game(self.size, self.komi, self.rules)

    def to_json(self) -> dict[str, Any]:
        """Return the settings under the names of their options."""
        return {
            **{f"engine {side_name(index)}": split_command(command) for index, command in enumerate(self.commands)},
            "--size": self.size,
            "--komi": self.komi,
            "--rules": self.rules.to_json() if self.rules else None,
            "--referee": split_command(self.referee) if self.referee else None,
            "--time": str(self.time) if self.time else None,
            "--no-time-left": not self.time_left,
            "--move-timeout": self.move_timeout,
        }
