"""Compiled kernels on disk.

numba's own cache misses an edit to a callee in another file, and its index can be corrupted by two processes that fill
it at once. Here each compiled signature is one checksummed file, written atomically, whose name covers everything
that went into it. A file that is missing, damaged or cannot be written only costs a compilation.
"""

import hashlib
import logging
import pickle
import re
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numba
import numpy as np
from numba.core import compiler, serialize
from numba.core.caching import NullCache

from goengine.files import cache_folder, write_atomically

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (goengine[\w.]*) import", re.MULTILINE)
_CHECKSUM_BYTES = 32
_UNUSED_SECONDS = 30 * 24 * 3600
_REMEDY = "Every start will compile again, until GOENGINE_CACHE_DIR names a folder that can be written."


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""


@cache
def source_digest(module: str) -> str:
    """Return a hash of a module's source and of all that it imports with `from goengine.x.y import name`."""
    source = _source(module)
    imported = [source_digest(name.decode()) for name in _IMPORT.findall(source)]
    return hashlib.sha256(source + "".join(imported).encode()).hexdigest()


@cache
def _prepare(folder: Path) -> None:
    """Create the folder, and delete what older versions left in it."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                path.unlink()


class KernelCache(NullCache):
    """The cache of one function, in the form that a numba dispatcher expects."""

    write_failure: ClassVar[str | None] = None  # why this process could not keep some compiled code

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = module, name

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
        key = repr((source_digest(self._module), str(signature), codegen.magic_tuple(), versions))
        return cache_folder() / "kernels" / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context.codegen())
        try:
            content = path.read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        with suppress(OSError):
            path.touch()
        return compiler.CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        payload = serialize.dumps(result._reduce())
        path = self._path(signature, result.codegen)
        try:
            _prepare(path.parent)
            write_atomically(path, hashlib.sha256(payload).digest() + payload)
        except OSError as error:
            if not KernelCache.write_failure:
                KernelCache.write_failure = f"compiled code cannot be kept in {cache_folder()}: {error.strerror}"
                logging.getLogger(__name__).warning("Warning: %s. %s", KernelCache.write_failure, _REMEDY)
