import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

# It prints a result, and then what it had to compile.
SCRIPT = """
from goengine.jit import compiler
compiled, compile_unit = [], compiler.compile_unit
compiler.compile_unit = lambda function, *rest: compiled.append(function.__name__) or compile_unit(function, *rest)
from goengine.outer import outer
print(outer(20), *sorted(compiled))
"""
HEAD = "from goengine.jit.kernel import inline, kernel\n"
INNER = f"{HEAD}STEP = 1\n@kernel\ndef inner(x): return x + STEP\n@inline\ndef twice(x): return 2 * x\n"
OUTER = f"{HEAD}from goengine.inner import inner, twice\n@kernel\ndef outer(x): return twice(inner(x))\n"


@pytest.fixture
def package(tmp_path):
    """A copy of the compiler, with a kernel that calls functions in another file."""
    folder = tmp_path / "goengine"
    shutil.copytree(ROOT / "goengine" / "jit", folder / "jit")
    shutil.copy(ROOT / "goengine" / "files.py", folder)
    (folder / "__init__.py").touch()
    (folder / "inner.py").write_text(INNER)
    (folder / "outer.py").write_text(OUTER)
    return folder


def run(package):
    environment = os.environ | {"GOENGINE_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-c", SCRIPT]
    return subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True).stdout.strip()


def test_an_edit_compiles_only_what_it_changes(package):
    assert run(package) == "42 inner outer twice"
    source = INNER
    for old, new, expected in [
        ("STEP = 1", "# A remark.\nSTEP = 1", "42"),
        ("STEP = 1", "STEP = 2", "44 inner"),
        ("2 * x", "3 * x", "66 outer twice"),
        ("STEP = 2", "STEP = 0.5", "61.5 inner outer twice"),  # Its caller was compiled for another type of result.
    ]:
        source = source.replace(old, new)
        (package / "inner.py").write_text(source)

        assert run(package) == expected


def test_a_damaged_cache_is_rebuilt(package):
    run(package)
    for path in (package.parent / "cache" / "kernels").iterdir():
        path.write_bytes(path.read_bytes()[:-100])

    assert [run(package), run(package)] == ["42 inner outer twice", "42"]


def test_a_cache_that_cannot_be_written_only_costs_time(package):
    (package.parent / "cache").write_text("a file, where the folder should be")

    assert run(package) == "42 inner outer twice"
