"""The values of one stored field in a segment, sorted, with the documents that hold each."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import msgpack
import numpy as np

from ..arrays import I64, offsets
from ..documents import field_value
from .segment import Segment
from .store import decompress, unpack

_KEPT_COLUMNS = 16


class SortedValues(NamedTuple):
    keys: list[Any]
    starts: I64  # the documents with keys[i] are docs[starts[i] : starts[i + 1]]
    docs: I64

    @classmethod
    def of(cls, holders: dict[Any, list[int]]) -> "SortedValues":
        keys = sorted(holders)
        lists = [holders[key] for key in keys]
        starts = offsets(list(map(len, lists)))
        return cls(keys, starts, np.fromiter(chain.from_iterable(lists), np.int64, starts[-1]))


class Column(NamedTuple):
    """Each element of a list counts as a value."""

    strings: SortedValues
    numbers: SortedValues  # and booleans, which equal 0 and 1 as they do in Python
    spelled_numbers: SortedValues  # the strings that read as numbers, as a CSV file has them


def as_number(text: str) -> int | float | None:
    if not 0 < len(text) <= 40 or text[-1] not in "0123456789" or "_" in text:
        return None
    try:
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    except ValueError:
        return None


def _as_spelled(name: str, keys: dict[str, Any]) -> str:
    """A table's header may say Year where the user says year."""
    if name in keys or name.partition(".")[0] in keys:
        return name
    return next((key for key in keys if key.casefold() == name.casefold()), name)


def _values(segment: Segment, wanted: str) -> Iterator[Any]:
    """The field's value in each document: from the copies kept of short fields, or else from the store."""
    data, firsts = segment.file["column_data"], segment.file["column_docs"].whole().tolist()
    places = pairwise(segment.file["column_starts"].whole().tolist())
    for (start, end), (first, stop) in zip(places, pairwise(firsts), strict=True):
        packed = msgpack.unpackb(decompress(data[start:end]))
        name = _as_spelled(wanted, packed)
        keys = [key for key in (name, name.partition(".")[0]) if key in packed]
        if not keys:
            yield from [None] * (stop - first)
        elif len(set(keys)) > 1 or packed[keys[0]] is None:
            yield from (
                field_value(document, name) for document in segment.store.read(np.arange(first, stop))
            )
        else:
            values = unpack(packed[keys[0]])
            yield from (
                values if keys[0] == name else (field_value({keys[0]: value}, name) for value in values)
            )


def _build(segment: Segment, name: str) -> Column:
    numbers: dict[Any, list[int]] = defaultdict(list)
    kinds: dict[type, dict[Any, list[int]]] = {
        str: defaultdict(list),
        int: numbers,
        float: numbers,
        bool: numbers,
    }
    for doc, value in enumerate(_values(segment, name)):
        for item in value if type(value) is list else (value,):
            if type(item) in kinds and item == item:  # NaN has no place in an order
                holders = kinds[type(item)][item]
                if not holders or holders[-1] != doc:
                    holders.append(doc)
    spelled: dict[Any, list[int]] = defaultdict(list)
    for text, docs in kinds[str].items():
        if (number := as_number(text)) is not None:
            spelled[number] += docs
    return Column(*map(SortedValues.of, (kinds[str], numbers, spelled)))


def column_of(segment: Segment, name: str) -> Column:
    kept: dict[str, Column] = segment.derived.get(Column, {})
    if name not in kept:
        kept = dict(list(kept.items())[1 - _KEPT_COLUMNS :]) | {name: _build(segment, name)}
        segment.derived[Column] = kept
    return kept[name]
