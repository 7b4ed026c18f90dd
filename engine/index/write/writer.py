"""One change to an index: additions, deletions and merges, which become the next commit together."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from ...analysis import get_analyzer
from ...documents import id_texts
from ...errors import UsageError
from ...jit.arrays import I64
from ...jit.strings import Spans
from ...scoring import parse_scorer
from ...scoring.fields import BM25F
from ..closed import CLOSED
from ..commit import Attachment, Commit
from ..format.container import ContainerWriter
from ..format.segment import Segment
from ..origins import NO_ORIGIN, Locatable, Located
from ..part import Part
from ..replacement import named_docs, outdated_passages
from ..schema import Budget, Changes, check_id_field
from ..source_files import SOURCE_FILES, SourceFiles
from ..storage import Storage, new_name
from . import upgrade
from .analysing import BatchAnalyzer
from .batches import DocumentBatch, batches
from .builder import SegmentBuilder
from .ids import folding_cause
from .merge import merge
from .merge_policy import compaction_groups, due_merges
from .reanalysis import stored_batches

Rivals = set[tuple[int, int]]  # origins: that of a replaced document, and that of its replacement


class Writer:
    def __init__(self, storage: Storage, base: Commit, budget: Budget) -> None:
        self._storage = storage
        self._base = base
        self._budget = budget
        self._parts = list(base.parts)
        self._schema = copy.deepcopy(base.schema)
        self._fingerprint = base.fingerprint
        self._attachments = dict(base.attachments)
        self._fields_with_text: set[str] = set()
        self.settings = copy.deepcopy(base.settings)
        self.changes = Changes()
        if base.format == 1:
            self._base = replace(base, analyzer=get_analyzer(base.analyzer.name))
            origins = upgrade.number_files(base, self.sources)
            for name in origins.attachments:
                self.detach(name)
            self._reanalyse(origins.of)

    @cached_property
    def sources(self) -> SourceFiles:
        """What the index knows of its source files. Changes to it are part of the commit."""
        return SourceFiles(self._base.attachment(SOURCE_FILES))

    @property
    def segments(self) -> int:
        return len(self._parts)

    def _size(self) -> int:
        return sum(part.size for part in self._parts)

    def _count(self, added: int = 0, replaced: int = 0, deleted: int = 0) -> None:
        self.changes = Changes(*map(sum, zip(self.changes, (added, replaced, deleted), strict=True)))

    def add(self, documents: Iterable[Any], id_field: str | None = None) -> None:
        if isinstance(documents, Mapping | str) or not isinstance(documents, Iterable):
            raise UsageError(f"expected a list or a stream of documents, not {type(documents).__name__}")
        check_id_field(id_field)
        groups: Iterable[Located] = [Located(documents)]
        if isinstance(documents, Locatable):
            self.match_rights(documents)
            groups = documents.located()
        self.add_located(groups, id_field or self._schema.id_field)

    def match_rights(self, documents: Locatable) -> None:
        if self._storage.path:
            documents.match_rights(self._storage.path)

    def add_located(self, groups: Iterable[Located], id_field: str | None = None) -> Rivals:
        """Add one input. Nothing changes if it fails."""
        if self._fingerprint != self._base.analyzer.fingerprint:
            self._base.check_analyzer()
        schema = copy.deepcopy(self._schema)
        seen: set[str] = set()
        built: list[tuple[Segment, I64]] = []
        stream = batches(groups, schema, id_field, self._budget.window, seen)
        for segment_and_repeats in self._analyse(_unfolded(stream, built)):
            built.append(segment_and_repeats)
        if built and schema.is_fixed and not seen and not self._size():
            raise _no_text_error(schema.fields)
        self._schema = schema
        self._fields_with_text |= seen
        first_new = len(self._parts)
        return {pair for segment, earlier in built for pair in self._append(segment, earlier, first_new)}

    def check_named_fields(self) -> None:
        """For a new index: a field in which no document has text is likely a misspelling."""
        missing = [name for name in self._schema.fields if name not in self._fields_with_text]
        if missing and self._size():
            raise _no_text_error(missing)

    def _append(self, segment: Segment, earlier: I64, first_new: int) -> Rivals:
        """Put a new segment last, and delete what it replaces."""
        before = self._size()
        winners = np.flatnonzero(earlier >= 0)
        rivals = _rivals(segment, earlier[winners], segment, winners)
        new = Part(segment).without(earlier[winners])
        superseded = []
        for place, old in enumerate(self._parts):
            docs = old.segment.find("id", segment.strings("id"))
            winners = np.flatnonzero(docs >= 0)
            rivals |= _rivals(old.segment, docs[winners], segment, winners)
            superseded.append(_live(old, docs[winners[segment.origins(winners) == NO_ORIGIN]]))
            self._parts[place] = old.without(docs[winners])
        self._bury([], superseded)  # or the next reading of their files would bring them back
        self._parts.append(new)
        added = self._size() - before
        for place, old in enumerate(self._parts):
            self._parts[place] = old.without(outdated_passages(old.segment, new, place >= first_new))
        self._count(added, segment.size - added, before + added - self._size())
        return rivals

    def delete(self, ids: Iterable[str | int] | str) -> None:
        """Each with all its passages. A synced document then stays deleted until its record changes."""
        names = id_texts(ids)
        spans = Spans.of(names)
        found = [_live(part, named_docs(part.segment, spans)) for part in self._parts]
        self._bury(names, found)
        self._remove(found)

    def holds(self, id: str) -> bool:
        """Whether a document has this id, or is a passage of one with it."""
        spans = Spans.of([] if "\0" in id else [id])
        return any(len(_live(part, named_docs(part.segment, spans))) for part in self._parts)

    def _bury(self, ids: list[str], found: list[I64]) -> None:
        synced = self._synced(found)
        if first := next(synced, None):
            self.sources.remember_deleted(set(ids), chain([first], synced))

    def _synced(self, found: list[I64]) -> Iterator[tuple[str, dict[str, Any], int]]:
        for part, all_docs in zip(self._parts, found, strict=True):
            docs = all_docs[part.segment.origins(all_docs) != NO_ORIGIN]
            columns = part.segment.decode("id", docs), part.segment.store.read(docs)
            yield from zip(*columns, part.segment.origins(docs).tolist(), strict=True)

    def delete_origins(self, origins: Iterable[int], segments: int) -> set[int]:
        """Delete what these files gave to the first `segments`. Returns those that still had some there."""
        numbers = np.fromiter(origins, np.int64)
        parts = self._parts[:segments]
        found = [_live(part, part.segment.docs_from(numbers)) for part in parts]
        self._remove(found)
        own = (part.segment.origins(docs) for part, docs in zip(parts, found, strict=True))
        return {origin for some in own for origin in np.unique(some).tolist()}

    def _remove(self, found: list[I64]) -> None:
        for place, docs in enumerate(found):
            self._parts[place] = self._parts[place].without(docs)
        self._count(deleted=sum(map(len, found)))

    def declare_fields(self, weights: Iterable[str] = (), vectors: Iterable[str] = ()) -> None:
        """For an empty index: the fields that hold term weights, and those that hold vectors."""
        if self._parts:
            raise UsageError("the types of fields are chosen when an index is created")
        self._schema.weight_fields = list(weights)
        self._schema.vector_fields = dict.fromkeys(vectors)

    def generate_ids_after(self, number: int) -> None:
        self._schema.generated_ids = max(self._schema.generated_ids, number)

    def attach(self, key: str, data: bytes) -> None:
        name = new_name("axatt")
        with self._storage.writing(name) as file:
            out = ContainerWriter(file, "attachment")
            out.add_bytes("data", data)
            out.finish({})
        self._attachments[key] = Attachment(name, self._storage.read(name))

    def detach(self, key: str) -> None:
        self._attachments.pop(key, None)

    def _build(self, fill: Callable[[SegmentBuilder], None]) -> tuple[Segment, I64]:
        """A new segment, and for each of its documents the one before it with the same id, or -1."""
        name = new_name("axseg")
        with self._storage.writing(name) as file, closing(SegmentBuilder(file, self._budget)) as builder:
            fill(builder)
            earlier = builder.finish()
        return Segment(name, self._storage.read(name), self._base.analyzer), earlier

    def _analyse(self, stream: Iterator[DocumentBatch]) -> Iterator[tuple[Segment, I64]]:
        """Segments, each as large as the memory budget allows."""

        def fill(first: DocumentBatch, builder: SegmentBuilder) -> None:
            analyzer = BatchAnalyzer(self._base.analyzer, builder)
            for batch in chain([first], stream):
                builder.store(batch.stored, partial(_refuse_folding, batch) if batch.guesses else None)
                analyzer.add(batch.texts)
                if builder.is_full(analyzer.nbytes):
                    break
            analyzer.finish()

        return (self._build(partial(fill, first)) for first in stream)

    def _reanalyse(self, origins: Callable[[Segment, I64], I64]) -> None:
        stream = stored_batches(self._parts, self._budget.window, origins)
        self._parts = [Part(segment) for segment, _ in self._analyse(stream)]
        self._fingerprint = self._base.analyzer.fingerprint

    def _merge(self, groups: Sequence[slice]) -> None:
        """Each group of neighbouring segments becomes one, which keeps the documents' order."""
        for group in reversed(groups):
            fill = partial(merge, self._parts[group], most_docs=self._budget.window)
            self._parts[group] = [Part(self._build(fill)[0])]

    def compact(self) -> None:
        """Leave no deleted document on disk, and as few segments as the budget allows."""
        self._parts = [part for part in self._parts if part.size]
        if self._fingerprint == self._base.analyzer.fingerprint:
            self._merge(compaction_groups(self._parts, self._budget))
        else:
            self._reanalyse(Segment.origins)

    def commit(self) -> Commit:
        self._parts = [part for part in self._parts if part.size]
        self._merge(due_merges(self._parts, self._budget))
        self._drop_unused_fields()
        if "sources" in vars(self) and self.sources.has_changed:
            self.attach(SOURCE_FILES, self.sources.packed())
        return replace(
            self._base,
            fingerprint=self._fingerprint,
            schema=self._schema,
            parts=tuple(self._parts),
            settings=self.settings,
            attachments=self._attachments,
        ).publish(self._storage)

    def close(self) -> None:
        """Let go of all files. The caller may keep this object, for its `changes`."""
        self._storage = self._base = self._parts = self._attachments = CLOSED

    def _drop_unused_fields(self) -> None:
        """A field that was found in documents goes with the last of them, unless the scorer weighs it."""
        if not self._schema.is_fixed:
            used = {name for part in self._parts for name in part.segment.fields}
            scorer = parse_scorer(self.settings.get("scorer", "bm25"))
            used.update([*scorer.weights, *scorer.field_b] if isinstance(scorer, BM25F) else ())
            self._schema.fields = [name for name in self._schema.fields if name in used]


def _no_text_error(fields: list[str]) -> UsageError:
    return UsageError(f"no document has text in the field {fields[0]!r:.60}, which was named to be searched")


def _live(part: Part, docs: I64) -> I64:
    return docs[part.live[docs]] if part.deleted else docs


def _rivals(old: Segment, losers: I64, new: Segment, winners: I64) -> Rivals:
    pairs = np.unique(old.origins(losers) << 32 | new.origins(winners)).tolist()
    return {divmod(pair, 1 << 32) for pair in pairs}


def _unfolded(stream: Iterable[DocumentBatch], built: list[tuple[Segment, I64]]) -> Iterator[DocumentBatch]:
    """Refuse a guessed id that a finished segment of the same input holds."""
    for batch in stream:
        for segment, _ in built if batch.guesses else ():
            _refuse_folding(batch, np.flatnonzero(segment.find("id", Spans.of(batch.stored.ids)) >= 0))
        yield batch


def _refuse_folding(batch: DocumentBatch, repeats: I64) -> None:
    for row in repeats.tolist():
        if row in batch.guesses:
            id = next((p.parent for p in batch.stored.passages if p.row == row), batch.stored.ids[row])
            raise batch.fault(row, folding_cause(id, batch.guesses[row]))
