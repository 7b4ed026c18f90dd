"""All that scorers and axioms know of a collection."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .analysis import Analyzer
from .documents import field_text
from .errors import UsageError
from .jit.arrays import F64, I32, I64

_LABEL_OFFSET = 1 << 30  # so that 0 means that there is none yet


@dataclass(frozen=True)
class Totals:
    """Counts over the live documents. A length is a number of terms, so stop words do not count."""

    documents: int
    nonempty: int
    field_lengths: tuple[int, ...]

    @property
    def length(self) -> int:
        return sum(self.field_lengths)

    @property
    def mean_length(self) -> float:
        return self.length / max(self.documents, 1)


class Frequencies(NamedTuple):
    """For each term, the documents that hold it and its occurrences in all of them."""

    df: I64
    cf: I64


class FieldMatches(NamedTuple):
    """One entry for each match and each field of it that holds the term."""

    match: I64
    field: I64  # an index into `Statistics.fields`
    tf: F64
    length: F64


class Matches(NamedTuple):
    """Ways in which a term occurs in a document: how often, and in a document of what length."""

    tf: F64
    length: F64
    by_field: Callable[[], FieldMatches]
    population: "Matches | None" = None  # all matches of the term, where these are only hypothetical


class FieldSizes(NamedTuple):
    """Two documents × fields matrices. Fields follow one another in one run of positions."""

    lengths: I64
    ends: I64  # the first position after the field


class Occurrences(NamedTuple):
    """Where m terms stand in n documents. A removed stop word keeps its position."""

    counts: I64  # n × m
    starts: I64  # document i, term j: positions[starts[i * m + j] : starts[i * m + j + 1]]
    positions: I64  # from 0, ascending within each cell


class TermVectors(NamedTuple):
    """The distinct terms of some documents, as a sparse matrix over a vocabulary of their own."""

    starts: I64  # document i: terms[starts[i] : starts[i + 1]], in no particular order
    terms: I64
    counts: I64
    frequencies: Frequencies  # in the whole collection, for each term of the vocabulary
    names: Callable[[I64], list[str]]  # spells out terms of the vocabulary

    def labels(self, key: Hashable, label: Callable[[list[str]], I64]) -> I64:
        """A number for each term of the vocabulary, from its text. It may be remembered under `key`."""
        return label(self.names(np.arange(len(self.frequencies.df))))


class SegmentTermVectors(TermVectors):
    """Their terms have lasting numbers, under which labels are remembered."""

    numbers: I64
    memory: Callable[[Hashable], I32]  # for any key, a lasting array that the numbers index

    def labels(self, key: Hashable, label: Callable[[list[str]], I64]) -> I64:
        memory = self.memory(key)
        if len(new := np.flatnonzero(memory[self.numbers] == 0)):
            memory[self.numbers[new]] = label(self.names(new)) + _LABEL_OFFSET
        return memory[self.numbers].astype(np.int64) - _LABEL_OFFSET


def whole_numbers(values: Any, noun: str) -> I64:
    """The values as kernels take them."""
    if type(values) is np.ndarray and values.dtype == np.int64 and values.strides == (8,):
        return values
    try:
        array = np.asarray(values)
    except ValueError:  # rows of several lengths
        array = np.array(None)
    if array.ndim != 1 or (array.dtype.kind not in "iu" and len(array)):
        raise UsageError(f"{noun} are a list of whole numbers, not {' '.join(repr(values).split()):.60}")
    return np.ascontiguousarray(array, np.int64)


def numbers_below(values: Any, end: int, noun: str = "document numbers") -> I64:
    """Kernels check no bounds, so numbers from outside pass here first."""
    numbers = whole_numbers(values, noun)
    unsigned = numbers.view(np.uint64)  # a negative number becomes a large one
    if len(numbers) and (max(unsigned.tolist()) if len(numbers) < 64 else unsigned.max()) >= end:
        raise UsageError(f"{noun} are from 0 to below {end:,}, not {numbers[unsigned.argmax()]}")
    return numbers


def check_strings(values: Sequence[str], noun: str) -> None:
    if isinstance(values, str) or not all(isinstance(value, str) for value in values):
        raise UsageError(f"{noun} are a list of strings, not {values!r:.60}")


class Statistics(ABC):
    """An unchanging view of a collection. `docs` are its document numbers, in any order."""

    analyzer: Analyzer
    fields: tuple[str, ...]
    totals: Totals

    @abstractmethod
    def frequencies(self, terms: Sequence[str]) -> Frequencies:
        """Zero for a term that the collection lacks."""

    @abstractmethod
    def field_sizes(self, docs: I64) -> FieldSizes: ...

    @abstractmethod
    def occurrences(self, docs: I64, terms: Sequence[str]) -> Occurrences: ...

    @abstractmethod
    def term_vectors(self, docs: I64) -> TermVectors: ...

    @abstractmethod
    def documents(self, docs: I64) -> list[dict[str, Any]]:
        """The documents as they were given."""

    @abstractmethod
    def ids(self, docs: I64) -> list[str]: ...

    @abstractmethod
    def numbers(self, ids: Sequence[str]) -> I64:
        """The document number of each id, or -1."""

    def checked(self, docs: I64) -> I64:
        """`docs` as a flat array, or an error if one is not the number of a document."""
        return whole_numbers(docs, "document numbers")

    def live_docs(self) -> I64:
        """The number of every document."""
        return np.arange(self.totals.documents)

    def lengths(self, docs: I64) -> I64:
        lengths: I64 = self.field_sizes(docs).lengths.sum(axis=1)
        return lengths

    def vocabulary_sizes(self, docs: I64) -> I64:
        """The number of distinct terms of each document."""
        starts = self.term_vectors(docs).starts
        return starts[1:] - starts[:-1]

    def texts(self, docs: I64) -> list[list[str]]:
        """Each document's text, field by field."""
        return [[field_text(document, name) for name in self.fields] for document in self.documents(docs)]
