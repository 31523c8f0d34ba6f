"""What may go into the data folder, and adopting a user's file. No network that is there is ever lost."""

import hashlib
import re
import shutil
from pathlib import Path

from goengine.errors import GoError
from goengine.files import atomic_writer, data_folder
from goengine.network.catalogue import AUTO, BUILTIN_NAME, DOWNLOADS, Download, own_networks, stem_of
from goengine.network.installed import SUFFIXES

MAX_NAME = 100  # characters


def sha256_of(path: Path) -> str | None:
    """Return a file's SHA-256, or None if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_replaceable(download: Download) -> None:
    """Raise GoError if another network has this one's name. A damaged file may be replaced."""
    present = own_networks().get(download.name)
    if present is None:
        return
    if present == download.path:
        try:
            if _identify(present) == download:
                return
        except GoError:
            return
    raise GoError(f"another network is already named {download.name}; rename or delete {present}")


def adopt(path: Path, name: str | None = None) -> Path:
    """Check a network file, copy it to the data folder, and return the copy. A known one gets its catalogue name."""
    if not path.is_file():
        raise GoError(f"{path} is a folder, not a network file" if path.is_dir() else f"there is no file {path}")
    download = _identify(path)
    if name is None:
        name = download.name if download else "-".join(re.findall(r"\w[\w.+]*", stem_of(path)))
    if download and name.lower() == download.name:
        check_replaceable(download)
        target = download.path
    else:
        _check_name(name)
        suffix = next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), ".bin.gz")
        target = own_networks().get(name, data_folder() / f"{name}{suffix}")
        if target.exists() and sha256_of(target) != sha256_of(path):
            raise GoError(f"another network is already named {name}; choose a name with --name, or delete {target}")
    if not (target.exists() and target.samefile(path)):
        target.parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as source, atomic_writer(target) as copy:
            shutil.copyfileobj(source, copy)
    return target


def _identify(path: Path) -> Download | None:
    """Return which of the catalogue's networks a file holds, if any. Raise GoError if it holds no network."""
    digest = sha256_of(path)
    for download in DOWNLOADS.values():
        if download.sha256 == digest:
            return download
    from goengine.network.loading import load_network  # It imports numba.

    # A browser may have unpacked the file. The name inside it is the published one, but for the run's prefix.
    inner_name = load_network(path).name
    for download in DOWNLOADS.values():
        if inner_name.endswith(stem_of(Path(download.file_name)).removeprefix("g170e-")):
            return download
    return None


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.+-]*", name) or len(name) > MAX_NAME:
        raise GoError(f"{name!r} cannot name a network; give --name up to {MAX_NAME} letters, digits and hyphens")
    if name.lower() in (AUTO, BUILTIN_NAME, *DOWNLOADS):
        raise GoError(f"the name {name} is kept for another network; choose a name with --name")
