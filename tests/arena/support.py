"""Commands for scripted engines, and what their logs tell."""

import os
import sys
import time
from pathlib import Path

import pytest

from goengine.arena.client import join_command

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def join(words):
    return join_command([str(word) for word in words])


def fake(*flags, replies=None, **options):
    """Return the command of a fake engine. `replies` maps the start of a GTP command to a reply or a misdeed."""
    words = [sys.executable, "-S", Path(__file__).with_name("fake_engine.py"), *flags]
    words += [f"--{name}={value}" for name, value in options.items()]
    return join(words + [word for pair in (replies or {}).items() for word in ("--reply", *pair)])


def logs(folder):
    """Return the commands that each engine received, by its process id."""
    return {int(path.name): path.read_text().splitlines() for path in folder.iterdir() if path.name.isdigit()}


def is_running(pid):
    try:
        os.kill(pid, 0)
        # In a container, nobody may be there to collect an orphan that has ended.
        return sys.platform != "linux" or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)
