"""Numba's compiler, less the work that our kernels have no use for, which is about half of it.

Numba treats a helper as a program of its own: it optimises it and makes machine code, though the
helper is only ever copied into kernels, and optimised again there. It also searches every function
for features of Python that kernels do without, and answers the same questions afresh each time,
such as the type of `a + b`.

All of this rests on Numba's private parts. If they have changed, so that importing this module or
compiling with it fails, Numba's own compiler does the job.
"""

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any

from llvmlite import binding, ir
from numba.core import base, codegen, compiler, config, typed_passes, types, untyped_passes

#: The passes for closures, `with`, array expressions and other things that kernels do without.
_IDLE_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.RewriteDynamicRaises,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
)
#: Each function has an *environment*: a global variable, whose name starts like this.
_ENVIRONMENT = "_ZN08NumbaEnv"
#: What each function of `_QUESTIONS` has answered, by its name and the key of its arguments.
_answers: dict[tuple[str, Hashable], Any] = {}


def _key_of_call(function: Any, context: Any, arguments: Any, keywords: Any) -> Hashable:
    return function, tuple(arguments), tuple(dict(keywords).items())


#: Numba's slow functions whose answer never changes: their owner, name, and what it depends on.
_QUESTIONS: tuple[tuple[Any, str, Callable[..., Hashable]], ...] = (
    (types.Function, "get_call_type", _key_of_call),
    (base.BaseContext, "get_abi_sizeof", lambda context, llvm_type: (context, str(llvm_type))),
    (base, "_has_loc", lambda implementation: implementation),
)


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Pass over the functions that are only declared, which are three in four."""
        defined = [function for function in module.functions if not function.is_declaration]
        module.data_layout = self._codegen._data_layout
        super()._optimize_functions(SimpleNamespace(functions=defined))


class _KernelLibrary(_Library):
    """The code of a kernel, and of the *wrapper* that unpacks Python's arguments for it."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and module.name == "wrapper":
                # It is often longer than the kernel, and runs only once in a call.
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)


class _HelperLibrary(_Library):
    """The code of a helper, which is only tidied until it is copied into a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        with _replaced(config, "OPT", min(config.OPT, 1)):
            super()._optimize_functions(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Make no machine code, but for the environment, which Numba goes on to write to."""
        stub = self._codegen._create_empty_module(self.name)
        for variable in self._final_module.global_variables:
            if variable.name.startswith(_ENVIRONMENT):
                pointer = ir.GlobalVariable(stub, ir.IntType(8).as_pointer(), variable.name)
                pointer.linkage, pointer.initializer = "common", pointer.value_type(None)
        self._codegen._add_module(binding.parse_assembly(str(stub)))
        self._finalized = True


class LeanCompiler(compiler.Compiler):  # type: ignore[misc]
    """What Numba takes as a function's `pipeline_class`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._ordinary = partial(compiler.Compiler, *arguments, **keywords)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0] not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        try:
            library = _HelperLibrary if self.state.flags.no_cpython_wrapper else _KernelLibrary
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            with _remembering_answers(), _without_timing_llvm(), _without_collecting():
                return super().compile_extra(function)
        except Exception:  # if the fault is the function's own, it is raised again
            return self._ordinary().compile_extra(function)


@contextmanager
def _replaced(owner: Any, name: str, stand_in: object) -> Iterator[None]:
    """Replace an attribute for a while. Numba's lock keeps other threads from compiling."""
    own = getattr(owner, name)
    setattr(owner, name, stand_in)
    try:
        yield
    finally:
        setattr(owner, name, own)


def _without_timing_llvm() -> AbstractContextManager[None]:
    """Numba announces the start and the end of every call to LLVM, for its own profiler."""
    return _replaced(binding.ffi.lib._lock, "_cblist", [])


@contextmanager
def _remembering_answers() -> Iterator[None]:
    """Have each of `_QUESTIONS` worked out only once."""
    with ExitStack() as replacements:
        for owner, name, key_of in _QUESTIONS:
            remembering = _remembered(getattr(owner, name), name, key_of)
            replacements.enter_context(_replaced(owner, name, remembering))
        yield


def _remembered(
    ask: Callable[..., Any], name: str, key_of: Callable[..., Hashable]
) -> Callable[..., Any]:
    def answer(*arguments: Any) -> Any:
        key = name, key_of(*arguments)
        if key not in _answers:
            _answers[key] = ask(*arguments)
        return _answers[key]

    return answer


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Compiling makes many objects that last, and searching them for garbage is wasted."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
