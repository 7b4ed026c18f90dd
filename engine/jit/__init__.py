"""Hot loops: plain Python functions that Numba compiles on first use.

A `kernel` is called from Python, a `step` from kernels and other steps. Both keep to a small
dialect, so that they compile quickly and give the same result compiled or interpreted:

- A kernel's annotations are its signature: `int`, `float`, `bool`, the array names of
  `arrays`, named tuples of those, and `Table[SomeNamedTuple]`. It returns numbers or nothing.
- An array is a flat, contiguous view with `a[i]`, `a[i] = x`, `a[i:j]` and `len(a)`. Integers are
  read as 64-bit and signed. There are no negative indexes, and bounds are checked only in tests.
- Nothing allocates: the caller hands in the output and scratch arrays.
- `@kernel(cost=lambda text: 0.5 * len(text))` says how many microseconds the interpreter needs.
"""

from .execution import checking_bounds, is_interpreting, one_shot, spend, stay_compiled
from .kernel import Lazy, kernel, step
from .table import Table

__all__ = [
    "Lazy",
    "Table",
    "checking_bounds",
    "is_interpreting",
    "kernel",
    "one_shot",
    "spend",
    "stay_compiled",
    "step",
]
