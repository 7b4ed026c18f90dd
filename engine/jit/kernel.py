"""The decorators. Does not import Numba."""

import gc
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, ParamSpec, TypeVar, overload

import numpy as np

from .execution import Mode, is_interpreting, spend
from .table import Table

P = ParamSpec("P")
R = TypeVar("R")

# Microseconds that a call takes the interpreter, from those of the kernel's arguments that it names.
Cost = Callable[..., float]

STEPS: set[Callable[..., Any]] = set()

_compiling = threading.RLock()
_shortcuts = Mode.shortcuts


class Lazy(ABC):
    """Stands for an array that is costly to make whole. The interpreter indexes it as it is."""

    worth_whole = math.inf  # after so many reads, making it whole costs less than reading on

    @abstractmethod
    def whole(self) -> Any: ...


class _Viewed:
    """A lazy array whose slices are memory views."""

    def __init__(self, lazy: Any) -> None:
        self._lazy = lazy
        self._reads_left = lazy.worth_whole
        self._whole: Any = None

    def __len__(self) -> int:
        return len(self._lazy)

    def __getitem__(self, index: int | slice) -> Any:
        if self._reads_left:
            self._reads_left -= 1
            return self._lazy[index].data if type(index) is slice else self._lazy[index]
        if self._whole is None:
            self._whole = self._lazy.whole().data
        return self._whole[index]


def _interpretable(value: Any) -> Any:
    """Memory views yield Python integers, which do not overflow as NumPy's small ones do."""
    if isinstance(value, np.ndarray):
        return value.reshape(-1).data
    if isinstance(value, Lazy):
        return _Viewed(value)
    if isinstance(value, Table | list):
        return [_interpretable(value[number]) for number in range(len(value))]
    if isinstance(value, tuple):
        return type(value)(*map(_interpretable, value))
    return value


def _compilable(value: Any) -> Any:
    """What was prepared for the interpreter, for a request that has changed to compiled code since."""
    if isinstance(value, Lazy):
        return value.whole()
    if isinstance(value, list):
        return Table(map(_compilable, value))
    if isinstance(value, tuple):
        return type(value)(*map(_compilable, value))
    return value


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Importing Numba and compiling make many objects that last, which the collector would scan in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _never() -> float:
    return math.inf


def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


class Kernel(Generic[P, R]):
    """A function that runs compiled, and releases the GIL meanwhile, unless its request is interpreted."""

    def __init__(self, function: Callable[P, R], cost: Cost | None) -> None:
        self.function = function
        self.__doc__ = function.__doc__
        self._cost: Cost = cost or _never
        self._cost_arguments = list(map(_parameters(function).index, _parameters(self._cost)))
        self._entries: dict[bool, Callable[..., R]] = {}

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        call: Callable[..., R] = _shortcuts.get(self) or self._dispatch
        return call(*args)

    def _dispatch(self, *args: Any) -> R:
        request = Mode.one_shot
        if is_interpreting() and spend(self._cost(*(args[place] for place in self._cost_arguments))):
            if request:
                request.interpreted += 1
            return self.interpreted(*args)
        entry = self._compiled()
        if request:
            request.compiled += 1
            return entry(*map(_compilable, args))
        _shortcuts[self] = entry
        return entry(*args)

    def _compiled(self) -> Callable[..., R]:
        is_checked = Mode.checks_bounds
        if is_checked not in self._entries:
            with _compiling, _collector_paused():
                from .compiler import compile_kernel

                on_compile = Mode.one_shot.on_compile if Mode.one_shot else None
                if is_checked not in self._entries:  # another thread may have been first
                    entry = compile_kernel(self.function, STEPS, is_checked, on_compile)
                    self._entries[is_checked] = entry or self.interpreted
        return self._entries[is_checked]

    def interpreted(self, *args: Any) -> R:
        function: Callable[..., R] = self.function
        return function(*map(_interpretable, args))


@overload
def kernel(function: Callable[P, R], /) -> Kernel[P, R]: ...
@overload
def kernel(*, cost: Cost) -> Callable[[Callable[P, R]], Kernel[P, R]]: ...
def kernel(function: Any = None, /, *, cost: Cost | None = None) -> Any:
    """Let Python call this function. Without a `cost` it is never worth interpreting."""
    return Kernel(function, cost) if function else lambda function: Kernel(function, cost)


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call this function. It stays a plain function for Python."""
    STEPS.add(function)
    return function
