"""Folders that a long job keeps to itself."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goengine.errors import GoError


def claim_folder(manifest: Path, refusal: str) -> None:
    """Create a manifest's folder. Raise GoError, ending in `refusal`, if it has other files and no manifest."""
    folder = manifest.parent
    folder.mkdir(parents=True, exist_ok=True)
    if not manifest.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise GoError(f"{folder} is not empty, and {refusal}")


@contextmanager
def locked(folder: Path, occupant: str) -> Iterator[None]:
    """Hold a lock that the system releases when this process ends, however it ends."""
    with (folder / ".lock").open("ab") as lock:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError) as error:
            raise GoError(f"another {occupant} is running in {folder}") from error
        yield
