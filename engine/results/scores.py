"""Scores that keep a ranking's order when another program sorts by them."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Float = TypeVar("Float", np.float32, np.float64)


def strictly_decreasing(scores: NDArray[Any], dtype: type[Float]) -> NDArray[Float]:
    """The scores as `dtype`, each lowered just enough to lie below the one before it.

    Evaluators sort by score and break ties by id, which would change our order.
    """
    if np.isnan(scores).any():  # a ranking that came without scores
        return np.arange(len(scores), 0, -1).astype(dtype)
    # Number the floats in order, without the subnormal ones, which some programs read as zero.
    integer = np.int32 if dtype is np.float32 else np.int64
    last_subnormal = 2 ** np.finfo(dtype).nmant - 1
    bits = np.abs(scores).astype(dtype).view(integer).astype(np.int64)
    steps = np.maximum(bits - last_subnormal, 0) * np.where(scores < 0, -1, 1)
    ranks = np.arange(len(scores))
    steps = np.minimum.accumulate(steps + ranks) - ranks
    sizes = np.where(steps == 0, 0, np.abs(steps) + last_subnormal).astype(integer).view(dtype)
    return np.where(steps < 0, -sizes, sizes)
