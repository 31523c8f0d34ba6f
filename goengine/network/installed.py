"""The network files that an installed KataGo or KaTrain brought."""

import glob
import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

FOLDERS_VARIABLE = "GOENGINE_NETWORK_FOLDERS"
SUFFIXES = (".npz", ".bin.gz", ".txt.gz")

_FOLDERS = (
    "~/.katrain",
    "~/.katago",
    "~/.katago/models",
    "/Applications/KaTrain.app/Contents/Resources/katrain/models",
)
# A GUI often starts an engine without the PATH that would lead to these.
_PREFIXES = ("/opt/homebrew", "/home/linuxbrew/.linuxbrew", "/usr/local", "/usr")
_UNDER_KATAGO = (
    "share/katago/*",  # Homebrew and Linux distributions
    "share/katago/*/*",
    "var/katago/weights/*",  # conda
    "etc/conda/test-files/katago/*/cpp/tests/models/g170*.bin.gz",
)
_UNDER_KATRAIN = (
    "lib/python3*/*-packages/katrain/models/*",  # pip, pipx and uv
    "Lib/site-packages/katrain/models/*",  # the same on Windows
    "katrain/models/*",  # pip's --target
)


def installed_files() -> list[Path]:
    """Return the files in the usual places, or else in the folders that FOLDERS_VARIABLE names. None is opened."""
    if (folders := os.environ.get(FOLDERS_VARIABLE)) is None:
        places = dict.fromkeys(_usual_places())
    else:
        places = dict.fromkeys((folder, "*") for folder in folders.split(os.pathsep) if folder)
    patterns = (os.path.join(glob.escape(os.path.expanduser(folder)), pattern) for folder, pattern in places)
    names = (name for pattern in patterns for name in sorted(glob.glob(pattern)))
    return [Path(name) for name in names if name.endswith(SUFFIXES) and os.path.isfile(name)]


def _usual_places() -> Iterator[tuple[str, str]]:
    """Yield folders, each with a pattern for the files in it."""
    for folder in _FOLDERS:
        yield folder, "*"
    if package := find_spec("katrain"):
        for folder in package.submodule_search_locations or ():
            yield folder, "models/*"
    if katrain := _program_folder("katrain"):
        for pattern in _UNDER_KATRAIN:
            yield str(katrain.parent), pattern
    prefixes = [*_PREFIXES, sys.prefix]
    if katago := _program_folder("katago"):
        prefixes.append(str(katago.parent))
        if katago.name != "bin":  # an unpacked release, whose users keep networks beside the program
            yield str(katago), "*"
    for prefix in prefixes:
        for pattern in _UNDER_KATAGO:
            yield prefix, pattern


def _program_folder(name: str) -> Path | None:
    program = shutil.which(name)
    return Path(program).resolve().parent if program else None
