"""Reads one immutable segment."""

import typing
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from ...analysis import Analyzer
from ...documents import Document, field_text
from ...jit import is_interpreting
from ...jit.arrays import F32, I64, offsets, ranges
from ...jit.strings import Spans, Strings, find_all
from . import gather
from .container import Container
from .layout import (
    Extents,
    Origins,
    Partitions,
    Passages,
    Positions,
    StopWords,
    TermVectorData,
    Vectors,
    WeightCodes,
    vectors_prefix,
    weights_prefix,
)
from .postings import code_of, offset_of
from .store import Store
from .term_vectors import decode_term_vectors
from .words import WordList

Group = TypeVar("Group", bound=tuple[Any, ...])


class TermPostings(NamedTuple):
    docs: I64
    codes: I64
    codebooks: I64  # the first code of each code's codebook


@cache
def _dtypes(group: type[Any]) -> dict[str, Any]:
    """The element type that kernels expect of each section in a group."""
    scalars = {name: typing.get_args(hint)[-1] for name, hint in typing.get_type_hints(group).items()}
    return {name: (typing.get_args(scalar) or [scalar])[0] for name, scalar in scalars.items()}


class Segment:
    def __init__(self, name: str, file: Container, analyzer: Analyzer) -> None:
        self.name = name
        self.file = file
        self.analyzer = analyzer
        self.size: int = file.note["documents"]
        self.nonempty: int = file.note["nonempty"]
        self.fields: list[str] = file.note["fields"]  # those of text
        self.field_lengths: I64 = np.array(file.note["field_lengths"], np.int64)
        self.weight_fields: list[str] = file.note.get("weight_fields", [])
        self.vector_fields: list[str] = file.note.get("vector_fields", [])
        self.derived: dict[Any, Any] = {}  # what is made from this segment, kept as long as it is

    def lazy(self, group: type[Group], prefix: str = "") -> Group:
        """Sections that verify just the blocks which are read."""
        key = group, prefix, False
        if key not in self.derived:
            make: Callable[..., Group] = group
            self.derived[key] = make(*(self.file.section(prefix + n, t) for n, t in _dtypes(group).items()))
        return cast(Group, self.derived[key])

    def whole(self, group: type[Group], prefix: str = "") -> Group:
        """Sections as arrays that are verified throughout, since compiled code checks nothing."""
        key = group, prefix, True
        found: Group | None = self.derived.get(key)
        if found is None:
            make: Callable[..., Group] = group
            found = self.derived[key] = make(*(section.whole() for section in self.lazy(group, prefix)))
        return found

    def sections(self, group: type[Group], prefix: str = "") -> Group:
        """Sections for a kernel."""
        return self.lazy(group, prefix) if is_interpreting() else self.whole(group, prefix)

    @cached_property
    def store(self) -> Store:
        return Store(self.file)

    @cached_property
    def words(self) -> WordList:
        return WordList(self.file)

    @property
    def indexed_bytes(self) -> int:
        """All but the stored documents."""
        return len(self.file.data) - self.store.nbytes

    def decode(self, table: str, numbers: I64) -> list[str]:
        """Strings of the `id`, `term` or `parent` table."""
        return self.sections(Strings, table + "_").decode(numbers)

    def find(self, table: str, strings: Spans) -> I64:
        """Each string's number in a table, or -1. Of an id, that is its last document, deleted or not."""
        numbers = np.empty(len(strings.starts), np.int64)
        find_all(self.sections(Strings, f"{table}_"), strings, numbers)
        return numbers

    def strings(self, table: str) -> Spans:
        return self.whole(Strings, f"{table}_").spans()

    @cached_property
    def passages(self) -> Passages | None:
        return self.whole(Passages) if Passages._fields[0] in self.file else None

    def stop_words(self, is_whole: bool = False) -> StopWords:
        """For a kernel. They are empty in a segment of format 1, where any word may stand for a stop word."""
        if StopWords._fields[0] not in self.file:
            return StopWords(np.zeros(0, np.int32), np.zeros(0, np.uint8), np.zeros(0, np.uint32))
        return self.whole(StopWords) if is_whole else self.sections(StopWords)

    def origins(self, docs: I64) -> I64:
        firsts, origins = self.whole(Origins)
        found: I64 = origins[firsts.searchsorted(docs, "right") - 1]
        return found

    def docs_from(self, wanted: I64) -> I64:
        firsts, origins = self.whole(Origins)
        found = np.flatnonzero(np.isin(origins, wanted))
        return ranges(firsts[found], np.diff(firsts)[found])

    def extents(self, docs: I64) -> Extents:
        """Those of some documents, as if the segment held no others."""
        own = self.lazy(Extents)
        firsts = own.doc_extents[docs]
        counts = own.doc_extents[docs + 1] - firsts
        numbers = ranges(firsts, counts)
        columns: list[Any] = [offsets(counts), *(column[numbers] for column in own[1:])]
        return Extents(*columns)

    def first_tokens(self, docs: I64) -> I64:
        """How many terms come before each of the documents among them, and how many there are in all."""
        extents = self.extents(docs)
        found: I64 = offsets(extents.extent_lengths)[extents.doc_extents]
        return found

    def indexed_texts(self, docs: I64, documents: Sequence[Document]) -> list[str]:
        """The text of each of the documents' extents."""
        extents = self.extents(docs)
        rows = np.arange(len(docs)).repeat(np.diff(extents.doc_extents))
        places = zip(rows.tolist(), extents.extent_fields.tolist(), strict=True)
        return [field_text(documents[row], self.fields[field]) for row, field in places]

    def field_sizes(self, docs: I64, columns: I64, width: int) -> I64:
        """Lengths, then ends, each as documents × `width`. `columns` places each of our fields."""
        sizes = np.zeros((2, len(docs), width), np.int64)
        gather.read_field_sizes(self.sections(Extents), docs, columns, sizes[0], sizes[1])
        return sizes

    def postings(self, term: int, prefix: str = "") -> TermPostings:
        lists = self.lazy(Partitions, prefix)
        own = np.arange(lists.term_partitions[term], lists.term_partitions[term + 1])
        sizes = lists.partition_sizes[own]
        windows = lists.partition_windows[own]
        places = zip(lists.partition_starts[own].tolist(), sizes.tolist(), strict=True)
        postings = np.concatenate([lists.postings[start : start + size] for start, size in places])
        codebooks: Any = lists.window_codes[windows].repeat(sizes)
        docs = lists.window_docs[windows].repeat(sizes) + offset_of(postings)
        return TermPostings(docs, codebooks + code_of(postings), codebooks)

    def find_matches(self, docs: I64, terms: I64) -> I64:
        """Documents × terms × (count, where its positions start, their width)."""
        cells = np.zeros((len(docs), len(terms), 3), np.int64)
        gather.find_matches(self.sections(Partitions), self.sections(Positions), docs, terms, cells.ravel())
        return cells

    def read_positions(self, cells: I64, starts: I64, out: I64) -> None:
        gather.read_positions(self.sections(Positions), cells, starts, out)

    def vocabulary_sizes(self, docs: I64) -> I64:
        sizes: Any = self.lazy(TermVectorData).term_vector_sizes[docs]
        return cast(I64, sizes)

    def term_vectors(self, docs: I64) -> tuple[I64, I64, I64]:
        """Where each document's terms start, the terms, and their counts."""
        starts = offsets(self.vocabulary_sizes(docs))
        terms, counts = np.empty((2, starts[-1]), np.int64)
        decode_term_vectors(self.sections(TermVectorData), docs, terms, counts)
        return starts, terms, counts

    def term_weights(self, field: str, term: str) -> tuple[I64, F32]:
        """In a field of term weights: the documents that hold the term, deleted ones too, and its weights."""
        prefix = weights_prefix(self.weight_fields.index(field)) if field in self.weight_fields else None
        number = self.find(f"{prefix}term", Spans.of([term])).item() if prefix else -1
        if prefix is None or number < 0:
            return np.zeros(0, np.int64), np.zeros(0, np.float32)
        docs, codes, _ = self.postings(number, prefix)
        return docs, self.lazy(WeightCodes, prefix).code_weight[codes]

    def vectors(self, field: str) -> Vectors:
        """In a field of vectors: the documents that have one, deleted ones too, and a row for each."""
        docs, values = self.whole(Vectors, vectors_prefix(self.vector_fields.index(field)))
        return Vectors(docs, values.reshape(len(docs), -1))
