"""The `Statistics` of one commit: its segments, with their documents numbered one after another."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakSet

import numpy as np

from ..analysis import Analyzer
from ..documents import Document
from ..errors import UsageError
from ..jit import Table, is_interpreting
from ..jit.arrays import I32, I64, Bool, joined, offsets, ranges
from ..jit.strings import PADDING, Spans
from ..statistics import (
    FieldSizes,
    Frequencies,
    Occurrences,
    SegmentTermVectors,
    Statistics,
    TermVectors,
    Totals,
    check_strings,
    numbers_below,
)
from .closed import CLOSED
from .format import gather
from .format.layout import Dictionary, Extents
from .format.segment import Segment
from .part import Part


class Snapshot(Statistics):
    def __init__(self, parts: Sequence[Part], analyzer: Analyzer, fields: Sequence[str]) -> None:
        self.parts = list(parts)
        self.holders: WeakSet[object] = WeakSet()  # the open indexes that may have given hits in it
        self.analyzer = analyzer
        self.fields = tuple(fields)
        self.bases = offsets([part.segment.size for part in parts])
        places = {name: place for place, name in enumerate(fields)}
        self.field_numbers = [np.array([places[f] for f in part.segment.fields], np.int64) for part in parts]
        lengths = np.zeros(len(fields), np.int64)
        for part, numbers in zip(parts, self.field_numbers, strict=True):
            lengths[numbers] += part.field_lengths
        self.totals = Totals(
            sum(p.size for p in parts), sum(p.nonempty for p in parts), tuple(lengths.tolist())
        )

    def release(self, holder: object) -> None:
        """With the last holder the segments go, though hits may still refer to this object."""
        self.holders.discard(holder)
        if not self.holders:
            self._set_parts(CLOSED)

    def swap_segments(self, twin_of: Callable[[Segment], Segment]) -> None:
        """Read the same bytes from elsewhere."""
        self._set_parts([replace(part, segment=twin_of(part.segment)) for part in self.parts])

    def _set_parts(self, parts: list[Part]) -> None:
        self.parts = parts
        vars(self).pop("_dictionaries", None)

    def checked(self, docs: I64) -> I64:
        docs = numbers_below(docs, self.bases.item(-1))
        if self.live is not None and not (live := self.live[docs]).all():
            raise UsageError(
                f"document number {docs[live.argmin()]} is deleted; live_docs() lists the others"
            )
        return docs

    def split(self, docs: I64) -> Iterator[tuple[int, Any, I64]]:
        """For each segment with some of `docs`: its number, their rows in `docs`, and their numbers in it."""
        docs = np.ascontiguousarray(docs, np.int64)
        if len(self.parts) == 1:
            yield 0, slice(None), docs
            return
        homes = self.bases.searchsorted(docs, "right") - 1
        for home in sorted(set(homes.tolist())):
            rows = np.flatnonzero(homes == home)
            yield home, rows, docs[rows] - self.bases[home]

    @cached_property
    def live(self) -> Bool | None:
        """None if no document is deleted."""
        if self.totals.documents == self.bases[-1]:
            return None
        return np.concatenate([part.live for part in self.parts])

    def live_docs(self) -> I64:
        return np.arange(self.bases[-1]) if self.live is None else np.flatnonzero(self.live)

    @cached_property
    def _dictionaries(self) -> Table[Dictionary]:
        return Table(part.whole_dictionary() for part in self.parts)

    def look_up(self, terms: Sequence[str]) -> tuple[I64, Frequencies]:
        """Each term's number in each segment (-1 where it is absent), and its frequencies."""
        text: Any = "\0".join(terms).encode(errors="replace") + PADDING
        if text.count(0) > len(terms) + len(PADDING) - 1 >= len(PADDING):  # no term holds a NUL
            return self.look_up(["" if "\0" in term else term for term in terms])
        numbers = np.empty((len(terms), len(self.parts)), np.int64)
        df, cf = np.empty(len(terms), np.int64), np.empty(len(terms), np.int64)
        dictionaries: Any = (
            [part.dictionary for part in self.parts] if is_interpreting() else self._dictionaries
        )
        gather.look_up(dictionaries, text, numbers, df, cf)
        return numbers, Frequencies(df, cf)

    def frequencies(self, terms: Sequence[str]) -> Frequencies:
        check_strings(terms, "terms")
        return self.look_up(terms)[1]

    def field_sizes(self, docs: I64) -> FieldSizes:
        docs = self.checked(docs)
        sizes = np.zeros((2, len(docs), len(self.fields)), np.int64)
        for home, rows, local in self.split(docs):
            sizes[:, rows] = self.parts[home].segment.field_sizes(
                local, self.field_numbers[home], len(self.fields)
            )
        return FieldSizes(sizes[0], sizes[1])

    @cached_property
    def all_lengths(self) -> I64:
        """The length of every document."""
        sums = []
        for part in self.parts:
            extents = part.segment.lazy(Extents)
            sums.append(np.diff(offsets(extents.extent_lengths[:])[extents.doc_extents[:]]))
        return joined(sums, np.int64)

    def vocabulary_sizes(self, docs: I64) -> I64:
        docs = self.checked(docs)
        sizes = np.empty(len(docs), np.int64)
        for home, rows, local in self.split(docs):
            sizes[rows] = self.parts[home].segment.vocabulary_sizes(local)
        return sizes

    def occurrences(self, docs: I64, terms: Sequence[str]) -> Occurrences:
        docs = self.checked(docs)
        check_strings(terms, "terms")
        numbers = self.look_up(terms)[0]
        counts = np.zeros((len(docs), len(terms)), np.int64)
        found = []
        for home, rows, local in self.split(docs):
            segment = self.parts[home].segment
            cells = segment.find_matches(local, numbers[:, home].copy())
            counts[rows] = cells[:, :, 0]
            found.append((segment, rows, cells))
        starts = offsets(counts.ravel())
        positions = np.empty(starts[-1], np.int64)
        for segment, rows, cells in found:
            segment.read_positions(cells, starts[:-1].reshape(counts.shape)[rows].ravel(), positions)
        return Occurrences(counts, starts, positions)

    def term_vectors(self, docs: I64) -> TermVectors:
        docs = self.checked(docs)
        if len(self.parts) == 1:
            return self._term_vectors_of_one(docs)
        starts = offsets(self.vocabulary_sizes(docs))
        all_terms, all_counts = np.empty((2, starts[-1]), np.int64)
        vocabulary: dict[str, int] = {}  # segments number their terms apart, so they meet as strings
        for home, rows, local in self.split(docs):
            segment = self.parts[home].segment
            own_starts, terms, counts = segment.term_vectors(local)
            distinct, places = _distinct(terms)
            shared = [
                vocabulary.setdefault(name, len(vocabulary)) for name in segment.decode("term", distinct)
            ]
            cells = ranges(starts[:-1][rows], np.diff(own_starts))
            all_terms[cells] = np.array(shared, np.int64)[places]
            all_counts[cells] = counts
        names = list(vocabulary)
        return TermVectors(
            starts, all_terms, all_counts, self.frequencies(names), lambda terms: [names[t] for t in terms]
        )

    def _term_vectors_of_one(self, docs: I64) -> TermVectors:
        part = self.parts[0]
        starts, terms, counts = part.segment.term_vectors(docs)
        distinct, places = _distinct(terms)
        dictionary = part.dictionary
        frequencies = Frequencies(
            dictionary.df[distinct].astype(np.int64), dictionary.cf[distinct].astype(np.int64)
        )
        vectors = SegmentTermVectors(
            starts,
            places,
            counts,
            frequencies,
            lambda terms: self.parts[0].segment.decode("term", distinct[terms]),  # `part` would outlive close
        )
        vectors.numbers, vectors.memory = distinct, self._labels
        return vectors

    def _labels(self, key: Hashable) -> I32:
        part = self.parts[0]
        if ("labels", key) not in part.segment.derived:
            part.segment.derived["labels", key] = np.zeros(len(part.dictionary.df), np.int32)
        labels: I32 = part.segment.derived["labels", key]
        return labels

    def documents(self, docs: I64) -> list[Document]:
        docs = self.checked(docs)
        found: list[Any] = [None] * len(docs)
        for home, rows, local in self.split(docs):
            order = local.argsort()
            places = np.arange(len(docs))[rows][order].tolist()
            for place, document in zip(
                places, self.parts[home].segment.store.read(local[order]), strict=True
            ):
                found[place] = document
        return found

    def ids(self, docs: I64) -> list[str]:
        docs = self.checked(docs)
        if len(self.parts) == 1:
            return self.parts[0].segment.decode("id", docs)
        found = np.empty(len(docs), object)
        for home, rows, local in self.split(docs):
            found[rows] = self.parts[home].segment.decode("id", local)
        return list(found)

    def numbers(self, ids: Sequence[str]) -> I64:
        check_strings(ids, "ids")
        spans = Spans.of("" if "\0" in id else id for id in ids)  # no id is empty or holds a NUL
        numbers = np.full(len(ids), -1, np.int64)
        for base, part in zip(self.bases.tolist(), self.parts, strict=False):
            local = part.segment.find("id", spans)
            rows = np.flatnonzero(local >= 0)
            if part.deleted:
                rows = rows[part.live[local[rows]]]
            numbers[rows] = base + local[rows]
        return numbers


def _distinct(terms: I64) -> tuple[I64, I64]:
    """`np.unique` with its inverse, by one plain sort, which is several times quicker than an argsort."""
    keys = np.sort(terms << 32 | np.arange(len(terms)))
    ordered = keys >> 32
    is_first = np.ones(len(terms), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    places = np.empty(len(terms), np.int64)
    places[keys & 0xFFFFFFFF] = np.cumsum(is_first) - 1
    return ordered[is_first], places
