"""A segment as one commit sees it: without its deleted documents, which count in no statistic."""

from array import array
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, groupby
from typing import IO, Any

import numpy as np
from pyroaring import BitMap

from ..jit.arrays import I64, Bool
from .format.container import Container, ContainerWriter
from .format.layout import Dictionary, WordStatistics
from .format.segment import Segment

_PIECE_TOKENS = 1 << 20
_ARRAYS = "field_lengths", "terms", "df", "cf", "words", "word_counts"


def to_bitmap(docs: I64) -> BitMap:
    return BitMap(array("I", docs.astype(np.uint32).tobytes()))


def to_numbers(bitmap: BitMap) -> I64:
    return np.array(bitmap.to_array(), np.int64)


def _none() -> I64:
    return np.zeros(0, np.int64)


def _summed(keys: I64, *columns: I64) -> list[I64]:
    """The distinct keys, and each column's sum for each."""
    distinct, places = np.unique(keys, return_inverse=True)
    return [distinct, *(np.bincount(places, column).astype(np.int64) for column in columns)]


@dataclass(frozen=True)
class Deletions:
    """Deleted documents, and their share of a segment's statistics."""

    docs: BitMap = field(default_factory=BitMap)
    nonempty: int = 0
    field_lengths: I64 | int = 0
    terms: I64 = field(default_factory=_none)
    df: I64 = field(default_factory=_none)
    cf: I64 = field(default_factory=_none)
    words: I64 = field(default_factory=_none)
    word_counts: I64 = field(default_factory=_none)

    def plus(self, segment: Segment, docs: I64) -> "Deletions":
        """With these documents too, which must be distinct and live."""
        starts, terms, counts = segment.term_vectors(docs)
        _, fields, lengths, _ = segment.extents(docs)
        words, word_counts = _count_words(segment, docs)
        return Deletions(
            self.docs | to_bitmap(docs),
            self.nonempty + int(np.count_nonzero(np.diff(starts))),
            self.field_lengths + np.bincount(fields, lengths, len(segment.fields)).astype(np.int64),
            *_summed(
                np.append(self.terms, terms),
                np.append(self.df, np.ones_like(terms)),
                np.append(self.cf, counts),
            ),
            *_summed(np.append(self.words, words), np.append(self.word_counts, word_counts)),
        )

    def write(self, file: IO[bytes]) -> None:
        out = ContainerWriter(file, "deletions")
        out.add_bytes("docs", self.docs.serialize())
        for name in _ARRAYS:
            out.add_narrowed(name, getattr(self, name))
        out.finish({"nonempty": self.nonempty})

    @classmethod
    def read(cls, file: Container) -> "Deletions":
        arrays = (file[name].whole().astype(np.int64) for name in _ARRAYS if name in file)
        return cls(BitMap.deserialize(file["docs"].whole().tobytes()), file.note["nonempty"], *arrays)


def _count_words(segment: Segment, docs: I64) -> tuple[I64, I64]:
    """Postings know only terms, so the documents' words are found in their stored text."""
    if not segment.words.are_counted:
        return _none(), _none()
    analysis = segment.analyzer.analyze(segment.indexed_texts(docs, list(segment.store.read(docs))))
    words = segment.words.numbers(analysis.words)
    return words[words >= 0], np.bincount(analysis.forms, minlength=len(words))[words >= 0]


def _pieces(segment: Segment, docs: I64) -> list[I64]:
    """Few enough documents at a time that their text and terms take little memory."""
    before = segment.first_tokens(docs)[:-1] + np.arange(len(docs))
    return np.split(docs, np.flatnonzero(np.diff(before // _PIECE_TOKENS)) + 1)


@dataclass(frozen=True, eq=False)
class Part:
    segment: Segment
    counted: Deletions = field(default_factory=Deletions)
    deletions_name: str | None = None  # None while there are none, or they are not written yet
    uncounted: BitMap = field(default_factory=BitMap)  # counting waits, as the whole segment may go

    def without(self, docs: I64) -> "Part":
        new = to_bitmap(docs) - self.deleted
        return Part(self.segment, self.counted, None, self.uncounted | new) if new else self

    @cached_property
    def deleted(self) -> BitMap:
        return self.counted.docs | self.uncounted

    @cached_property
    def deletions(self) -> Deletions:
        deletions = self.counted
        for docs in _pieces(self.segment, to_numbers(self.uncounted)) if self.uncounted else ():
            deletions = deletions.plus(self.segment, docs)
        return deletions

    @property
    def size(self) -> int:
        return self.segment.size - len(self.deleted)

    @cached_property
    def word_counts(self) -> I64:
        """How often each of the segment's words occurs in the live documents."""
        counts = self.segment.lazy(WordStatistics).word_counts[:].astype(np.int64)
        counts[self.deletions.words] -= self.deletions.word_counts
        return counts

    def words_starting_with(self, prefix: str) -> list[str]:
        """Those that a live document holds."""
        first, words = self.segment.words.starting_with(prefix)
        if not self.deleted or not self.segment.words.are_counted:
            return words
        return list(compress(words, (self.word_counts[first : first + len(words)] > 0).tolist()))

    @cached_property
    def words_by_length(self) -> dict[int, list[str]]:
        ordered = sorted(self.words_starting_with(""), key=len)
        return {length: list(words) for length, words in groupby(ordered, len)}

    @property
    def nonempty(self) -> int:
        return self.segment.nonempty - self.deletions.nonempty

    @property
    def field_lengths(self) -> I64:
        return self.segment.field_lengths - self.deletions.field_lengths

    @cached_property
    def live(self) -> Bool:
        live = np.ones(self.segment.size, np.bool_)
        live[to_numbers(self.deleted)] = False
        return live

    @cached_property
    def _live_frequencies(self) -> dict[str, Any]:
        counts = {}
        for name in ("df", "cf") if self.deleted else ():
            counts[name] = getattr(self.segment.lazy(Dictionary), name)[:].astype(np.int32)
            counts[name][self.deletions.terms] -= getattr(self.deletions, name)
        return counts

    @cached_property
    def dictionary(self) -> Dictionary:
        """The segment's, with the frequencies in the live documents. Its sections are lazy."""
        return self.segment.lazy(Dictionary)._replace(**self._live_frequencies)

    def whole_dictionary(self) -> Dictionary:
        return self.segment.whole(Dictionary)._replace(**self._live_frequencies)
