"""From a Python function to LLVM's IR by numba's front end, and from there to machine code.

numba's own back end optimises and generates every function together with all that it calls, so the code at the bottom
is compiled again at each level above it. Here a function's IR only declares the kernels that it calls, and holds a copy
of the inline functions alone. Each kernel is optimised once, and linked to the others by name when it is loaded.
"""

import copy
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba import _dynfunc, types
from numba.core import bytecode, cgutils, compiler, funcdesc, lowering, typed_passes, untyped_passes
from numba.core.environment import Environment
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing import signature

_TARGET = cpu_target.target_context
_CODEGEN = _TARGET.codegen()

# Kernels have no closures, array expressions or reference counts, so most of numba's passes are left out.
_PASSES = (
    untyped_passes.ExtractByteCode,
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
)


class Declaration(NamedTuple):
    """A function, for one tuple of numba's types."""

    name: str
    symbol: str
    arguments: tuple[Any, ...]
    result: Any


class Unit(NamedTuple):
    """A compiled function."""

    declaration: Declaration
    calls: frozenset[Declaration]  # the kernels that it must be linked with
    code: Any  # a kernel's object file, or an inline function's module of IR


class KernelType(types.Callable, types.Dummy):
    """numba's type for a kernel that another calls."""

    unit_for: Callable[[tuple[Any, ...]], Unit]  # compiles it for the types of a call's arguments

    def get_call_type(self, context: Any, arguments: tuple[Any, ...], keywords: Any) -> Any:
        declaration = self.unit_for(arguments).declaration
        return signature(declaration.result, *declaration.arguments)

    def get_call_signatures(self) -> tuple[tuple[()], bool]:
        return (), True

    def get_impl_key(self, _: Any) -> None:
        """`_Lowering` makes the call itself."""


class _Library:
    """Collects IR, in the place of numba's code library."""

    create_ir_module = staticmethod(_CODEGEN._create_empty_module)

    def __init__(self) -> None:
        self.calls: set[Declaration] = set()
        self.inlined: dict[Any, Any] = {}

    def add_ir_module(self, module: Any) -> None:
        self.module = llvm.parse_assembly(cgutils.normalize_ir_text(str(module)))

    def add_linking_library(self, library: Any) -> None:
        library._ensure_finalized()
        self.inlined[library] = library._get_module_for_linking()


class _Lowering(lowering.Lower):
    def _lower_call_normal(self, callee: Any, call: Any, called: Any) -> Any:
        if not isinstance(callee, KernelType):
            return super()._lower_call_normal(callee, call, called)
        unit = callee.unit_for(called.args)
        if isinstance(unit.code, bytes):
            self.library.calls.add(unit.declaration)
        else:
            self.library.calls |= unit.calls
            self.library.inlined[unit.declaration] = unit.code
        arguments = self.fold_call_args(callee, called, call.args, call.vararg, call.kws)
        return self.context.call_internal(self.builder, _descriptor(unit.declaration), called, arguments)


def _descriptor(declaration: Declaration, state: Any = None) -> Any:
    """Return numba's description of a function, under our symbol. With the front end's `state`, it can be lowered."""
    name, symbol, arguments, result = declaration
    return funcdesc.FunctionDescriptor(
        native=True,
        modname=__name__,
        qualname=name,
        unique_name=symbol,
        doc="",
        typemap=state and state.typemap,
        restype=result,
        calltypes=state and state.calltypes,
        args=state.func_ir.arg_names if state else [f"argument{index}" for index in range(len(arguments))],
        kws=(),
        mangler=lambda *_, **__: symbol,
        argtypes=arguments,
        inline=bool(state and state.flags.forceinline),
        env_name=f"{symbol}.environment",
    )


@cache
def _typing_context() -> Any:
    """Return numba's typing context, made to remember each call's type: it tries dozens of templates for every `+`."""
    context = copy.copy(cpu_target.typing_context)
    resolve = context.resolve_function_type
    remembered = cache(lambda function, arguments: resolve(function, arguments, {}))

    def resolve_once(function: Any, arguments: Any, keywords: Any) -> Any:
        is_plain = not keywords and all(isinstance(each, types.Type) for each in arguments)
        return remembered(function, tuple(arguments)) if is_plain else resolve(function, arguments, keywords)

    context.resolve_function_type = resolve_once
    return context


@contextmanager
def _front_end(arguments: tuple[Any, ...], is_inline: bool, library: _Library) -> Iterator[Any]:
    """Yield the state that numba's passes work on. They make many objects and few cycles, so collection waits."""
    flags = compiler.Flags()
    flags.nrt = False
    flags.error_model = "numpy"
    flags.forceinline = is_inline
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        state = compiler.CompilerBase(_typing_context(), _TARGET, library, arguments, None, flags, {}).state
        with ConfigStack().enter(flags), state.targetctx.push_code_library(library):
            yield state
    finally:
        if was_collecting:
            gc.enable()


def compile_unit(function: Any, name: str, symbol: str, arguments: tuple[Any, ...], is_inline: bool) -> Unit:
    """Compile a function for these types. The caller holds numba's lock, here and below."""
    library = _Library()
    with _front_end(arguments, is_inline, library) as state:
        state.func_id = bytecode.FunctionIdentity.from_function(function)
        for each in _PASSES:
            each().run_pass(state)
        declaration = Declaration(name, symbol, arguments, state.return_type)
        descriptor = _descriptor(declaration, state)
        _Lowering(state.targetctx, library, descriptor, state.func_ir, state.metadata).lower()
    module = library.module
    for other in library.inlined.values():
        module.link_in(other, preserve=True)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"
    if is_inline:
        _simplify(module)
        module.get_function(symbol).linkage = "linkonce_odr"
        return Unit(declaration, frozenset(library.calls), module)
    builder = _CODEGEN._pass_builder()
    builder.getModulePassManager().run(module, builder)
    return Unit(declaration, frozenset(library.calls), _CODEGEN._tm.emit_object(module))


def _simplify(module: Any) -> None:
    """Make the few optimisations that shrink numba's IR most, so that no caller has to make them again."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, _CODEGEN._pass_builder())


def compile_wrapper(declaration: Declaration) -> bytes:
    """Return the object file of the function through which Python calls a kernel. It is not worth optimising."""
    library = _Library()
    with _front_end(declaration.arguments, False, library) as state:
        state.targetctx.create_cpython_wrapper(library, _descriptor(declaration), Environment({}), None, True)
    return bytes(_quick_machine().emit_object(library.module))


@cache
def _quick_machine() -> Any:
    options = {"opt": 0}
    _CODEGEN._customize_tm_options(options)
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**options)


def load(code: bytes) -> None:
    """Put an object file into this process. What it calls must be there already."""
    _CODEGEN._engine._ee.add_object_file(llvm.ObjectFileRef.from_data(code))
    _CODEGEN._engine.finalize_object()


def address(symbol: str) -> int:
    return int(_CODEGEN._engine.get_function_address(symbol))


def python_function(declaration: Declaration) -> Callable[..., Any]:
    """Return a kernel's loaded wrapper as a function."""
    descriptor = _descriptor(declaration)
    environment = Environment({})
    _CODEGEN.set_env(descriptor.env_name, environment)
    wrapper = address(descriptor.llvm_cpython_wrapper_name)
    return _dynfunc.make_function(sys.modules[__name__], declaration.name, "", wrapper, environment, ())
