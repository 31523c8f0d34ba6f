"""Where goengine keeps its files, and how it writes them."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs


def cache_folder() -> Path:
    """Return the folder for compiled code. It may be deleted at any time."""
    return Path(os.environ.get("GOENGINE_CACHE_DIR") or platformdirs.user_cache_dir("goengine", appauthor=False))


def data_folder() -> Path:
    """Return the folder for downloaded networks."""
    return Path(os.environ.get("GOENGINE_DATA_DIR") or platformdirs.user_data_dir("goengine", appauthor=False))


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` when the block ends, and vanishes if the block raises."""
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a reader, or a crash, finds the old content or the new and never a part."""
    with atomic_writer(path) as file:
        file.write(content)


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_atomically(path, f"{json.dumps(content, indent=2)}\n".encode())
