"""What a user may enter in a tournament, and the command that it stands for."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from goengine.arena.client import OURSELVES, join_command, split_command
from goengine.errors import GoError
from goengine.network.catalogue import find_network, stored_networks
from goengine.network.loading import load_network
from goengine.search.presets import PRESETS


def our_command(*options: str) -> str:
    return join_command([OURSELVES, "gtp", *options])


def preset_suffix(entrant: str) -> str:
    """Return what keeps a preset from `--network auto`: its results must not change with what is installed."""
    return " --network builtin" if entrant in PRESETS and PRESETS[entrant].uses_network else ""


def command_of(entrant: str, options: Sequence[str]) -> str:
    """Return the command of a preset, a network or a command. `options` are given to the first two kinds."""
    if entrant in PRESETS:
        return our_command("--preset", entrant, *options)
    is_data = Path(entrant).is_file() and not shutil.which(entrant)
    if is_data or entrant in stored_networks() or (entrant.endswith((".npz", ".gz")) and " " not in entrant):
        load_network(find_network(entrant))  # so that a bad file is found before any game
        return our_command("--network", entrant, *options)
    if len(split_command(entrant)) == 1 and entrant != OURSELVES and not shutil.which(entrant):
        raise GoError(f"{entrant!r} is not a preset, a network or a program")
    return entrant
