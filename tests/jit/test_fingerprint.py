import importlib
import pkgutil
from types import ModuleType

import numpy as np
import pytest

import goengine
from goengine.jit import fingerprint as module
from goengine.jit.fingerprint import fingerprint
from goengine.jit.kernel import Kernel, kernel


def function_reading(value):
    scope = {"__name__": "goengine.example", "value": value}
    exec("def function(): return value.field", scope)
    return scope["function"]


def module_with(value):
    made = ModuleType("goengine.names")
    made.field = value
    return made


def closure_over(value):
    return lambda: value


@pytest.mark.parametrize("hold", [lambda value: value, module_with, closure_over, lambda value: {"key": (value,)}])
@pytest.mark.parametrize(("one", "other"), [(1, 1.0), (np.zeros(5000), np.eye(1, 5000, 2500)[0])])
def test_a_value_counts_however_a_function_reaches_it(hold, one, other):
    first, again, second = (fingerprint(function_reading(hold(value))) for value in (one, one, other))

    assert first == again != second


def test_no_kernels_fingerprint_holds_an_address_which_would_differ_at_each_start(monkeypatch):
    seen = []
    monkeypatch.setattr(module, "digest", lambda *parts: seen.append(repr(parts)))
    names = [each.name for each in pkgutil.walk_packages(goengine.__path__, "goengine.")]
    layers = ("jit", "board", "features", "network", "playout", "search")
    for name in names:
        if name.split(".")[1] in layers and "twin" not in name:
            for value in vars(importlib.import_module(name)).values():
                if isinstance(value, Kernel):
                    fingerprint.__wrapped__(value.py_func)
    fingerprint.cache_clear()

    assert len(seen) > 200
    assert [text for text in seen if " at 0x" in text] == []


def test_a_kernel_can_be_given_another():
    apply = kernel(lambda function, number: function(number) + 1)

    assert [apply(kernel(lambda x: 2 * x), 5), apply(kernel(lambda x: x / 2), 5)] == [11, 3.5]
