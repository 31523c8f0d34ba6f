import os
import re
import subprocess
import sys

import pytest

from goengine.errors import GoError
from goengine.network import installed
from goengine.network.catalogue import BUILTIN, DOWNLOADS, find_network, known_networks, stored_networks
from goengine.network.store import sha256_of
from tests.network.mirror import lookalike, networks
from tests.support import ROOT, katago_network

pytestmark = pytest.mark.usefixtures("data")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A folder that stands for a machine with nothing installed. Its name would confuse a careless pattern."""
    root = tmp_path / "[machine]"
    (root / "path").mkdir(parents=True)
    monkeypatch.delenv("GOENGINE_NETWORK_FOLDERS")
    monkeypatch.setenv("HOME", str(root / "home"))
    monkeypatch.setenv("PATH", str(root / "path"))
    monkeypatch.setattr(sys, "path", [str(root / "site-packages")])
    monkeypatch.setattr(sys, "prefix", str(root / "python"))
    monkeypatch.setattr(installed, "_PREFIXES", [str(root / "usr")])
    monkeypatch.setattr(installed, "_FOLDERS", [folder for folder in installed._FOLDERS if folder.startswith("~")])
    return root


def test_a_path_comes_before_a_name_and_any_stored_file_has_a_name(tmp_path, data, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (data / "mine.txt.gz").touch()
    assert find_network("mine") == find_network("Mine") == data / "mine.txt.gz"

    (tmp_path / "mine").touch()
    assert find_network("mine").resolve() == tmp_path / "mine"


def test_the_built_in_network_has_a_name_and_is_small():
    assert 0 < find_network("builtin").stat().st_size < 8_000_000


@pytest.mark.parametrize(
    ("name", "message"), [("nothing.bin.gz", "names builtin, b10c128"), ("", "neither"), (".", "folder")]
)
def test_anything_else_is_an_error(name, message):
    with pytest.raises(GoError, match=message):
        find_network(name)


def test_the_list_has_a_name_a_size_and_a_place_on_every_line(tmp_path, monkeypatch):
    theirs = lookalike(tmp_path / "theirs", "b10c384")
    monkeypatch.setenv("GOENGINE_NETWORK_FOLDERS", f"{tmp_path / 'absent'}{os.pathsep}{theirs.parent}")

    rows = {name: rest for name, *rest in (line.split(maxsplit=3) for line in networks("list").stdout.splitlines())}

    assert set(rows) == {"builtin", *DOWNLOADS}
    assert rows["builtin"][2] == str(BUILTIN)
    assert rows["b10c384"] == ["38.2", "MB", str(theirs)]
    assert re.fullmatch(r"11.1 MB not downloaded: .* \(CC0\)", " ".join(rows["b10c128"]))


@pytest.mark.parametrize(
    ("program", "folder"),
    [
        (None, "home/.katrain"),
        (None, "home/.katago"),
        (None, "site-packages/katrain/models"),
        (None, "usr/share/katago/networks"),
        (None, "python/var/katago/weights"),
        ("pipx/katrain/bin/katrain", "pipx/katrain/lib/python3.12/site-packages/katrain/models"),
        ("Cellar/katago/1.17.2/bin/katago", "Cellar/katago/1.17.2/share/katago"),
        ("conda/bin/katago", "conda/etc/conda/test-files/katago/0/cpp/tests/models"),
        ("katago-v1.17.2/katago", "katago-v1.17.2"),
    ],
)
def test_the_networks_of_katago_and_katrain_are_found(machine, program, folder):
    path = lookalike(machine / folder, "b10c128")
    (path.parent / "default_gtp.cfg").touch()
    if program:
        target = machine / program
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch(0o755)
        (machine / "path" / target.name).symlink_to(target)

    assert stored_networks() == known_networks() == {"builtin": BUILTIN, "b10c128": path}


def test_a_file_is_known_by_its_size_and_any_other_has_its_stem(machine, data):
    folder = machine / "home" / ".katrain"
    renamed = lookalike(folder, "b18c384", "default_model.bin.gz")
    rough = lookalike(folder, "b20c256")
    lookalike(folder, "b20c256", "as-large.bin.gz")
    (folder / DOWNLOADS["b10c384"].file_name).write_bytes(b"cut short")
    (folder / "gone.bin.gz").symlink_to("nowhere")
    (data / "9x9.npz").touch()

    assert known_networks() == {"builtin": BUILTIN, "b18c384": renamed, "b20c256": rough}
    assert set(stored_networks()) - set(known_networks()) == {"9x9", "as-large", "b10c384h6nbttflrs"}


def test_our_own_copy_comes_first(machine, data):
    lookalike(machine / "home" / ".katrain", "b10c384")
    ours = lookalike(data, "b10c384")

    assert find_network("b10c384") == find_network("b10c384h6nbttflrs") == ours


def test_looking_for_networks_imports_nothing_heavy(tmp_path):
    path = lookalike(tmp_path / "katrain" / "models", "b10c384")
    (tmp_path / "katrain" / "__init__.py").touch()
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    del environment["GOENGINE_NETWORK_FOLDERS"]
    script = """
import sys, goengine.cli.offer
from goengine.network.installed import installed_files
print(*installed_files(), {"katrain", "numba", "numpy", "ssl"} & set(sys.modules), sep="\\n")
"""

    lines = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).splitlines()

    assert str(path) in lines and lines[-1] == "set()"


@pytest.mark.parametrize("name", ["b10c128", "b10c384"])
def test_the_catalogue_agrees_with_the_real_files_that_peers_have(name):
    download = DOWNLOADS[name]
    katrain_copy = ROOT / ".peers" / "katrain" / "katrain" / "models" / download.file_name
    path = katrain_copy if katrain_copy.exists() else katago_network(download.file_name)

    assert (path.stat().st_size, sha256_of(path)) == (download.size, download.sha256)


def test_every_network_is_documented_with_its_size():
    text = (ROOT / "docs" / "networks.md").read_text(encoding="utf-8")

    assert [name for name, it in DOWNLOADS.items() if f"| `{name}` | {it.size / 1e6:.0f} |" not in text] == []
