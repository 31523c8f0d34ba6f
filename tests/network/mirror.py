"""A loopback server for downloads. The folder in the address says how it behaves."""

import hashlib
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

from click.testing import CliRunner

from goengine.cli.main import main
from goengine.network.catalogue import DOWNLOADS

CONTENT = bytes(range(251)) * 1000
BODIES = {"good": CONTENT, "no-ranges": CONTENT, "cut": CONTENT, "wrong": CONTENT[::-1], "long": CONTENT + b"!"}
CUT = 100_000  # the most that "cut" sends at a time
SERVED = ("b10c128", "b10c384")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, folder, name = self.path.split("/")
        if folder == "moved":
            return self.reply(302, b"", Location=f"/good/{name}")
        start = int(self.headers.get("Range", "0").removeprefix("bytes=").removesuffix("-"))
        self.server.starts.append(start)
        if folder not in BODIES or name not in [DOWNLOADS[each].file_name for each in SERVED]:
            return self.send_error(404)
        body = BODIES[folder]
        if not start or folder == "no-ranges":
            return self.reply(200, body)
        if start >= len(body):
            return self.send_error(416)
        self.reply(206, body[start:], **{"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"})

    def reply(self, status, body, **headers):
        self.send_response(status)
        for key, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body[:CUT] if self.path.startswith("/cut/") else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch):
    """Yield a server with a `url`, and the first byte that each request asked for in `starts`."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.starts = []
        for name, download in list(DOWNLOADS.items()):
            served = {"size": len(CONTENT), "sha256": hashlib.sha256(CONTENT).hexdigest()} if name in SERVED else {}
            monkeypatch.setitem(DOWNLOADS, name, replace(download, folder_url=f"{server.url}/good/", **served))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("GOENGINE_NETWORKS_URL")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def networks(*words):
    return CliRunner().invoke(main, ["networks", *map(str, words)], catch_exceptions=False)


def lookalike(folder, name, file_name=None):
    """Make an empty file with the size of a network of the catalogue, and by default its published name."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (file_name or DOWNLOADS[name].file_name)
    with path.open("wb") as file:
        file.truncate(DOWNLOADS[name].size)
    return path
