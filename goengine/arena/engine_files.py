"""The files that engines' commands name, for the workers of a cluster, which may not share our disk."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from goengine.arena.client import join_command, split_command
from goengine.errors import GoError
from goengine.network.catalogue import find_network

MAX_BYTES = 1 << 30  # of one file

_NETWORKS = ("--network", "--value-network")  # These may be given a network's short name.
_OPTIONS = (*_NETWORKS, "--rollouts", "-model", "-config")  # The last two are KataGo's.


def _values(words: list[str]) -> Iterator[tuple[int, str, str]]:
    """Yield the index of each word that ends in the name of a file, with the option and that name."""
    for index, word in enumerate(words):
        option, equals, name = word.partition("=")
        if equals and option in _OPTIONS:
            yield index, option, name
        elif index and words[index - 1] in _OPTIONS:
            yield index, words[index - 1], word


class EngineFiles:
    def __init__(self, commands: Iterable[str] = ()) -> None:
        """Read the files that are on this machine. Any other is taken to be on the workers."""
        self._files: dict[str, tuple[str, bytes]] = {}  # by the name in the command
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        for _, option, name in (each for command in commands for each in _values(split_command(command))):
            path = Path(name)
            with suppress(GoError):
                path = find_network(name) if option in _NETWORKS else path
            if path.is_file() and name not in self._files:
                if path.stat().st_size > MAX_BYTES:
                    raise GoError(f"{path} is larger than {MAX_BYTES >> 20} MB, and cannot be sent to the workers")
                self._files[name] = f"{len(self._files)}-{path.name[-100:]}", path.read_bytes()

    def localise(self, command: str) -> str:
        """Write the files that a command needs to this machine's disk, and return it with their paths."""
        words = split_command(command)
        found = [(index, name) for index, _, name in _values(words) if name in self._files]
        for index, name in found:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="goengine-", ignore_cleanup_errors=True)
            file_name, content = self._files[name]
            if not (path := Path(self._folder.name, file_name)).exists():
                path.write_bytes(content)
            words[index] = words[index].removesuffix(name) + str(path)
        return join_command(words) if found else command

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()
