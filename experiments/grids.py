"""Which values of which parameters tuning tries."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real

import numpy as np

from axiomsearch.engine import BM25F, Scorer, Statistics
from axiomsearch.engine.errors import UsageError

Grid = dict[str, tuple[float, ...]]

MAX_VALUES = 100  # of one parameter

_USUAL: Grid = {
    "k1": (0.3, 0.6, 0.9, 1.2, 1.5, 2, 2.5, 3, 4, 6),
    "b": (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9, 1),
    "delta": (0, 0.25, 0.5, 1, 1.5, 2),
    "mu": (25, 50, 100, 200, 350, 500, 1000, 1500, 2500, 5000),
}
_FIELD_WEIGHTS = (0.5, 1, 2, 3, 5, 8)
_FACTORS = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 4)  # of the present value, for any other parameter


def with_values(scorer: Scorer, values: Mapping[str, float]) -> Scorer:
    """The scorer with these parameters, under their names in a spec, changed."""
    return scorer.from_parameters({**scorer.parameters(), **values})


def present_value(scorer: Scorer, name: str) -> float:
    if isinstance(scorer, BM25F) and name not in ("k1", "b"):
        if name.startswith("b."):
            return scorer.field_b.get(name[2:], scorer.b)
        return scorer.weights.get(name.removeprefix("weight."), 1)
    return float(getattr(scorer, name))


def make_grid(
    scorer: Scorer, statistics: Statistics, given: Mapping[str, Iterable[float] | None] | None = None
) -> Grid:
    """The `given` parameters, or all that have an effect. One without values gets the usual ones."""
    wanted = given or dict.fromkeys(_tunable(scorer, statistics))
    if not wanted:
        raise UsageError(f"{scorer} has no parameter to tune")
    grid = {}
    for name in sorted(wanted, key=lambda name: (name != "k1", name != "b")):
        if name in scorer.unused_parameters:
            raise UsageError(f"{name} has no effect on {scorer}")
        values = wanted[name]
        grid[name] = _usual(scorer, name) if values is None else _checked(name, values)
        for value in grid[name]:
            with_values(scorer, {name: value}).check_fields(statistics.fields)
    return grid


def _tunable(scorer: Scorer, statistics: Statistics) -> list[str]:
    values = {field.name: getattr(scorer, field.name) for field in scorer.declared()}
    names = [name for name, value in values.items() if type(value) is not bool and isinstance(value, Real)]
    if isinstance(scorer, BM25F) and statistics.fields:
        # The largest field is the yardstick: scaling all weights does no more than changing k1.
        largest = statistics.fields[int(np.argmax(statistics.totals.field_lengths))]
        names += BM25F(weights={name: 1 for name in statistics.fields if name != largest}).parameters()
    return [name for name in names if name not in scorer.unused_parameters]


def _usual(scorer: Scorer, name: str) -> tuple[float, ...]:
    if name not in [field.name for field in scorer.declared()]:
        values = _USUAL["b"] if name.startswith("b.") else _FIELD_WEIGHTS
    else:
        present = present_value(scorer, name)
        values = _USUAL.get(name) or (present, *(float(f"{(present or 1) * f:.6g}") for f in _FACTORS))
    accepted = {float(value) for value in values if accepts(scorer, name, value)}
    return tuple(sorted(accepted or values))  # if none is, the scorer will say why


def accepts(scorer: Scorer, name: str, value: float) -> bool:
    try:
        with_values(scorer, {name: value})
    except ValueError:
        return False
    return True


def _checked(name: str, values: Iterable[float]) -> tuple[float, ...]:
    try:
        numbers = sorted({float(f"{float(value):.12g}") for value in values})  # 0.1 + 0.2 prints as 0.3
    except (TypeError, ValueError):
        numbers = []
    if not 0 < len(numbers) <= MAX_VALUES or not all(map(math.isfinite, numbers)):
        raise UsageError(f"the grid needs 1 to {MAX_VALUES} numbers for {name!r:.40}, not {values!r:.60}")
    return tuple(numbers)
