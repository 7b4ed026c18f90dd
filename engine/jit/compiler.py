"""The one place that sets Numba's options."""

import gc
import inspect
import typing
import warnings
from collections.abc import Callable, Set
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

from . import lowering, primitives
from .stamp import Function, globals_used, stamp
from .table import Table

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_SOURCES = b"".join(Path(file).read_bytes() for file in (__file__, lowering.__file__, primitives.__file__))
_registered: set[Function] = set()
_dispatchers: list[Any] = []  # they own the machine code


def compile_kernel(
    function: Function, steps: Set[Function], is_checked: bool, on_compile: Callable[[], None] | None
) -> Any:
    """Load or compile `function` for its annotated types. Returns its entry point; None if Numba is off."""
    if numba.config.DISABLE_JIT:
        return None
    callees = _callees(function, steps)
    for callee in callees - _registered:
        register_jitable(forceinline=True, **_OPTIONS)(callee)
    _registered.update(callees)
    hints = typing.get_type_hints(function)
    signature = tuple(_numba_type(hints[name], is_checked) for name in inspect.signature(function).parameters)
    digest = stamp({function, *callees}, _SOURCES + numba.__version__.encode())
    on_miss = cache(on_compile or (lambda: None))  # it is called once
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    try:
        from .caching import KernelCache

        dispatcher._cache = KernelCache(function, digest, ".checked" * is_checked, on_miss)
        entry = dispatcher.compile(signature)
    except (ImportError, AttributeError, TypeError) as error:  # Numba's private classes have moved
        on_miss()
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        entry = dispatcher.compile(signature)
        message = f"with Numba {numba.__version__}, each process compiles for itself ({error})"
        warnings.warn(message, RuntimeWarning, stacklevel=1)
    _dispatchers.append(dispatcher)
    if on_miss.cache_info().currsize:
        gc.collect(0)  # compiling leaves cycles, whose frames hold the caller's open files
    return entry


def _numba_type(annotation: Any, is_checked: bool) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is Table:
        return lowering.View(_numba_type(arguments[0], is_checked), is_checked)
    if arguments:  # NDArray[scalar], which older NumPy spells ndarray[shape, dtype[scalar]]
        (scalar,) = typing.get_args(arguments[-1]) or arguments
        return lowering.View(numba.from_dtype(scalar), is_checked)
    fields = [_numba_type(field, is_checked) for field in typing.get_type_hints(annotation).values()]
    return numba.types.BaseTuple.from_types(fields, annotation)


def _callees(function: Function, steps: Set[Function]) -> set[Function]:
    direct: set[Function] = {v for _, v in globals_used(function) if inspect.isfunction(v) and v in steps}
    return direct.union(*(_callees(callee, steps) for callee in direct))
