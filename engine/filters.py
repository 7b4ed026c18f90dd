"""Filters on stored fields, as roaring bitmaps, and counts by value."""

import datetime
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from numbers import Real
from pathlib import PurePath
from typing import Any

import numpy as np
from pyroaring import BitMap

from .arrays import I64, Bool, joined, offsets
from .errors import UsageError
from .index.columns import Column, SortedValues, column_of
from .index.part import to_bitmap
from .index.snapshot import Snapshot

Where = Mapping[str, Any]
Test = tuple[str, str, Any]  # field, operator, value

_BOUNDS = {"gt": bisect_right, "gte": bisect_left, "lt": bisect_left, "lte": bisect_right}
OPERATORS = ("eq", "in", *_BOUNDS, "prefix", "under")
_LAST_CHARACTER = "\U0010ffff"


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, PurePath):
        return str(value)
    return value.isoformat() if isinstance(value, datetime.date) else value


def _comparable(column: Column, value: Any) -> list[SortedValues]:
    """The values that this one can be compared with."""
    if isinstance(value, str):
        return [column.strings]
    if isinstance(value, Real) and value == value:
        return [column.numbers, column.spelled_numbers]
    raise UsageError(f"a filter compares strings, numbers, dates or booleans, not {value!r:.40}")


def _between(column: Column, bounds: dict[str, Any]) -> Iterator[I64]:
    kinds = [_comparable(column, value) for value in bounds.values()]
    if any(kind[0] is not kinds[0][0] for kind in kinds):
        raise UsageError(f"the ends of a range must be of one kind: {bounds!r:.80}")
    for values in kinds[0]:
        places = {name: _BOUNDS[name](values.keys, value) for name, value in bounds.items()}
        first = max(places.get("gt", 0), places.get("gte", 0))
        end = min(places.get("lt", len(values.keys)), places.get("lte", len(values.keys)))
        yield values.docs[values.starts[first] : values.starts[end]]


def _holders(column: Column, operator: str, value: Any) -> Iterator[I64]:
    if operator == "range":
        yield from _between(column, value)
    elif operator == "in":
        for item in value:
            yield from _holders(column, "eq", item)
    elif operator == "eq":
        yield from _between(column, {"gte": value, "lte": value})
    elif not isinstance(value, str):
        raise UsageError(f"{operator!r} takes a string, not {value!r:.40}")
    elif operator == "prefix":
        yield from _between(column, {"gte": value, "lte": value + _LAST_CHARACTER})
    else:
        folder = value.rstrip("/\\")
        for inner in ("eq", folder), ("prefix", f"{folder}/"), ("prefix", f"{folder}\\"):
            yield from _holders(column, *inner)


def _tests(name: str, wanted: Any) -> Iterator[Test]:
    if isinstance(wanted, range) and wanted.step == 1:
        wanted = {"gte": wanted.start, "lt": wanted.stop}
    elif not isinstance(wanted, Mapping):
        wanted = {"in" if _is_many(wanted) else "eq": wanted}
    if not wanted or not set(wanted) <= set(OPERATORS):
        known = ", ".join(OPERATORS)
        raise UsageError(
            f"a filter takes {known}, not {wanted!r:.60}; a nested field is named as outer.inner"
        )
    # Both ends of a range hold for one value, even where a document has several.
    if bounds := {operator: _plain(value) for operator, value in wanted.items() if operator in _BOUNDS}:
        yield name, "range", bounds
    for operator, value in wanted.items():
        if operator == "in":
            if not _is_many(value):
                raise UsageError(f"'in' takes a list of values, not {value!r:.40}")
            yield name, operator, [_plain(item) for item in value]
        elif operator not in _BOUNDS:
            yield name, operator, _plain(value)


def _is_many(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)


def parse_where(where: Where) -> list[Test]:
    """Tests that must all hold, made of plain values, so that their `repr` tells them apart."""
    if not isinstance(where, Mapping) or not all(isinstance(name, str) for name in where):
        raise UsageError(f"where= maps field names to values, such as {{'year': 2020}}, not {where!r:.60}")
    return [test for name, wanted in where.items() for test in _tests(name, wanted)]


def filtered(snapshot: Snapshot, tests: list[Test]) -> BitMap:
    """The documents, deleted ones too, that pass every test."""
    passing = BitMap(range(snapshot.bases[-1]))
    for name, operator, value in tests:
        found = [
            base + docs
            for base, part in zip(snapshot.bases, snapshot.parts, strict=False)
            for docs in _holders(column_of(part.segment, name), operator, value)
        ]
        passing &= to_bitmap(joined(found, np.int64))
    return passing


def value_counts(snapshot: Snapshot, name: str, chosen: Bool) -> dict[Any, int]:
    """How many of the chosen documents hold each value, the commonest first."""
    counts: Counter[Any] = Counter()
    for base, part in zip(snapshot.bases, snapshot.parts, strict=False):
        for values in column_of(part.segment, name)[:2]:
            own = np.diff(offsets(chosen[base + values.docs])[values.starts])
            held = np.flatnonzero(own)
            counts.update(
                dict(zip(map(values.keys.__getitem__, held.tolist()), own[held].tolist(), strict=True))
            )
    return dict(sorted(counts.items(), key=lambda item: (-item[1], str(item[0]))))
