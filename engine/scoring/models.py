"""Scorers from outside the BM25 family, to compare it with."""

from dataclasses import dataclass

import numpy as np

from ..jit.arrays import F64
from ..parameters import check_range
from ..statistics import Frequencies, Matches, Statistics
from .bm25 import classic_idf, normalised, saturated
from .scorer import Scorer

_ALMOST_ZERO = 1e-9


@dataclass(frozen=True)
class F2LOG(Scorer):
    """Fang and Zhai's (2005) function, derived from the retrieval constraints."""

    name = "f2log"
    s: float = 0.5

    def __post_init__(self) -> None:
        check_range("s", self.s)

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return classic_idf(terms.df, statistics.totals.documents + 1)

    def saturation(self, matches: Matches, statistics: Statistics) -> F64:
        # tf / (tf + s + s·L/A) is BM25's curve at k1 = 2s and b = 0.5.
        return saturated(
            normalised(matches.tf, matches.length, statistics.totals.mean_length, 0.5), 2 * self.s
        )


@dataclass(frozen=True)
class F2EXP(F2LOG):
    """F2LOG with a power of (N + 1) / df in place of its logarithm."""

    name = "f2exp"
    k: float = 0.35

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("k", self.k, high=1)

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return np.exp(self.k * super().weight(terms, statistics))


@dataclass(frozen=True)
class TfIdf(Scorer):
    """No saturation and no length normalisation."""

    name = "tfidf"

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        return classic_idf(terms.df, statistics.totals.documents)

    def saturation(self, matches: Matches, statistics: Statistics) -> F64:
        return matches.tf


@dataclass(frozen=True)
class QueryLikelihood(Scorer):
    """The log-likelihood of the query under the document's Dirichlet-smoothed language model."""

    name = "ql"
    mu: float = 1000

    def __post_init__(self) -> None:
        check_range("mu", self.mu, low=_ALMOST_ZERO)

    def _log_probability(
        self, tf: F64 | float, lengths: F64, term: Frequencies, statistics: Statistics
    ) -> F64:
        return np.log((tf + self.mu * term.cf / statistics.totals.length) / (lengths + self.mu))

    def term_scores(self, term: Frequencies, matches: Matches, statistics: Statistics) -> F64:
        return self._log_probability(matches.tf, matches.length, term, statistics)

    def absent_scores(self, term: Frequencies, lengths: F64, statistics: Statistics) -> F64:
        return self._log_probability(0, lengths, term, statistics)


@dataclass(frozen=True)
class TwoPoisson(Scorer):
    """The exact weight that BM25's curve imitates.

    A document is elite for a term with probability p1 if it is relevant and p0 if not. The term's
    count is Poisson with mean lambda1 in elite documents, and lambda0 in the others.
    """

    name = "two-poisson"
    p1: float
    p0: float
    lambda1: float
    lambda0: float

    def __post_init__(self) -> None:
        for name in "p1", "p0":
            check_range(name, getattr(self, name), _ALMOST_ZERO, 1 - _ALMOST_ZERO)
        for name in "lambda1", "lambda0":
            check_range(name, getattr(self, name), _ALMOST_ZERO)

    def _log_ratio(self, tf: F64) -> F64:
        """ln(m₁(tf) / m₀(tf)), in logarithms throughout so that no count overflows."""
        elite = tf * np.log(self.lambda1 / self.lambda0) - self.lambda1 + self.lambda0
        relevant, other = (np.logaddexp(np.log(p) + elite, np.log1p(-p)) for p in (self.p1, self.p0))
        ratio: F64 = relevant - other
        return ratio

    def saturation(self, matches: Matches, statistics: Statistics) -> F64:
        return self._log_ratio(matches.tf) - self._log_ratio(np.zeros(1))
