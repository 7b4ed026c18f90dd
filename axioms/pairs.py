"""From one value for each hit to an n×n matrix over all pairs of hits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from axiomsearch.engine.jit.arrays import I64, Bool

Matrix = NDArray[Any]  # [i, j] > 0 prefers hit i: int8 for signs, float64 for strengths
Signs = NDArray[np.int8]
Values = NDArray[Any]  # one for each hit


def inclusive(margin: float) -> float:
    """A margin that keeps its boundary in spite of rounding: 0.29 * 100 falls short of 29."""
    return margin * (1 + 1e-12)


def narrow(counts: I64) -> Values:
    """Counts in the smallest type that holds them, where comparing all pairs is quickest."""
    return np.ascontiguousarray(counts, np.min_scalar_type(int(counts.max(initial=0))))


def net(wins: Bool) -> Signs:
    """+1 where only [i, j] holds, -1 where only [j, i] does."""
    return wins.view(np.int8) - wins.view(np.int8).T


def signs(matrix: Matrix) -> Signs:
    result: Signs = (matrix > 0).view(np.int8) - (matrix < 0).view(np.int8)
    return result


def larger(values: Values) -> Signs:
    """Prefer the hit with the larger value. NaN ties with everything."""
    column = values[:, None]
    result: Signs = (column > values).view(np.int8) - (column < values).view(np.int8)
    return result


def equal(values: Values) -> Bool:
    result: Bool = values[:, None] == values
    return result


def close(values: Values, margin: float) -> Bool:
    """Where |x - y| ≤ margin · max(|x|, |y|), for a margin below 1. Zero is close to zero only."""
    values = values.astype(np.float64)
    shrunk = values * (1 - inclusive(margin))
    # Each value spans the stretch from itself towards zero; two are close if their stretches meet.
    low = np.minimum(values, shrunk)
    high = np.maximum(values, shrunk)
    result: Bool = (low[:, None] <= high) & (high[:, None] >= low)
    return result
