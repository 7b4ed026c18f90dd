"""Hot loops: plain Python functions that Numba compiles on first use.

A `kernel` is called from Python, a `step` from kernels and other steps. Both keep to a small
dialect, so that they compile quickly and give the same result compiled or interpreted:

- A kernel's annotations are its signature: `int`, `float`, `bool`, the array names of
  `engine.arrays`, named tuples of those, and `Table[SomeNamedTuple]`. It returns numbers or nothing.
- An array is a flat, contiguous view with `a[i]`, `a[i] = x`, `a[i:j]` and `len(a)`. Integers are
  read as 64-bit and signed. There are no negative indexes and no bounds checks.
- Nothing allocates: the caller hands in the output and scratch arrays.
"""

from .kernel import Table, kernel, one_shot, prefers_interpreter, step, stop_interpreting

__all__ = ["Table", "kernel", "one_shot", "prefers_interpreter", "step", "stop_interpreting"]
