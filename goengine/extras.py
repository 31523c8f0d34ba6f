"""The optional dependencies."""

from importlib.util import find_spec

from goengine.errors import GoError

_MODULES = {"train": ("torch", "threadpoolctl", "matplotlib"), "cluster": ("distributed",)}


def need_extra(extra: str, purpose: str) -> None:
    """Raise GoError if an extra is not installed."""
    if not all(map(find_spec, _MODULES[extra])):
        raise GoError(f"{purpose} needs the extra `{extra}`: in goengine's folder, run pip install '.[{extra}]'")
