"""Compiled kernels on disk.

Each is one checksummed file, written atomically, whose name covers everything that went into it, so processes can fill
the cache at once. A file that is missing, damaged or cannot be written only costs a compilation.
"""

import hashlib
import logging
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba
import numpy as np
from numba.core.registry import cpu_target

from goengine.files import cache_folder, write_atomically
from goengine.jit.fingerprint import digest

_CHECKSUM_BYTES = 32
_UNUSED_SECONDS = 30 * 24 * 3600
_REMEDY = "Every start will compile again, until GOENGINE_CACHE_DIR names a folder that can be written."

write_failure: str | None = None  # why this process could not keep some compiled code


@cache
def source_digest(folder: Path) -> str:
    """Return a hash of the Python files in and under a folder."""
    return digest(*(hashlib.sha256(path.read_bytes()).digest() for path in sorted(folder.rglob("*.py"))))


@cache
def _toolchain() -> str:
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.version, numba.__version__, np.__version__
    return digest(source_digest(Path(__file__).parent), processor, versions, numba.config.BOUNDSCHECK)


def cache_path(name: str, *key: object) -> Path:
    """Return where to keep something that depends on `key`, and on the compiler and the processor."""
    return cache_folder() / "kernels" / f"{name}-{digest(key, _toolchain())}"


def read(path: Path) -> bytes | None:
    """Return what `write` stored, or None."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    payload = content[_CHECKSUM_BYTES:]
    if hashlib.sha256(payload).digest() != content[:_CHECKSUM_BYTES]:
        return None
    with suppress(OSError):
        path.touch()
    return payload


def write(path: Path, payload: bytes) -> None:
    global write_failure
    try:
        _prepare(path.parent)
        write_atomically(path, hashlib.sha256(payload).digest() + payload)
    except OSError as error:
        if not write_failure:
            write_failure = f"compiled code cannot be kept in {cache_folder()}: {error.strerror}"
            logging.getLogger(__name__).warning("Warning: %s. %s", write_failure, _REMEDY)


@cache
def _prepare(folder: Path) -> None:
    """Create the folder, and delete what older versions left in it."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                path.unlink()
