"""Which documents of a segment are passages, and of which parent document."""

from typing import NamedTuple

import numpy as np

from ...documents import PASSAGE_COUNT, UNNAMED_PREFIX, Document, id_key_of, is_guess, parent_id
from ...jit.arrays import I64, grown
from ...jit.strings import Spans, StringTable
from ..format.container import ContainerWriter

_MOST = 2**31 - 1


class Passage(NamedTuple):
    row: int
    parent: str
    number: int  # from 1; 0 if the parent had no id
    total: int  # of its parent's passages; 0 if that is not known
    guessed_key: str | None  # that gave the parent its id


def find_passages(ids: list[str], documents: list[Document]) -> list[Passage]:
    found = []
    for row, (id, document) in enumerate(zip(ids, documents, strict=True)):
        parent = parent_id(id, document)
        if parent is None or "\0" in parent:
            continue
        number = 0 if parent.startswith(UNNAMED_PREFIX) else int(id[len(parent) + 1 :])
        total = document.get(PASSAGE_COUNT)
        total = total if type(total) is int and 0 < number <= total <= _MOST else 0
        found.append(Passage(row, parent, number, total, _guessed_key(parent, document.get("parent"))))
    return found


def _guessed_key(parent: str, fields: object) -> str | None:
    if not isinstance(fields, dict) or len(fields) < 2:
        return None
    key = id_key_of(fields | {"id": None})
    return key if key and is_guess(key) and str(fields[key]) == parent else None


class PassageWriter:
    def __init__(self) -> None:
        self._parents = StringTable()
        self._totals: I64 = np.zeros(0, np.int64)
        self._batches: list[I64] = []

    def add(self, first_doc: int, passages: list[Passage]) -> None:
        if passages:
            rows, names, numbers, totals, _ = zip(*passages, strict=True)
            parents = self._parents.intern(Spans.of(names))
            self._totals = grown(self._totals, self._parents.count)
            self._totals[parents] = totals  # the last version's
            self._batches.append(np.array([np.add(rows, first_doc), parents, numbers], np.int64))

    def write(self, out: ContainerWriter) -> None:
        if self._batches:
            for name, numbers in zip(("docs", "parents", "numbers"), np.hstack(self._batches), strict=True):
                out.add_narrowed(f"passage_{name}", numbers)
            out.add_narrowed("parent_totals", self._totals[: self._parents.count])
            out.add_strings("parent", self._parents.trimmed())
