"""A digest of all that is compiled into a kernel. Numba's own covers only the kernel's file.

It is taken of the loaded code, since a file may have changed after its import.
"""

import hashlib
import inspect
import typing
from collections.abc import Callable, Iterable, Iterator
from types import CodeType
from typing import Any

import numpy as np

Function = Callable[..., Any]


def _names(code: CodeType) -> list[str]:
    inner = (name for value in code.co_consts if isinstance(value, CodeType) for name in _names(value))
    return [*code.co_names, *inner]


def globals_used(function: Function) -> Iterator[tuple[str, Any]]:
    """What a function may read: globals, their attributes if they are modules, and its closure."""
    names = _names(function.__code__)
    for name in filter(function.__globals__.__contains__, names):
        value = function.__globals__[name]
        yield name, value
        if inspect.ismodule(value):
            yield from ((f"{name}.{inner}", vars(value)[inner]) for inner in names if inner in vars(value))
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    yield from zip(function.__code__.co_freevars, cells, strict=True)


def _described(value: Any) -> Any:
    """Plain data that differs whenever the value would compile differently."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_varnames, _described(value.co_consts)
    if isinstance(value, tuple | list):
        return getattr(value, "_fields", ()), [_described(item) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if value is None or isinstance(value, int | float | str | bytes | np.generic):
        return repr(value)
    if arguments := typing.get_args(value):
        return _described(typing.get_origin(value)), _described(arguments)
    if inspect.isclass(value) and hasattr(value, "_fields"):
        defaults = list(vars(value).get("_field_defaults", {}).items())
        return repr(value), _described([*typing.get_type_hints(value).items(), *defaults])
    return getattr(value, "__module__", ""), getattr(value, "__name__", type(value).__name__)


def stamp(functions: Iterable[Function], compiler: bytes) -> str:
    """`functions` are a kernel and its steps. `compiler` stands for what turns them into machine code."""
    described = [
        [f.__name__, f.__code__, f.__defaults__, *typing.get_type_hints(f).items(), *globals_used(f)]
        for f in functions
    ]
    return hashlib.sha256(
        compiler + repr(sorted(repr(_described(own)) for own in described)).encode()
    ).hexdigest()
