"""KwikSort (Ailon, Charikar and Newman 2008): quicksort on preferences that may hold cycles."""

import random
from collections.abc import Callable

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import I64
from axiomsearch.engine.parameters import check_count

from .pairs import Matrix

PIVOTS = ("first", "middle", "last", "random")


def kwiksort(preferences: Matrix, pivot: str = "middle", seed: int = 0) -> I64:
    """The row numbers, best first. A row that ties with the pivot stays on its own side of it."""
    choose = _chooser(pivot, seed)
    size = len(preferences)
    ahead = (preferences > 0) | ((preferences == 0) & ~np.tri(size, dtype=np.bool_))
    order: list[int] = []
    pending = [list(range(size))]
    while pending:
        rows = pending.pop()
        if len(rows) < 2:
            order += rows
            continue
        chosen = rows.pop(choose(len(rows)))
        wins = ahead[:, chosen].tobytes()
        pending += [row for row in rows if not wins[row]], [chosen], [row for row in rows if wins[row]]
    return np.array(order, np.int64)


def check_pivot(pivot: str, seed: int) -> None:
    _chooser(pivot, seed)


def _chooser(pivot: str, seed: int) -> Callable[[int], int]:
    """From the size of a part to the place of its pivot."""
    if seed != 0 and pivot != "random" and pivot in PIVOTS:
        raise UsageError(f"a seed is for the pivot 'random', not {pivot!r}")
    match pivot:
        case "first":
            return lambda size: 0
        case "middle":
            return lambda size: (size - 1) // 2
        case "last":
            return lambda size: size - 1
        case "random":
            # Of all its methods, only `random` is promised to repeat across Python versions.
            draw = random.Random(check_count("seed", seed, 0, 2**64 - 1)).random
            return lambda size: int(draw() * size)
    raise UsageError(f"unknown pivot {pivot!r:.40}; choose from {', '.join(PIVOTS)}")
