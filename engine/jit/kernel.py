"""The decorators, and the choice between compiling and interpreting. Does not import Numba."""

import gc
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, ParamSpec, Self, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
Row = TypeVar("Row", bound=tuple[Any, ...])

# Microseconds that a short-lived process may spend interpreting: about what loading Numba costs.
INTERPRETER_BUDGET = 600_000

STEPS: set[Callable[..., Any]] = set()

_IS_NUMBA_OFF = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("0", "")


class _Process:
    budget = 0.0
    on_compile: Callable[[], None] | None = None
    compiling = threading.RLock()


@contextmanager
def one_shot(on_compile: Callable[[], None] | None = None) -> Iterator[None]:
    """Mark a short-lived process: small jobs are interpreted, which spares loading Numba.

    `on_compile` is called before each kernel that is not in the cache gets compiled.
    """
    before = _Process.budget, _Process.on_compile
    _Process.budget, _Process.on_compile = INTERPRETER_BUDGET, on_compile
    try:
        yield
    finally:
        _Process.budget, _Process.on_compile = before


def stop_interpreting() -> None:
    """The process turns out to be long-lived."""
    _Process.budget = 0


def prefers_interpreter(micros: float) -> bool:
    """Whether a job that takes this long without Numba should run that way. If so, it is charged."""
    if micros >= _Process.budget:
        return _IS_NUMBA_OFF
    _Process.budget -= micros
    return True


class Table(bytes, Generic[Row]):
    """Named tuples of arrays, packed once as addresses and sizes, for kernels to index."""

    rows: list[Row]

    def __new__(cls, rows: Iterable[Row]) -> Self:
        kept = list(rows)
        cells = [(array.__array_interface__["data"][0], array.size) for row in kept for array in row]
        table = super().__new__(cls, np.array(cells, np.int64).tobytes())
        table.rows = kept
        return table

    def __getitem__(self, number: int) -> Row:  # type: ignore[override]
        return self.rows[number]

    def __len__(self) -> int:
        return len(self.rows)


def _interpretable(value: Any) -> Any:
    """Memory views yield Python integers, which do not overflow as NumPy's small ones do."""
    if isinstance(value, np.ndarray):
        return value.reshape(-1).data
    if isinstance(value, Table):
        return [_interpretable(row) for row in value.rows]
    if isinstance(value, tuple):
        return type(value)(*map(_interpretable, value))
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


class Kernel(Generic[P, R]):
    """A function that runs compiled when called, and releases the GIL meanwhile."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.__doc__ = function.__doc__
        self._compiled: Callable[P, R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return (self._compiled or self.compiled())(*args, **kwargs)

    def compiled(self) -> Callable[P, R]:
        with _Process.compiling:
            if self._compiled is None:
                with _collector_paused():
                    from .compiler import compile_kernel

                    entry = compile_kernel(self.function, STEPS, _Process.on_compile)
                self._compiled = entry or self.interpreted
                stop_interpreting()  # Numba is paid for now
            return self._compiled

    def interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        function: Callable[..., R] = self.function
        return function(*map(_interpretable, args), **kwargs)

    def sized(self, micros: float) -> Callable[P, R]:
        """The quicker way to run a job that would take the interpreter about this long."""
        return self.interpreted if prefers_interpreter(micros) else self._compiled or self.compiled()


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    return Kernel(function)


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Let kernels call this function. It stays a plain function for Python."""
    STEPS.add(function)
    return function
