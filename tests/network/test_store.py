import gzip

import pytest

from goengine.network.catalogue import BUILTIN, find_network, known_networks
from tests.network.mirror import CONTENT, networks
from tests.network.models import KataGoWriter

KATAGO = KataGoWriter(15).content


@pytest.fixture
def add(tmp_path, data):
    def add(file_name, content, *options):
        (tmp_path / file_name).write_bytes(content)
        return networks("add", tmp_path / file_name, *options)

    return add


@pytest.mark.parametrize(
    ("file_name", "content", "options", "stored"),
    [
        ("v1.2.bin.gz", gzip.compress(KATAGO), [], "v1.2.bin.gz"),
        ("My net (1).TXT.GZ", gzip.compress(KATAGO), [], "My-net-1.txt.gz"),
        ("best.npz", BUILTIN.read_bytes(), ["--name", "mine"], "mine.npz"),
    ],
    ids=["stem", "odd stem", "named"],
)
def test_a_file_is_copied_and_named(add, tmp_path, data, file_name, content, options, stored):
    result = add(file_name, content, *options)
    (tmp_path / file_name).unlink()

    assert result.stdout == f"{data / stored}\n"
    assert find_network(result.stderr.split()[-1]).read_bytes() == content


def test_a_known_file_gets_its_catalogue_name_and_needs_no_download(add, mirror):
    add("download", CONTENT)

    assert known_networks()["b10c128"].read_bytes() == CONTENT
    assert (networks("get").exit_code, mirror.starts) == (0, [])


def test_a_known_file_that_was_unpacked_is_known_by_the_name_inside(add):
    unpacked = KATAGO.replace(b"small-test-model", b"g170-b10c128-s1141046784-d204142634")

    add("model.bin", unpacked)

    assert known_networks()["b10c128"].read_bytes() == unpacked


def test_a_name_is_never_taken_from_another_network(add, data):
    statuses = [add("mine.bin", KATAGO).exit_code, add("mine.bin", KATAGO).exit_code]
    statuses.append(networks("add", data / "mine.bin.gz").exit_code)

    assert statuses == [0, 0, 0]
    assert "already named mine" in add("mine.npz", BUILTIN.read_bytes()).stderr
    assert find_network("mine").read_bytes() == KATAGO


@pytest.mark.parametrize("name", ["", "../up", "two words", "-x", "x" * 101, "auto", "builtin", "B10c384"])
def test_bad_and_reserved_names_are_refused(add, data, name):
    result = add("model.bin", KATAGO, "--name", name)

    assert (result.exit_code, "--name" in result.stderr, list(data.iterdir())) == (1, True, [])


def test_only_a_network_is_adopted(add, tmp_path, data):
    assert "cannot load the network" in add("page.bin.gz", b"<html>").stderr
    assert "is a folder" in networks("add", tmp_path).stderr
    assert "there is no file" in networks("add", tmp_path / "absent").stderr
    assert list(data.iterdir()) == []
