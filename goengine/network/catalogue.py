"""The networks that have a short name: where they are kept, and how they are downloaded."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from goengine import __version__
from goengine.errors import GoError
from goengine.files import atomic_writer, data_folder

BUILTIN = Path(__file__).parents[1] / "data" / "builtin.npz"
BUILTIN_NAME = "builtin"
DEFAULT_DOWNLOAD = "b10c128"

_SUFFIXES = (".npz", ".bin.gz", ".txt.gz")
_CHUNK_BYTES = 1 << 16
_SILENCE_SECONDS = 30


@dataclass(frozen=True)
class Download:
    name: str
    description: str
    folder_url: str
    file_name: str
    size: int  # in bytes
    sha256: str

    @property
    def path(self) -> Path:
        """Where the network is stored, once it has been downloaded."""
        return data_folder() / f"{self.name}.bin.gz"


DOWNLOADS = {
    "b10c128": Download(
        name="b10c128",
        description="KataGo g170, 10 blocks of 128 channels (CC0)",
        folder_url="https://katagoarchive.org/g170/neuralnets/",
        file_name="g170e-b10c128-s1141046784-d204142634.bin.gz",
        size=11_138_361,
        sha256="1a8e05a4ea3fca20dab79410cbb566c760767fcdd2fa0b701cfe259a84cc8b04",
    ),
}


def stored_networks() -> dict[str, Path]:
    """Return the networks that are on this machine, by short name. Any network file in the data folder has one."""
    found = {BUILTIN_NAME: BUILTIN}
    for suffix in _SUFFIXES:
        for path in sorted(data_folder().glob(f"*{suffix}")):
            if path.is_file():
                found.setdefault(path.name.removesuffix(suffix), path)
    return found


def find_network(name_or_path: str | Path) -> Path:
    """Return the file that a path or a short name stands for. Nothing is downloaded."""
    name, path = str(name_or_path), Path(name_or_path)
    if path.is_file():
        return path
    stored = stored_networks()
    if name in stored:
        return stored[name]
    if name in DOWNLOADS:
        raise GoError(f"the network {name} is not downloaded yet; run: goengine networks get {name}")
    if name and path.is_dir():
        raise GoError(f"{name!r} is a folder, not a network file")
    raise GoError(f"{name!r} is neither a network file nor one of the names {', '.join({**stored, **DOWNLOADS})}")


def is_intact(download: Download) -> bool:
    """Return whether the network is stored, with the right content."""
    if not download.path.is_file():
        return False
    with download.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == download.sha256


def fetch(download: Download, folder_url: str | None = None, advance: Callable[[int], None] | None = None) -> None:
    """Download, check and store a network, telling `advance` the size of each piece. A failure stores nothing."""
    url = f"{(folder_url or download.folder_url).rstrip('/')}/{download.file_name}"
    if not url.lower().startswith(("http://", "https://")):
        raise GoError(f"{folder_url!r} is not an http or https address")
    download.path.parent.mkdir(parents=True, exist_ok=True)
    digest, received = hashlib.sha256(), 0
    with atomic_writer(download.path) as file:
        for chunk in _chunks(url):
            received += len(chunk)
            if received > download.size:
                raise GoError(f"{url} is longer than the expected {download.size:,} bytes")
            digest.update(chunk)
            file.write(chunk)
            if advance:
                advance(len(chunk))
        if received < download.size:
            raise GoError(f"{url} ended after {received:,} of {download.size:,} bytes")
        if digest.hexdigest() != download.sha256:
            raise GoError(f"{url} has the wrong SHA-256, so it was not stored")


def _chunks(url: str) -> Iterator[bytes]:
    # These take 30 ms to import, which every start of the engine would pay.
    from http.client import HTTPException
    from urllib.error import HTTPError, URLError
    from urllib.request import Request, urlopen

    try:
        request = Request(url, headers={"User-Agent": f"goengine/{__version__}"})
        with urlopen(request, timeout=_SILENCE_SECONDS) as response:
            while chunk := response.read(_CHUNK_BYTES):
                yield chunk
    except HTTPError as error:
        raise GoError(f"cannot download {url}: the server answered {error.code} {error.reason}") from error
    except URLError as error:
        raise GoError(f"cannot reach {url}: {getattr(error.reason, 'strerror', None) or error.reason}") from error
    except (OSError, HTTPException, ValueError) as error:
        raise GoError(f"cannot download {url}: {' '.join(str(error).split())}") from error
