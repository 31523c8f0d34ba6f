"""Where goengine keeps its files, and how it writes them."""

import errno
import json
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs

_DISK_ERRORS = (errno.EFBIG, errno.ENOSPC, errno.EDQUOT, errno.EIO)  # A failed write raises these, and names no file.


def cache_folder() -> Path:
    """Return the folder for compiled code. It may be deleted at any time."""
    return Path(os.environ.get("GOENGINE_CACHE_DIR") or platformdirs.user_cache_dir("goengine", appauthor=False))


def data_folder() -> Path:
    """Return the folder for downloaded networks."""
    return Path(os.environ.get("GOENGINE_DATA_DIR") or platformdirs.user_data_dir("goengine", appauthor=False))


def writable_status(path: Path) -> os.stat_result | None:
    """Return the status of what a path leads to, or None if nothing is there. Raise OSError if it is read-only."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    # The system lets root write anything, but a file that nobody may write was protected on purpose.
    if not (os.access(path, os.W_OK) and status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)):
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    return status


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` when the block ends, and vanishes if the block raises.

    A link is followed, and the file keeps its mode and its owner. A device or a pipe is written directly.
    """
    status = writable_status(path)
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    is_special = status and not stat.S_ISREG(status.st_mode)
    try:
        with path.open("wb") if is_special else _replacing(target, partial, status) as file:
            yield file
    except OSError as error:
        if error.filename == str(partial) or (error.filename is None and error.errno in _DISK_ERRORS):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


@contextmanager
def _replacing(target: Path, partial: Path, status: os.stat_result | None) -> Iterator[BinaryIO]:
    try:
        with partial.open("xb") as file:
            if status:
                _inherit(partial, status)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def _inherit(path: Path, status: os.stat_result) -> None:
    """Give a file another's owner and mode, as far as this user and the file system allow."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, status.st_uid, status.st_gid)
    with suppress(OSError):
        path.chmod(stat.S_IMODE(status.st_mode))


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a reader, or a crash, finds the old content or the new and never a part."""
    with atomic_writer(path) as file:
        file.write(content)


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_atomically(path, f"{json.dumps(content, indent=2)}\n".encode())
