import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

SCRIPT = "from goengine.outer import outer; print(outer(20), sum(outer.stats.cache_hits.values()))"
HEAD = "from goengine.jit.kernel import kernel\n"


@pytest.fixture
def package(tmp_path):
    """A copy of the cache's code, with a kernel that calls one in another file."""
    folder = tmp_path / "goengine"
    shutil.copytree(ROOT / "goengine" / "jit", folder / "jit")
    shutil.copy(ROOT / "goengine" / "files.py", folder)
    (folder / "__init__.py").touch()
    (folder / "inner.py").write_text(f"{HEAD}@kernel\ndef inner(x): return x + 1\n")
    (folder / "outer.py").write_text(
        f"{HEAD}from goengine.inner import inner\n@kernel\ndef outer(x): return 2 * inner(x)\n"
    )
    return folder


def run(package):
    environment = os.environ | {"GOENGINE_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-c", SCRIPT]
    return subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True).stdout.strip()


def test_a_second_start_is_warm_until_a_callee_changes(package):
    assert [run(package), run(package)] == ["42 0", "42 1"]

    (package / "inner.py").write_text(f"{HEAD}@kernel\ndef inner(x): return x + 2\n")

    assert run(package) == "44 0"


def test_a_damaged_cache_is_rebuilt(package):
    run(package)
    for path in (package.parent / "cache" / "kernels").iterdir():
        path.write_bytes(path.read_bytes()[:-100])

    assert [run(package), run(package)] == ["42 0", "42 1"]


def test_a_cache_that_cannot_be_written_only_costs_time(package):
    (package.parent / "cache").write_text("a file, where the folder should be")

    assert run(package) == "42 0"
