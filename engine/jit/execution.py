"""Whether kernels are interpreted or compiled. Does not import Numba.

Loading Numba takes longer than a small job does. So a one-off request, such as a command, is interpreted.
If it turns out to be large, it changes to compiled code, once and for good.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

# Microseconds that a one-off request may spend interpreting: about what loading Numba costs.
INTERPRETER_BUDGET = 600_000

_IS_NUMBA_OFF = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("0", "")


@dataclass
class OneShot:
    """A one-off request, and how many of its kernel calls ran each way."""

    budget: float
    on_compile: Callable[[], None] | None
    interpreted: int = 0
    compiled: int = 0


class Mode:
    one_shot: OneShot | None = None
    checks_bounds = False
    # The machine code that each kernel may call with no further ado. It holds only while the mode does.
    shortcuts: dict[Any, Callable[..., Any]] = {}  # noqa: RUF012


@contextmanager
def _setting(name: str, value: Any) -> Iterator[Any]:
    before = getattr(Mode, name)
    setattr(Mode, name, value)
    Mode.shortcuts.clear()
    try:
        yield value
    finally:
        setattr(Mode, name, before)
        Mode.shortcuts.clear()


@contextmanager
def one_shot(on_compile: Callable[[], None] | None = None) -> Iterator[OneShot]:
    """Mark a one-off request. `on_compile` is called before each kernel that is not cached gets compiled."""
    with _setting("one_shot", OneShot(INTERPRETER_BUDGET, on_compile)) as request:
        yield request


@contextmanager
def checking_bounds() -> Iterator[None]:
    """For tests: a compiled kernel raises IndexError where it would touch memory outside an array."""
    with _setting("checks_bounds", True):
        yield


def stay_compiled() -> None:
    """The one-off request turns out to be a server. No other thread may be using the engine yet."""
    Mode.one_shot = None


def is_interpreting() -> bool:
    return _IS_NUMBA_OFF or (Mode.one_shot is not None and Mode.one_shot.budget > 0)


def spend(micros: float) -> bool:
    """Charge the request for work that takes this long without Numba. False once it is to be compiled."""
    if Mode.one_shot is not None:
        Mode.one_shot.budget -= micros
    return is_interpreting()
