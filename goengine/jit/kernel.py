"""The decorators that compile a function to machine code.

A kernel runs outside the GIL, allocates nothing on the heap and checks no bounds (NUMBA_BOUNDSCHECK=1 turns the checks
on). It must not call itself. It is compiled for each set of types that it is called with, apart from its callers. A
kernel may be given another as an argument, and is then compiled for that one.
"""

import pickle
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import numpy.typing as npt
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from goengine.jit import cache, compiler
from goengine.jit.compiler import Declaration, KernelType, Unit
from goengine.jit.constants import register_opaque
from goengine.jit.fingerprint import digest, fingerprint, type_fingerprint

Array: TypeAlias = npt.NDArray[Any]
Record: TypeAlias = Any  # One element of a structured array. Kernels get it by reference, and its fields by name.
Types: TypeAlias = tuple[Any, ...]  # numba's, of a call's arguments

# numba tests every signed index for being negative. An index that has been through this is spared the test.
unsigned = cast(Callable[[int], int], np.uint16)

_Function = TypeVar("_Function", bound=Callable[..., Any])
_kernels: dict[str, "Kernel"] = {}


def _widen(kind: Any) -> Any:
    """Return the type that an argument is passed as. Else every constant and every width would be compiled anew."""
    kind = types.unliteral(kind)
    if isinstance(kind, types.Integer):
        return types.int64
    return types.float64 if isinstance(kind, types.Float) else kind


class Kernel(CPUDispatcher):
    """A function that Python and other kernels can call. Of numba's dispatcher, only the choice by types is used."""

    def __init__(self, function: Any, is_inline: bool) -> None:
        # Without nopython, numba drops whatever is raised while it types the arguments, Ctrl-C included.
        super().__init__(function, targetoptions={"nopython": True})
        self.name = f"{function.__module__}.{function.__qualname__}"
        self._is_kept = self.name.startswith("goengine.") and "<" not in self.name  # whether the name is its alone
        if not self._is_kept:
            self.name += f".{len(_kernels)}"
        _kernels[self.name] = self
        self._is_inline = is_inline
        self.units: dict[Types, Unit] = {}  # loaded
        self._inlined: dict[Types, Unit] = {}
        self._wrappers: dict[Types, Callable[..., Any]] = {}
        self._dispatched: set[Types] = set()

    @cached_property
    def _numba_type_(self) -> KernelType:
        return _KernelType(self)

    def seen_by_callers(self) -> str:
        """Return what the fingerprint of a caller must cover."""
        return f"{self.name} {fingerprint(self.py_func)}" if self._is_inline else self.name

    def unit_for_callers(self, arguments: Types) -> Unit:
        arguments = tuple(map(_widen, arguments))
        if not self._is_inline:
            return self._unit(arguments)
        if arguments not in self._inlined:
            self._inlined[arguments] = self._compile(arguments, is_inline=True)
        return self._inlined[arguments]

    @global_compiler_lock
    def address(self, arguments: Types) -> int:
        return compiler.address(self._unit(arguments).declaration.symbol)

    def _symbol(self, arguments: Types, is_inline: bool = False) -> str:
        name = f"{self.__name__.strip('<>')}_{digest(self.name, *map(type_fingerprint, arguments), is_inline)}"
        return f"_ZN{len(name)}{name}E"  # numba expects a name as C++ mangles them.

    def _compile(self, arguments: Types, is_inline: bool) -> Unit:
        return compiler.compile_unit(self.py_func, self.name, self._symbol(arguments, is_inline), arguments, is_inline)

    def _unit(self, arguments: Types) -> Unit:
        """Return the kernel loaded for these types, from the cache if it is there, and with all that it calls."""
        if arguments not in self.units:
            path = cache.cache_path(self.__name__, self._symbol(arguments), fingerprint(self.py_func))
            stored = cache.read(path) if self._is_kept else None
            unit: Unit | None = pickle.loads(stored) if stored else None
            if unit is None or not all(map(_is_linked, unit.calls)):
                unit = self._compile(arguments, is_inline=False)
                if self._is_kept:
                    cache.write(path, pickle.dumps(unit))
            compiler.load(unit.code)
            self.units[arguments] = unit
        return self.units[arguments]

    def _wrapper(self, declaration: Declaration) -> Callable[..., Any]:
        path = cache.cache_path(f"{self.__name__}-wrapper", declaration.symbol, type_fingerprint(declaration.result))
        code = cache.read(path) if self._is_kept else None
        if code is None:
            code = compiler.compile_wrapper(declaration)
            if self._is_kept:
                cache.write(path, code)
        compiler.load(code)
        return compiler.python_function(declaration)

    @global_compiler_lock
    def _compile_for_args(self, *values: Any) -> Callable[..., Any]:
        """numba calls this when Python passes new types."""
        given = tuple(map(self.typeof_pyval, values))
        arguments = tuple(map(_widen, given))
        if arguments not in self._wrappers:
            self._wrappers[arguments] = self._wrapper(self._unit(arguments).declaration)
        if given not in self._dispatched:
            self._dispatched.add(given)
            self._insert([kind._code for kind in given], self._wrappers[arguments], False)
        return self._wrappers[arguments]

    @property
    def is_callable_at_once(self) -> bool:
        """Whether Python has called it before, so that the same call needs no compiler."""
        return bool(self._dispatched)


class _KernelType(KernelType):
    def __init__(self, kernel: Kernel) -> None:
        self.unit_for = kernel.unit_for_callers
        self._kernel_name = kernel.name
        super().__init__(kernel.seen_by_callers())

    def __reduce__(self) -> tuple[Any, ...]:
        return _type_named, (self._kernel_name,)


def _type_named(name: str) -> KernelType:
    return _kernels[name]._numba_type_


register_opaque(_KernelType)


def _is_linked(callee: Declaration) -> bool:
    """Load a kernel that a stored one calls, and return whether it still returns what that one expects."""
    return _kernels[callee.name]._unit(callee.arguments).declaration == callee


def kernel(function: _Function) -> _Function:
    """Compile a function, on its first call."""
    return cast(_Function, Kernel(function, is_inline=False))


def inline(function: _Function) -> _Function:
    """Compile a small function into each kernel that calls it."""
    return cast(_Function, Kernel(function, is_inline=True))
