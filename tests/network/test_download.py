import shutil
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import HTTPServer

import pytest

from goengine.errors import GoError
from goengine.network.catalogue import BUILTIN, DOWNLOADS, find_network, own_networks
from goengine.network.download import fetch, partial_path
from tests.network.mirror import CONTENT, CUT, Handler, networks

pytestmark = pytest.mark.usefixtures("mirror")


def leave_partial(content):
    path = partial_path(DOWNLOADS["b10c128"])
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    return path


def test_nothing_is_downloaded_unasked(mirror):
    with pytest.raises(GoError, match="goengine networks get b10c128"):
        find_network("b10c128")

    assert "not downloaded" in networks("list").stdout
    assert mirror.starts == []


def test_get_stores_the_network_under_its_short_name_once(mirror):
    printed = networks("get").stdout.strip()

    assert (str(find_network("b10c128")), find_network("b10c128").read_bytes()) == (printed, CONTENT)
    assert printed in networks("list").stdout
    assert (networks("get", "B10c128").exit_code, mirror.starts) == (0, [0])


def test_get_replaces_a_damaged_copy(data):
    (data / "b10c128.bin.gz").write_bytes(b"damaged")

    networks("get")

    assert find_network("b10c128").read_bytes() == CONTENT


@pytest.mark.parametrize("file_name", ["b10c384.bin.gz", "b10c384.npz"])
def test_get_spares_a_users_own_network_of_the_same_name(data, mirror, file_name):
    shutil.copy(BUILTIN, data / file_name)

    assert f"rename or delete {data / file_name}" in networks("get", "b10c384").stderr
    assert ((data / file_name).read_bytes(), mirror.starts) == (BUILTIN.read_bytes(), [])


@pytest.mark.parametrize(
    ("folder", "message", "kept"),
    [
        ("missing", "404", b""),
        ("cut", "ended after 100,000 of 251,000", CONTENT[:CUT]),
        ("wrong", "SHA-256", b""),
        ("long", "longer than", b""),
    ],
    ids=["missing", "cut", "wrong", "long"],
)
def test_a_bad_download_gets_one_line_and_keeps_only_what_may_be_right(mirror, data, folder, message, kept):
    result = networks("get", "--from", f"{mirror.url}/{folder}")

    assert (result.exit_code, result.stderr.count("\n"), mirror.starts) == (1, 1, [0])
    assert message in result.stderr
    assert b"".join(path.read_bytes() for path in data.rglob("*") if path.is_file()) == kept
    assert list(own_networks()) == ["builtin"]


def test_a_download_that_keeps_breaking_gets_there_in_the_end(mirror):
    statuses = [networks("get", "--from", f"{mirror.url}/cut").exit_code for _ in range(3)]

    assert (statuses, mirror.starts) == ([1, 1, 0], [0, CUT, 2 * CUT])
    assert find_network("b10c128").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("folder", "partial", "starts"),
    [
        pytest.param("moved", CONTENT[:1000], [1000], id="redirected"),
        pytest.param("no-ranges", CONTENT[:1000], [1000], id="ranges ignored"),
        pytest.param("good", b"?" * 1000, [1000, 0], id="damaged"),
        pytest.param("good", CONTENT, [251_000], id="whole"),
        pytest.param("good", CONTENT * 2, [502_000, 0], id="too long"),
    ],
)
def test_any_partial_file_ends_as_the_right_one(mirror, folder, partial, starts):
    path = leave_partial(partial)

    networks("get", "--from", f"{mirror.url}/{folder}")

    assert (find_network("b10c128").read_bytes(), mirror.starts, path.exists()) == (CONTENT, starts, False)


def test_a_size_that_is_only_roughly_known_leaves_it_to_the_sum(mirror):
    rough = replace(DOWNLOADS["b10c128"], size=250_000, size_margin=5000)

    with pytest.raises(GoError, match="SHA-256"):
        fetch(rough, f"{mirror.url}/wrong")
    fetch(rough)

    assert rough.path.read_bytes() == CONTENT


def test_of_two_downloads_at_once_the_second_waits_for_the_first(mirror):
    download = DOWNLOADS["b10c128"]
    started = threading.Event()
    waiting = threading.Event()

    def hold(size):
        started.set()
        assert waiting.wait(30)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(fetch, download, progress=hold)
        assert started.wait(30)
        fetch(download, progress=lambda size: waiting.set())
        first.result()

    assert (download.path.read_bytes(), mirror.starts) == (CONTENT, [0])


def test_an_unreachable_mirror_is_named_and_costs_no_progress(monkeypatch):
    partial = leave_partial(CONTENT[:1000])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("GOENGINE_NETWORKS_URL", url)

        assert f"cannot reach {url}" in networks("get").stderr
    assert partial.read_bytes() == CONTENT[:1000]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_an_untrusted_certificate_is_explained(tmp_path):
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()

        (line,) = networks("get", "--from", f"https://127.0.0.1:{server.server_port}").stderr.splitlines()

    assert "cannot verify the certificate" in line and "Install Certificates.command" in line


def test_bad_names_and_addresses_are_refused(mirror):
    assert "choose from b10c128, b10c384" in networks("get", "b99").stderr
    assert "not an http" in networks("get", "--from", "some/folder").stderr
    assert mirror.starts == []
