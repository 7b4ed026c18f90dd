"""A segment as one commit sees it: without its deleted documents, which count in no statistic."""

from array import array
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any

import numpy as np
from pyroaring import BitMap

from ..arrays import I64, Bool
from .container import Container, ContainerWriter
from .layout import Dictionary
from .segment import Segment

_CHUNK = 16_384  # documents whose terms are read at a time


def to_bitmap(docs: I64) -> BitMap:
    return BitMap(array("I", docs.astype(np.uint32).tobytes()))


def to_numbers(bitmap: BitMap) -> I64:
    return np.array(bitmap.to_array(), np.int64)


@dataclass(frozen=True)
class Deletions:
    """Deleted documents, and their share of a segment's statistics."""

    docs: BitMap = field(default_factory=BitMap)
    nonempty: int = 0
    field_lengths: I64 | int = 0
    terms: I64 = field(default_factory=lambda: np.zeros(0, np.int64))
    df: I64 = field(default_factory=lambda: np.zeros(0, np.int64))
    cf: I64 = field(default_factory=lambda: np.zeros(0, np.int64))

    def plus(self, segment: Segment, docs: I64) -> "Deletions":
        """With these documents too, which must be distinct and live."""
        starts, terms, counts = segment.vectors(docs)
        lengths = segment.field_sizes(docs, np.arange(len(segment.fields)), len(segment.fields))[0]
        all_terms, places = np.unique(np.append(self.terms, terms), return_inverse=True)
        return Deletions(
            self.docs | to_bitmap(docs),
            self.nonempty + int(np.count_nonzero(np.diff(starts))),
            self.field_lengths + lengths.sum(axis=0),
            all_terms,
            np.bincount(places, np.append(self.df, np.ones_like(terms))).astype(np.int64),
            np.bincount(places, np.append(self.cf, counts)).astype(np.int64),
        )

    def write(self, file: IO[bytes]) -> None:
        out = ContainerWriter(file)
        out.extend("docs", np.frombuffer(self.docs.serialize(), np.uint8))
        for name in "field_lengths", "terms", "df", "cf":
            out.add_narrowed(name, getattr(self, name))
        out.finish({"nonempty": self.nonempty})

    @classmethod
    def read(cls, file: Container) -> "Deletions":
        arrays = (file[name].whole().astype(np.int64) for name in ("field_lengths", "terms", "df", "cf"))
        return cls(BitMap.deserialize(file["docs"].whole().tobytes()), file.note["nonempty"], *arrays)


@dataclass(frozen=True, eq=False)
class Part:
    segment: Segment
    deletions: Deletions = field(default_factory=Deletions)
    deletions_name: str | None = None  # None while there are none, or they are not written yet

    def without(self, docs: I64) -> "Part":
        new = to_numbers(to_bitmap(docs) - self.deletions.docs)
        deletions = self.deletions
        for first in range(0, len(new), _CHUNK):
            deletions = deletions.plus(self.segment, new[first : first + _CHUNK])
        return Part(self.segment, deletions) if len(new) else self

    @property
    def size(self) -> int:
        return self.segment.size - len(self.deletions.docs)

    @property
    def nonempty(self) -> int:
        return int(self.segment.file.note["nonempty"]) - self.deletions.nonempty

    @property
    def field_lengths(self) -> I64:
        return np.array(self.segment.file.note["field_lengths"], np.int64) - self.deletions.field_lengths

    @cached_property
    def live(self) -> Bool:
        live = np.ones(self.segment.size, np.bool_)
        live[to_numbers(self.deletions.docs)] = False
        return live

    @cached_property
    def _live_frequencies(self) -> dict[str, Any]:
        counts = {}
        for name in ("df", "cf") if self.deletions.docs else ():
            counts[name] = self.segment.file[name].whole().astype(np.int32)
            counts[name][self.deletions.terms] -= getattr(self.deletions, name)
        return counts

    def dictionary(self, lazily: bool) -> Dictionary:
        return self.segment.sections(Dictionary, lazily)._replace(**self._live_frequencies)
