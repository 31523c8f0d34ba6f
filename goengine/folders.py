"""The folder of a match, a tuning or a training run, which can be killed at any moment and resumed.

A JSON file in it, the manifest, holds the format's version and the settings that cannot change.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from goengine.errors import GoError
from goengine.files import write_json
from goengine.locks import locked

VERSION = 1


class Folder:
    """A folder that this process holds. Get one from `open_folder`."""

    def __init__(self, manifest: Path, noun: str) -> None:
        self.manifest = manifest
        self.stored: dict[str, Any] = {}  # the manifest as it was found, without the version
        self._noun = noun
        if manifest.exists():
            with reading(manifest):
                self.stored = dict(json.loads(manifest.read_bytes()))
                version = self.stored.pop("version")
            if version != VERSION:
                raise GoError(f"{manifest} is in format {version!r}, and this goengine reads only format {VERSION}")

    def check_settings(self, settings: dict[str, Any]) -> None:
        """Raise GoError if the folder was started with other settings."""
        if not self.manifest.exists():
            return
        with reading(self.manifest):
            stored = dict(self.stored.get("settings", self.stored))  # A training run's are at the top.
            if not stored:
                raise ValueError
        for name in settings | stored:
            if stored.get(name) != settings.get(name):
                was, now = (json.dumps(each.get(name), ensure_ascii=False) for each in (stored, settings))
                change = f"{name} was {was}, and is now {now}"
                raise GoError(f"{self.manifest.parent} holds a {self._noun} with other settings: {change}")

    def write_manifest(self, content: dict[str, Any]) -> None:
        write_json(self.manifest, {"version": VERSION, **content})


@contextmanager
def open_folder(manifest: Path, noun: str) -> Iterator[Folder]:
    """Create or reopen a manifest's folder, keep other processes out, and clear away what a killed one left."""
    path = manifest.parent
    path.mkdir(parents=True, exist_ok=True)
    if not manifest.exists() and any(not entry.name.startswith(".") for entry in path.iterdir()):
        raise GoError(f"{path} is not empty, and holds no {noun}")
    with locked(path, noun):
        folder = Folder(manifest, noun)
        for leftover in path.rglob(".*.partial") if folder.stored else ():
            leftover.unlink()
        yield folder


@contextmanager
def reading(path: Path, advice: str = "") -> Iterator[None]:
    """Report whatever goes wrong in making sense of a file as damage to it."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise GoError(f"{path} is damaged{advice}") from error
