import shutil
import subprocess
import sys
import zipfile
from importlib import metadata

from goengine import __version__
from tests.support import ROOT


def can_build_offline():
    """setuptools builds wheels unaided from version 70.1. Without that, pip fetches a back end of its own."""
    return any(int(found.version.split(".")[0]) > 70 for found in metadata.distributions(name="setuptools"))


def test_the_wheel_holds_the_whole_package_and_the_command(tmp_path):
    # A copy, because a build leaves files in the tree, and picks up those that an earlier one left.
    source = tmp_path / "source"
    shutil.copytree(ROOT / "goengine", source / "goengine", ignore=shutil.ignore_patterns("__pycache__", ".*"))
    expected = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    shutil.copytree(ROOT / "tests", source / "tests", ignore=shutil.ignore_patterns("__pycache__"))
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, source]

    subprocess.run(command + ["--no-build-isolation"] * can_build_offline(), check=True)

    info = f"goengine-{__version__}.dist-info/"
    with zipfile.ZipFile(tmp_path / f"goengine-{__version__}-py3-none-any.whl") as wheel:
        assert {name for name in wheel.namelist() if not name.startswith(info)} == expected
        assert "goengine = goengine.cli.main:main" in wheel.read(f"{info}entry_points.txt").decode()
        assert any(name.endswith("/LICENSE") for name in wheel.namelist())
