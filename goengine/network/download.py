"""Downloading a network of the catalogue. What has arrived is kept, so that another try resumes."""

import os
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from goengine import __version__
from goengine.errors import GoError
from goengine.locks import locked
from goengine.network.catalogue import Download
from goengine.network.store import check_replaceable, sha256_of

_CHUNK_BYTES = 1 << 16
_SILENCE_SECONDS = 30
_POLL_SECONDS = 0.1

Progress = Callable[[int], None]  # is told how many of the file's bytes are here


class _WrongContent(GoError):
    """What has arrived cannot become the right file."""


def fetch(download: Download, folder_url: str | None = None, progress: Progress = lambda size: None) -> None:
    """Download, check and store a network, unless it is stored already. `folder_url` names a mirror."""
    if sha256_of(download.path) == download.sha256:
        return
    url = f"{(folder_url or download.folder_url).rstrip('/')}/{download.file_name}"
    if not url.lower().startswith(("http://", "https://")):
        raise GoError(f"{folder_url!r} is not an http or https address")
    check_replaceable(download)
    partial = partial_path(download)
    partial.parent.mkdir(parents=True, exist_ok=True)
    with _lock(partial, progress):
        if sha256_of(download.path) == download.sha256:  # Another process has fetched it meanwhile.
            return
        if partial.exists():
            # The fault may lie in the part that was here, so it is worth starting afresh.
            with suppress(_WrongContent):
                _complete(partial, download, url, progress)
        if not partial.exists():
            _complete(partial, download, url, progress)
        partial.replace(download.path)


def partial_path(download: Download) -> Path:
    """Return where a download is kept until it is whole and checked."""
    return download.path.parent / ".downloads" / download.name / "partial"


def _lock(partial: Path, progress: Progress) -> ExitStack:
    """Wait for any other process that is fetching the same network, and report its progress."""
    stack = ExitStack()
    while True:
        with suppress(GoError):
            stack.enter_context(locked(partial.parent, "download"))
            return stack
        with suppress(FileNotFoundError):
            progress(partial.stat().st_size)
        time.sleep(_POLL_SECONDS)


def _complete(partial: Path, download: Download, url: str, progress: Progress) -> None:
    """Fetch the rest of a file and check it. Delete it if it is wrong, but not if it is only short."""
    most = download.size + download.size_margin
    with partial.open("ab") as file:
        size = file.tell()
        for offset, chunk in _chunks(url, size):
            if offset != size:
                file.truncate(offset)
            file.write(chunk)
            size = offset + len(chunk)
            if size > most:
                break
            progress(size)
        file.flush()
        os.fsync(file.fileno())
    if size < download.size - download.size_margin:
        raise GoError(f"{url} ended after {size:,} of {download.size:,} bytes; another try will resume there")
    if sha256_of(partial) != download.sha256:
        partial.unlink()
        fault = f"is longer than the expected {download.size:,} bytes" if size > most else "has the wrong SHA-256"
        raise _WrongContent(f"{url} {fault}, so it was not stored")


def _chunks(url: str, start: int) -> Iterator[tuple[int, bytes]]:
    """Yield a file's pieces with their offsets: from `start`, or from 0 if the server ignores ranges."""
    headers = {"User-Agent": f"goengine/{__version__}"} | ({"Range": f"bytes={start}-"} if start else {})
    try:
        with urlopen(Request(url, headers=headers), timeout=_SILENCE_SECONDS) as response:
            offset = start if response.status == HTTPStatus.PARTIAL_CONTENT else 0
            while chunk := response.read(_CHUNK_BYTES):
                yield offset, chunk
                offset += len(chunk)
    except HTTPError as error:
        if error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # That one says that there is no more.
            raise GoError(f"cannot download {url}: the server answered {error.code} {error.reason}") from error
    except URLError as error:
        if isinstance(error.reason, ssl.SSLCertVerificationError):
            raise GoError(
                f"cannot verify the certificate of {url}: {error.reason.verify_message}; on macOS, run "
                '"Install Certificates.command" in Python\'s folder in Applications; elsewhere, update the '
                "system's certificates, or name a file of them in SSL_CERT_FILE"
            ) from error
        raise GoError(f"cannot reach {url}: {getattr(error.reason, 'strerror', None) or error.reason}") from error
    except (OSError, HTTPException, ValueError) as error:
        raise GoError(f"cannot download {url}: {' '.join(str(error).split())}") from error
