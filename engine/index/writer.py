"""One change to an index: additions, deletions and merges, which become the next commit together."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from ..arrays import I64, offsets
from ..documents import Document, id_texts
from ..errors import UsageError
from ..strings import Spans
from .batches import Batch, batches
from .builder import SegmentBuilder
from .commit import Attachment, Commit
from .container import ContainerWriter
from .part import Part
from .schema import Budget, Changes
from .segment import Segment
from .storage import Storage, new_name

# Fewer segments than this are not worth a merge, which indexes their documents again.
_MERGE_AT = 4
# A segment is written anew once this share of it is deleted.
_MOST_DELETED = 0.4
_CHUNK = 8192


class Writer:
    def __init__(self, storage: Storage, base: Commit, budget: Budget) -> None:
        self._storage, self._base, self._budget = storage, base, budget
        self._parts = list(base.parts)
        self._schema = copy.deepcopy(base.schema)
        self._fingerprint = base.fingerprint
        self.settings = copy.deepcopy(base.settings)
        self._attachments = dict(base.attachments)
        self.changes = Changes()

    def _size(self) -> int:
        return sum(part.size for part in self._parts)

    def add(self, documents: Iterable[Any]) -> None:
        if isinstance(documents, Mapping | str) or not isinstance(documents, Iterable):
            raise UsageError(f"expected a list or a stream of documents, not {type(documents).__name__}")
        self._base.check_analyzer()
        before, schema = self._size(), copy.deepcopy(self._schema)
        built = list(self._build(batches(documents, schema, self._budget.window)))  # fails before any change
        self._schema, given = schema, sum(part.segment.size for part in built)
        for part in built:
            self._remove(part.segment.all_ids())
            self._parts.append(part)
        added, (earlier_added, replaced, deleted) = self._size() - before, self.changes
        self.changes = Changes(earlier_added + added, replaced + given - added, deleted)

    def add_runs(self, documents: Iterable[Any], counts: Iterable[int]) -> list[bytes]:
        """Add documents, and return the ids of each run of them, generated ones too, each ended by a NUL.

        `counts`, the sizes of the runs, is read after the documents.
        """
        before = len(self._parts)
        self.add(documents)
        spans = [part.segment.all_ids() for part in self._parts[before:]]
        text = b"".join(own.text[: own.ends[-1] + 1].tobytes() for own in spans)
        starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == 0) + 1)
        return [text[start:end] for start, end in pairwise(starts[offsets(list(counts))].tolist())]

    def delete(self, ids: Iterable[str | int] | str) -> None:
        before = self._size()
        self._remove(Spans.of(id_texts(ids)))
        self.changes = self.changes._replace(deleted=self.changes.deleted + before - self._size())

    def generate_ids_after(self, number: int) -> None:
        self._schema.generated_ids = max(self._schema.generated_ids, number)

    def attach(self, key: str, data: bytes) -> None:
        name = new_name("axatt")
        with self._storage.writing(name) as file:
            out = ContainerWriter(file)
            out.extend("data", np.frombuffer(data, np.uint8))
            out.finish({})
        self._attachments[key] = Attachment(name, self._storage.read(name))

    def detach(self, key: str) -> None:
        self._attachments.pop(key, None)

    def _remove(self, ids: Spans) -> None:
        for place, part in enumerate(self._parts):
            docs = part.segment.find_ids(ids)
            self._parts[place] = part.without(docs[docs >= 0])

    def _build(self, stream: Iterator[Batch]) -> Iterator[Part]:
        """Segments, each as large as the memory budget allows."""
        for first in stream:
            name, window, memory = new_name("axseg"), self._budget.window, self._budget.memory_mb << 20
            with (
                self._storage.writing(name) as file,
                closing(SegmentBuilder(file, self._base.analyzer, window, memory)) as builder,
            ):
                for batch in chain([first], stream):
                    builder.add(batch)
                    if builder.is_full:
                        break
                replaced = builder.finish()
            del builder  # its memory, before the next one grows
            yield Part(Segment(name, self._storage.read(name))).without(replaced)

    def _rewrite(self, first: int, end: int) -> None:
        """Index the live documents of some neighbouring segments again, which keeps their order."""
        parts = self._parts[first:end]
        ids = (id for part, docs in _live_chunks(parts) for id in part.segment.spelled("id", docs))
        documents: Iterator[Document] = chain.from_iterable(
            part.segment.store.read(docs) for part, docs in _live_chunks(parts)
        )
        self._parts[first:end] = self._build(batches(documents, self._schema, self._budget.window, ids))

    def compact(self) -> None:
        """Leave no deleted document on disk, and as few segments as the budget allows."""
        is_current = self._fingerprint == self._base.analyzer.fingerprint
        if len(self._parts) > 1 or any(part.deletions.docs for part in self._parts) or not is_current:
            self._rewrite(0, len(self._parts))
        self._fingerprint = self._base.analyzer.fingerprint

    def _merge(self) -> None:
        """Merge the newest segments once they rival the one before. So there are O(log n) of them."""
        self._parts = [part for part in self._parts if part.size]
        first, total = len(self._parts), 0.0
        while first:
            size = _live_bytes(self._parts[first - 1])
            if (total and size > 2 * total) or size > (self._budget.memory_mb << 20) / 8:
                break
            first, total = first - 1, total + size
        if len(self._parts) - first >= _MERGE_AT:
            self._rewrite(first, len(self._parts))
        for place, part in reversed(list(enumerate(self._parts))):
            if len(part.deletions.docs) > _MOST_DELETED * part.segment.size:
                self._rewrite(place, place + 1)

    def commit(self) -> Commit:
        self._merge()
        parts = tuple(self._parts)
        return replace(
            self._base,
            fingerprint=self._fingerprint,
            schema=self._schema,
            parts=parts,
            settings=self.settings,
            attachments=self._attachments,
        ).publish(self._storage)


def _live_bytes(part: Part) -> float:
    return len(part.segment.file.data) * part.size / part.segment.size


def _live_chunks(parts: Sequence[Part]) -> Iterator[tuple[Part, I64]]:
    for part in parts:
        docs = np.flatnonzero(part.live)
        for first in range(0, len(docs), _CHUNK):
            yield part, docs[first : first + _CHUNK]
