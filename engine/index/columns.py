"""The values of one stored field in a segment, sorted, with the documents that hold each."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..documents import FRONT_MATTER
from ..jit.arrays import I64, offsets
from ..recent import Recent
from .format.segment import Segment
from .format.store import unpack

_KEPT_COLUMNS = 16
_HOLDERS = FRONT_MATTER, "parent"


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

    def items(self) -> Iterator[tuple[Any, list[int]]]:
        docs = self.docs.tolist()
        return zip(self.keys, (docs[a:b] for a, b in pairwise(self.starts.tolist())), strict=True)

    def held_by(self, doc: int) -> list[Any]:
        places = self.starts.searchsorted(np.flatnonzero(self.docs == doc), "right") - 1
        return [self.keys[place] for place in places.tolist()]


class Column(NamedTuple):
    """Each element of a list counts as a value."""

    by_type: dict[type, SortedValues]
    derived: dict[Any, Any]  # what filters have made of the values


TYPES = str, bool, int, float


def _value(holder: Any, name: str) -> Any:
    """The value under a name or dotted path. A document that lacks it may spell it in another case."""
    if type(holder) is list:
        found = (_value(item, name) for item in holder if type(item) is dict)
        return [item for value in found for item in (value if type(value) is list else [value])] or None
    if type(holder) is not dict:
        return None
    if holder.get(name) is not None:
        return holder[name]
    for key, rest in _keys(holder, name):
        if (value := holder[key] if rest is None else _value(holder[key], rest)) is not None:
            return value
    return None


def _keys(holder: dict[Any, Any], name: str) -> list[tuple[str, str | None]]:
    """The keys that can lead to the field, each with the rest of the path. Exact spellings come first."""
    head, dot, rest = name.partition(".")
    paths = [(name, None), (head, rest)] if dot else [(name, None)]
    found = [
        (key != wanted, key, path)
        for wanted, path in paths
        for key in holder
        if type(key) is str and key.casefold() == wanted.casefold()
    ]
    return [(key, path) for _, key, path in sorted(found, key=lambda entry: entry[:2])]


def _values(segment: Segment, name: str) -> Iterator[Any]:
    """The field's value in each document: from the copies kept of short fields, or else from the store."""
    for docs, packed in segment.store.columns():
        keys = _keys(packed, name)
        if any(key in packed for key in _HOLDERS):
            yield from _inherited(segment, docs, packed, name)
        elif not keys:
            yield from [None] * len(docs)
        elif len(keys) > 1 or (column := packed[keys[0][0]]) is None:
            yield from (_value(document, name) for document in segment.store.read(docs))
        else:
            rest = keys[0][1]
            values = unpack(column)
            yield from values if rest is None else (_value(value, rest) for value in values)


def _inherited(segment: Segment, docs: I64, packed: dict[str, bytes | None], name: str) -> Iterator[Any]:
    """A document that lacks the field takes that of its front matter, or of the record it was cut from."""
    keys = {key for wanted in (name, *_HOLDERS) for key, _ in _keys(packed, wanted)}
    columns = {key: unpack(column) for key in keys if (column := packed[key]) is not None}
    if len(columns) < len(keys):
        documents = segment.store.read(docs)
    else:
        documents = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    paths = [name, f"{FRONT_MATTER}.{name}", f"parent.{name}", f"parent.{FRONT_MATTER}.{name}"]
    for document in documents:
        yield next((value for path in paths if (value := _value(document, path)) is not None), None)


def _build(segment: Segment, name: str) -> Column:
    kinds: dict[type, dict[Any, list[int]]] = {kind: defaultdict(list) for kind in TYPES}
    for doc, value in enumerate(_values(segment, name)):
        items = (
            dict.fromkeys(item for item in value if type(item) in kinds) if type(value) is list else [value]
        )
        for item in items:
            if type(item) in kinds and item == item:  # NaN has no place in an order
                kinds[type(item)][item].append(doc)
    return Column({kind: SortedValues.of(holders) for kind, holders in kinds.items()}, {})


def column_of(segment: Segment, name: str) -> Column:
    kept: Recent[Column] = segment.derived.get(Column) or segment.derived.setdefault(
        Column, Recent(_KEPT_COLUMNS)
    )
    return kept.get(name, lambda: _build(segment, name))
