"""Imports point one way: a package uses only the layers before its own."""

import ast

from tests.support import ROOT

LAYERS = [
    "errors",
    "extras",
    "files",
    "locks",
    "folders",
    "archives",
    "jit",
    "jobs",
    "board",
    "features",
    "network",
    "playout",
    "search",
    "solver",
    "timing",
    "engine",
    "records",
    "review",
    "terminal",
    "protocols",
    "arena",
    "play",
    "training",
    "cli",
    "__main__",
]
PACKAGE = ROOT / "goengine"
# The package's own __init__ is the public API, which is imported lazily and stands above every layer.
MODULES = sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"})


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def forbidden_imports(source, layer):
    """Return the names that a module of a layer must not import, from anywhere in its source."""
    allowed = {"__version__", *LAYERS[: LAYERS.index(layer) + 1]}
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names]
    ours = [name for name in names if name.startswith((".", "goengine."))]
    return [name for name in ours if name.startswith(".") or name.split(".")[1] not in allowed]


def test_every_package_has_a_place_in_the_order():
    assert {layer_of(path) for path in MODULES} <= set(LAYERS)


def test_no_module_imports_from_a_later_layer():
    faults = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in MODULES
        for name in forbidden_imports(path.read_bytes(), layer_of(path))
    ]

    assert faults == []


def test_the_check_sees_every_form_of_import():
    source = """
import numpy, goengine.search.tree
from goengine import __version__, Engine
from goengine.jit.kernel import kernel
from .points import PASS
def late():
    from goengine.cli.main import main
"""

    assert forbidden_imports(source, "board") == [
        "goengine.search.tree",
        "goengine.Engine",
        ".points.PASS",
        "goengine.cli.main.main",
    ]
