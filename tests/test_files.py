import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from goengine.files import atomic_writer, write_atomically

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs links, pipes or modes")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old"
    path.write_bytes(b"old")
    return path


def test_a_failed_write_leaves_the_old_content_and_nothing_else(old, tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_writer(old) as file:
        file.write(b"half")
        raise KeyboardInterrupt

    assert (old.read_bytes(), list(tmp_path.iterdir())) == (b"old", [old])


@posix
@pytest.mark.parametrize("target", ["old", "absent"])
def test_a_link_is_written_through(old, tmp_path, target):
    link = tmp_path / "link"
    link.symlink_to(target)

    write_atomically(link, b"new")

    assert link.is_symlink() and (tmp_path / target).read_bytes() == b"new"


@posix
def test_a_pipe_is_written_and_stays_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)

    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        write_atomically(pipe, b"new")

    assert received.result() == b"new" and pipe.is_fifo()


@posix
@pytest.mark.parametrize("mode", [0o600, 0o775])
def test_a_file_keeps_its_mode(old, mode):
    old.chmod(mode)

    write_atomically(old, b"new")

    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"new", mode)


def test_a_read_only_file_is_refused(old):
    old.chmod(0o444)

    with pytest.raises(PermissionError, match="read-only"):
        write_atomically(old, b"new")

    assert old.read_bytes() == b"old"


def test_an_error_names_the_file_and_not_its_stand_in(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        write_atomically(tmp_path / "absent" / "new", b"new")

    assert caught.value.filename == str(tmp_path / "absent" / "new")


@posix
def test_a_file_that_grows_too_large_is_named(old):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(OSError, match="too large") as caught:
            write_atomically(old, bytes(100))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert (caught.value.filename, old.read_bytes()) == (str(old), b"old")
