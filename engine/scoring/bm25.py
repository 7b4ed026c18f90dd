"""BM25 and its variants, as Kamphuis et al. (2020) tell them apart."""

from dataclasses import dataclass, field

import numpy as np

from ..errors import UsageError
from ..jit.arrays import F64, I64
from ..parameters import check_range
from ..statistics import Frequencies, Matches, Statistics
from .scorer import Scorer

# ln(1 + ln(c + delta)) exists for every count only above 1/e.
_LEAST_LDP_DELTA = 0.37


def normalised(tf: F64, length: F64, mean_length: F64 | float, b: F64 | float) -> F64:
    """The count, as if the text were of average length."""
    return tf / (1 - b + b * length / mean_length)


def saturated(count: F64, k1: F64 | float) -> F64:
    return count / (k1 + count)


def classic_idf(df: I64, documents: int) -> F64:
    idf: F64 = np.log(documents / df)
    return idf


def smoothed_idf(df: I64, documents: int) -> F64:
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
        for name in self.unused_parameters:
            if getattr(self, name) != getattr(BM25, name):
                raise UsageError(f"{name} has no effect on {self.name}; leave it out")

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return smoothed_idf(terms.df, statistics.totals.documents)

    def saturation(self, matches: Matches, statistics: Statistics) -> F64:
        return self.curve(self.counts(matches, statistics))

    def counts(self, matches: Matches, statistics: Statistics) -> F64:
        return normalised(matches.tf, matches.length, statistics.totals.mean_length, self.b)

    def curve(self, count: F64) -> F64:
        return saturated(count, self.k1)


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
class BM1(Robertson):
    """The IDF alone."""

    name = "bm1"
    unused_parameters = ("b",)
    k1: float = field(default=0, init=False, repr=False)


@dataclass(frozen=True)
class BM15(Robertson):
    """No length normalisation."""

    name = "bm15"
    b: float = field(default=0, init=False, repr=False)


@dataclass(frozen=True)
class BM11(Robertson):
    """Full length normalisation."""

    name = "bm11"
    b: float = field(default=1, init=False, repr=False)


@dataclass(frozen=True)
class ATIRE(_Scaled):
    """Trotman's BM25, whose IDF is never negative."""

    name = "atire"

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return classic_idf(terms.df, statistics.totals.documents)


def lucene_length(length: F64) -> F64:
    """A length after Lucene has kept it in one byte: the excess over 24, to four significant bits."""
    excess = np.maximum(length - 24, 0)
    lost: F64 = excess % np.exp2(np.maximum(np.frexp(excess)[1] - 4, 0))
    return length - lost


@dataclass(frozen=True)
class Lucene(BM25):
    """BM25 as Lucene computes it: one-byte lengths, and empty documents count in no statistic."""

    name = "lucene"

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return smoothed_idf(terms.df, statistics.totals.nonempty)

    def counts(self, matches: Matches, statistics: Statistics) -> F64:
        totals = statistics.totals
        return normalised(matches.tf, lucene_length(matches.length), totals.length / totals.nonempty, self.b)


@dataclass(frozen=True)
class BM25L(_Scaled):
    """Lv and Zhai's BM25L: delta shifts the normalised count, so long documents lose less."""

    name = "bm25l"
    delta: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("delta", self.delta)

    def curve(self, count: F64) -> F64:
        return super().curve(count + self.delta)


@dataclass(frozen=True)
class BM25Plus(_Scaled):
    """Lv and Zhai's BM25+: a match gains at least delta, however long the document."""

    name = "bm25+"
    delta: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("delta", self.delta)

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return classic_idf(terms.df, statistics.totals.documents + 1)

    def curve(self, count: F64) -> F64:
        return super().curve(count) + self.delta


@dataclass(frozen=True)
class TfLdpIdf(BM25Plus):
    """Rousseau and Vazirgiannis's TF l∘δ∘p × IDF: a double logarithm in place of the saturation."""

    name = "tf-ldp-idf"
    unused_parameters = ("k1",)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("delta", self.delta, low=_LEAST_LDP_DELTA)

    def curve(self, count: F64) -> F64:
        return 1 + np.log1p(np.log(count + self.delta))
