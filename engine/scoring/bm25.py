"""BM25 and its variants, as Kamphuis et al. (2020) tell them apart."""

from dataclasses import dataclass

import numpy as np

from ..arrays import F64
from ..statistics import Frequencies, Matches, Statistics
from .scorer import Scorer, check_range


def normalised(tf: F64, length: F64, mean_length: F64 | float, b: F64 | float) -> F64:
    """The count, as if the text were of average length."""
    return tf / (1 - b + b * length / mean_length)


def smoothed_idf(df: np.ndarray, documents: int) -> F64:
    """Lucene's ln(1 + (N - df + 0.5) / (df + 0.5)), which is always positive."""
    idf: F64 = np.log((documents + 1) / (df + 0.5))
    return idf


@dataclass(frozen=True)
class BM25(Scorer):
    """Lucene's BM25, with exact lengths."""

    name = "bm25"
    k1: float = 1.2
    b: float = 0.75

    def __post_init__(self) -> None:
        check_range("k1", self.k1)
        check_range("b", self.b, high=1)

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return smoothed_idf(terms.df, statistics.totals.documents)

    def saturation(self, matches: Matches, statistics: Statistics) -> F64:
        return self.curve(self.counts(matches, statistics))

    def counts(self, matches: Matches, statistics: Statistics) -> F64:
        return normalised(matches.tf, matches.length, statistics.totals.mean_length, self.b)

    def curve(self, count: F64) -> F64:
        return count / (self.k1 + count)


@dataclass(frozen=True)
class _Scaled(BM25):
    """With the classic factor k1 + 1, so that one occurrence in an average document counts 1."""

    def curve(self, count: F64) -> F64:
        return (self.k1 + 1) * super().curve(count)


@dataclass(frozen=True)
class Robertson(_Scaled):
    """The original BM25. Its IDF is negative for a term in over half the documents."""

    name = "robertson"

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return np.log((statistics.totals.documents - terms.df + 0.5) / (terms.df + 0.5))


@dataclass(frozen=True)
class BM25Plus(_Scaled):
    """Lv and Zhai's BM25+: a match gains at least delta, however long the document."""

    name = "bm25+"
    delta: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("delta", self.delta)

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return np.log((statistics.totals.documents + 1) / terms.df)

    def curve(self, count: F64) -> F64:
        return super().curve(count) + self.delta
