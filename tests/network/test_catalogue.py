import hashlib
import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from goengine.cli.main import main
from goengine.errors import GoError
from goengine.network.catalogue import DOWNLOADS, find_network

CONTENT = bytes(range(256)) * 1000
BODIES = {"good": CONTENT, "cut": CONTENT[:1000], "wrong": CONTENT[::-1], "long": CONTENT + b"!"}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        _, folder, name = self.path.split("/")
        self.server.requests += 1
        if folder not in BODIES or name != DOWNLOADS["b10c128"].file_name:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(max(len(BODIES[folder]), len(CONTENT))))
        self.end_headers()
        self.wfile.write(BODIES[folder])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Point the catalogue itself at a loopback server, so that no test can reach the real host."""
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", 0
        digest = hashlib.sha256(CONTENT).hexdigest()
        entry = replace(DOWNLOADS["b10c128"], folder_url=f"{server.url}/good/", size=len(CONTENT), sha256=digest)
        monkeypatch.setitem(DOWNLOADS, "b10c128", entry)
        monkeypatch.setenv("GOENGINE_DATA_DIR", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("GOENGINE_NETWORKS_URL", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def networks(*words):
    return CliRunner().invoke(main, ["networks", *words], catch_exceptions=False)


def test_nothing_is_downloaded_unasked(server):
    with pytest.raises(GoError, match="goengine networks get b10c128"):
        find_network("b10c128")

    assert "not downloaded" in networks("list").stdout
    assert server.requests == 0


def test_get_stores_the_network_under_its_short_name_once(server):
    printed = networks("get").stdout.strip()

    assert (str(find_network("b10c128")), find_network("b10c128").read_bytes()) == (printed, CONTENT)
    assert printed in networks("list").stdout
    assert (networks("get", "b10c128").exit_code, server.requests) == (0, 1)


def test_get_replaces_a_damaged_copy():
    networks("get")
    find_network("b10c128").write_bytes(b"damaged")

    networks("get")

    assert find_network("b10c128").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("folder", "message"),
    [("missing", "404"), ("cut", "ended after 1,000 of 256,000"), ("wrong", "SHA-256"), ("long", "longer than")],
)
def test_a_bad_download_gets_one_line_and_stores_nothing(server, tmp_path, folder, message):
    result = networks("get", "--from", f"{server.url}/{folder}")

    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert list((tmp_path / "data").iterdir()) == []


def test_an_unreachable_mirror_is_named(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("GOENGINE_NETWORKS_URL", url)

        assert f"cannot reach {url}" in networks("get").stderr


def test_bad_names_and_addresses_are_refused(server):
    assert "choose from b10c128" in networks("get", "b99").stderr
    assert "not an http" in networks("get", "--from", "some/folder").stderr
    assert server.requests == 0


def test_a_path_comes_before_a_name_and_any_stored_file_has_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "mine.txt.gz").touch()
    assert find_network("mine") == tmp_path / "data" / "mine.txt.gz"

    (tmp_path / "mine").touch()
    assert find_network("mine").resolve() == tmp_path / "mine"


def test_the_built_in_network_has_a_name_and_is_small():
    assert 0 < find_network("builtin").stat().st_size < 4_000_000
    assert "builtin" in networks("list").stdout


@pytest.mark.parametrize(
    ("name", "message"), [("nothing.bin.gz", "names builtin, b10c128"), ("", "neither"), (".", "folder")]
)
def test_anything_else_is_an_error(name, message):
    with pytest.raises(GoError, match=message):
        find_network(name)
