"""Names for array types, and the few array operations that NumPy lacks."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Bool = NDArray[np.bool_]
U8 = NDArray[np.uint8]
U16 = NDArray[np.uint16]
U32 = NDArray[np.uint32]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
F32 = NDArray[np.float32]
F64 = NDArray[np.float64]

T = TypeVar("T", bound=np.generic)


def offsets(sizes: NDArray[Any] | list[int]) -> I64:
    """Where consecutive pieces of these sizes start, followed by where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=starts[1:])
    return starts


def ranges(starts: NDArray[Any], sizes: NDArray[Any]) -> I64:
    """The ranges `start .. start + size`, one after another."""
    bounds = offsets(sizes)
    spread: I64 = np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])
    return spread


def owners(starts: NDArray[Any]) -> I64:
    """For each element of the pieces that begin at `starts`, the number of its piece."""
    return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])


def joined(parts: list[NDArray[Any]], dtype: type[T]) -> NDArray[T]:
    """`np.concatenate` that accepts no parts."""
    return np.concatenate(parts, dtype=dtype, casting="unsafe") if parts else np.empty(0, dtype)


def grown(array: NDArray[T], size: int) -> NDArray[T]:
    """The array, or a zero-padded copy with room for `size` elements."""
    if size <= len(array):
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger
