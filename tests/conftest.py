import signal

import pytest


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every program that a test starts and then interrupts.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def only_the_built_in_network(tmp_path_factory):
    """Hide this machine's networks from the tests and the programs that they start, and refuse any real download."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOENGINE_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        patch.setenv("GOENGINE_NETWORK_FOLDERS", str(tmp_path_factory.mktemp("no-networks")))
        patch.setenv("GOENGINE_NETWORKS_URL", "no mirror")
        yield


@pytest.fixture
def data(tmp_path, monkeypatch):
    """An empty data folder of this test's own."""
    monkeypatch.setenv("GOENGINE_DATA_DIR", str(tmp_path / "data"))
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def mirror(data, monkeypatch):
    """A loopback server that stands in for the makers' own."""
    from tests.network.mirror import serving

    with serving(monkeypatch) as server:
        yield server
