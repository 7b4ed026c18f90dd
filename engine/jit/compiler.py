"""The one place that sets Numba's options and decides where compiled code is kept."""

import contextlib
import hashlib
import inspect
import os
import typing
from collections.abc import Callable, Set
from pathlib import Path
from typing import Any, ClassVar

import numba
import platformdirs
from numba.core import caching
from numba.extending import register_jitable

from . import lowering
from .kernel import Table

Function = Callable[..., Any]

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_registered: set[Function] = set()


def compile_kernel(function: Function, steps: Set[Function], on_compile: Callable[[], None] | None) -> Any:
    """Load or compile `function` for its annotated types, and return the native entry point."""
    callees = _callees(function, steps)
    for callee in callees - _registered:
        register_jitable(forceinline=True, **_OPTIONS)(callee)
    _registered.update(callees)
    hints = typing.get_type_hints(function)
    signature = tuple(_numba_type(hints[name]) for name in inspect.signature(function).parameters)
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = _Cache(function, _stamp({function, *callees}), on_compile)
    entry = dispatcher.compile(signature)
    function.dispatcher = dispatcher  # type: ignore[attr-defined]  # it owns the machine code
    return entry


def _numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is Table:
        return lowering.View(_numba_type(arguments[0]))
    if arguments:  # NDArray[scalar], which older NumPy spells ndarray[shape, dtype[scalar]]
        (scalar,) = typing.get_args(arguments[-1]) or arguments
        return lowering.View(numba.from_dtype(scalar))
    fields = [_numba_type(field) for field in typing.get_type_hints(annotation).values()]
    return numba.types.BaseTuple.from_types(fields, annotation)


def _globals_used(function: Function) -> list[Any]:
    return [function.__globals__.get(name) for name in function.__code__.co_names]


def _callees(function: Function, steps: Set[Function]) -> set[Function]:
    direct: set[Function] = {v for v in _globals_used(function) if inspect.isfunction(v) and v in steps}
    return direct.union(*(_callees(callee, steps) for callee in direct))


def _stamp(functions: set[Function]) -> str:
    """Changes with anything that is compiled in. Numba's own stamp misses callees in other files."""
    files = {__file__, lowering.__file__, *(function.__code__.co_filename for function in functions)}
    used = [value for function in functions for value in _globals_used(function)]
    constants = sorted(repr(value) for value in used if isinstance(value, int | float))
    sources = sorted(Path(file).read_bytes() for file in files)
    return hashlib.sha256(b"".join(sources) + repr(constants).encode()).hexdigest()


def _cache_folder(source: Path) -> Path:
    """Beside the source if that is writable or was warmed up before, otherwise in the user's cache."""
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "axiomsearch")
    beside = source.parent / "__pycache__"
    if os.access(source.parent, os.W_OK) or any(beside.glob(f"{source.stem}.*.nbi")):
        return beside
    return platformdirs.user_cache_path("axiomsearch") / "kernels"


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, source: str) -> None:
        self._py_file = source

    @classmethod
    def from_function(cls, function: Function, source: str) -> "_Locator":
        return cls(source)

    def get_cache_path(self) -> str:
        return str(_cache_folder(Path(self._py_file)))

    def get_source_stamp(self) -> None:
        """`_Cache` supplies the stamp."""

    def get_disambiguator(self) -> str:
        return Path(self._py_file).parent.name


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes: ClassVar = [_Locator]


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImpl

    def __init__(self, function: Function, stamp: str, on_miss: Callable[[], None] | None) -> None:
        super().__init__(function)
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)
        self._on_miss = on_miss

    def load_overload(self, signature: Any, context: Any) -> Any:
        loaded = None
        with contextlib.suppress(Exception):  # an unreadable or outdated cache is just a miss
            # Not `load_overload`, which spends half a second importing Numba's NumPy support.
            loaded = self._load_overload(signature, context)
        if loaded is None and self._on_miss:
            self._on_miss()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):  # with nowhere to write, each process compiles
            super().save_overload(signature, compiled)
