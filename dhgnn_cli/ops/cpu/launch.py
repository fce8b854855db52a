"""Compiling kernels on first use, and running them on every thread.

A kernel is `function(arguments, part, parts)`: `arguments[0]` is a NamedTuple of pointers and
numbers, and the kernel does its `part` of the work. One compiled loop starts them all, because
numba's parallel transform would otherwise triple each kernel's compile time.
"""

import ctypes
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from typing import Annotated, Any, TypeAlias, get_args

import numba
import numpy as np
import torch
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from torch import Tensor

from dhgnn_cli.compiling import BARE, compiling, config
from dhgnn_cli.ops.cpu.simd import intrinsic

Floats: TypeAlias = Annotated[Any, "float32"]
"""A contiguous tensor, or None, outside a kernel; a pointer inside."""
Indices: TypeAlias = Annotated[Any, "int32"]

BLOCK = 96
"""Rows handled together: a multiple of the product's tile that keeps a layer's block in L2."""

_SCALARS = {int: types.int64, bool: types.int64, float: types.float64}
_POINTERS = {Floats: types.CPointer(types.float32), Indices: types.CPointer(types.int32)}

_UNWRAPPED: Any = BARE | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
helper: Any = numba.njit(**_UNWRAPPED)
"""Decorates a function that only kernels call."""


@intrinsic
def _call(_: Any, function: Any, arguments: Any, part: Any, parts: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [values[1].type] * 3)
        builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.void(*[types.int64] * 4), generate


def _on_every_thread(function: int, arguments: Any, parts: int) -> None:
    address = arguments.ctypes.data
    for part in numba.prange(parts):
        _call(function, address, part, parts)


@cache
def _start_pool() -> None:
    threads, priority = torch.get_num_threads(), config.THREADING_LAYER_PRIORITY
    # OpenMP is torch's pool too; two pools would spin against each other.
    config.THREADING_LAYER_PRIORITY = ["omp", "tbb", "workqueue"]
    try:
        numba.get_num_threads()
    finally:
        config.THREADING_LAYER_PRIORITY = priority
        torch.set_num_threads(threads)  # Starting numba's pool resets OpenMP's count.


@contextmanager
def kernel_threads() -> Iterator[None]:
    """Inside this numba has torch's number of threads, so that their pool keeps its size."""
    with ExitStack() as undo:
        if (threads := torch.get_num_threads()) > 1:
            _start_pool()
            undo.callback(numba.set_num_threads, numba.get_num_threads())
            numba.set_num_threads(min(threads, config.NUMBA_NUM_THREADS))
        yield


@cache
def _parallel_loop() -> Any:
    _start_pool()
    signature = types.void(
        types.int64, types.Array(types.uint8, 1, "C", readonly=True), types.int64
    )
    with compiling():
        return numba.njit(signature, parallel=True, cache=True)(_on_every_thread)


def _numba_type(annotation: Any) -> Any:
    if known := _SCALARS.get(annotation) or _POINTERS.get(annotation):
        return known
    if members := get_args(annotation):
        return types.Tuple(list(map(_numba_type, members)))
    fields = [_numba_type(member) for member in annotation.__annotations__.values()]
    return types.NamedTuple(fields, annotation)


def _flatten(arguments: Any) -> Iterator[int | float]:
    for value in arguments:
        if isinstance(value, Tensor):
            if not value.is_contiguous() or value.element_size() != 4:
                raise TypeError("A kernel takes contiguous 32-bit tensors.")
            yield value.data_ptr()
        elif isinstance(value, tuple):
            yield from _flatten(value)
        else:
            yield value or 0


def _layout(annotation: Any) -> str:
    if annotation in _SCALARS or annotation in _POINTERS:
        return "d" if annotation is float else "q"
    return "".join(map(_layout, annotation.__annotations__.values()))


def parts_for(rows: int) -> int:
    """How many threads share this many rows."""
    return max(1, min(torch.get_num_threads(), -(-rows // BLOCK)))


def _machine_code(function: Any, signature: Any) -> Any:
    _load_routines(function)
    with compiling():
        return numba.cfunc(signature, cache=True, **BARE)(function)


def _load_routines(function: Any) -> None:
    for name in function.__code__.co_names:
        called = function.__globals__.get(name)
        if hasattr(called, "load_routine"):
            called.load_routine()
        elif hasattr(called, "py_func"):
            _load_routines(called.py_func)


def routine(function: Any) -> Any:
    """Like `helper`, for a large function that returns nothing and is annotated in full.

    It is compiled once and called by name, where a helper is compiled again into each caller.
    """
    *annotations, _ = function.__annotations__.values()
    kinds, symbol = (
        list(map(_numba_type, annotations)),
        f"{function.__module__}.{function.__name__}",
    )

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        given = zip(cgutils.unpack_tuple(builder, values[0]), signature.args[0], kinds, strict=True)
        arguments = [context.cast(builder, *each) for each in given]
        # Numba's C wrapper of a function without a result returns a pointer.
        kind = ir.FunctionType(cgutils.voidptr_t, [argument.type for argument in arguments])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), arguments)

    @cache
    def load() -> Any:
        compiled = _machine_code(function, types.void(*kinds))
        binding.add_symbol(symbol, compiled.address)
        return compiled

    call = intrinsic(lambda _, *args: (types.void(types.StarArgTuple(args)), generate))
    call.load_routine = load
    return call


class Kernel:
    def __init__(self, arguments: type, function: Callable[[Any, int, int], None]) -> None:
        self._arguments = arguments
        self._function = function
        self._pack = struct.Struct(_layout(arguments)).pack

    @cached_property
    def _compiled(self) -> Any:
        signature = types.void(types.CPointer(_numba_type(self._arguments)), *[types.int64] * 2)
        return _machine_code(self._function, signature)

    def load(self) -> None:
        _ = self._compiled

    def __call__(self, arguments: tuple[Any, ...], parts: int) -> None:
        packed = np.frombuffer(self._pack(*_flatten(arguments)), np.uint8)
        if parts == 1:
            self._serial(packed.ctypes.data, 0, 1)
        else:
            _parallel_loop()(self._compiled.address, packed, parts)

    @cached_property
    def _serial(self) -> Any:
        return ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3)(self._compiled.address)


def kernel(arguments: type) -> Callable[[Callable[[Any, int, int], None]], Kernel]:
    return lambda function: Kernel(arguments, function)
