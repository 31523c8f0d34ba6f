"""The lock by which a long job keeps a folder to itself."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goengine.errors import GoError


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
