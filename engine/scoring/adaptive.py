"""BM25-adpt (Lv and Zhai, 2011), which fits k1 and the IDF of each term to its own counts."""

from dataclasses import dataclass

import numpy as np

from ..jit.arrays import F64
from ..statistics import Frequencies, Matches, Statistics
from .bm25 import BM25, saturated

_K1_RANGE = 1e-3, 1e3
_GRID_POINTS, _GRID_ROUNDS = 33, 6  # each round narrows the range sixteenfold


def information_gains(counts: F64, documents: int) -> F64:
    """G₁, G₂, …, for as long as they rise and some document reaches the count. After that they are noise."""
    exactly = np.bincount(np.floor(counts + 0.5).astype(np.int64), minlength=2)
    at_least = np.append(np.cumsum(exactly[::-1])[::-1], 0)[1:].astype(np.float64)
    at_least[0] = len(counts)
    gains = np.log2((at_least[1:] + 0.5) / (at_least[:-1] + 1)) - np.log2(
        (len(counts) + 0.5) / (documents + 1)
    )
    falls = np.flatnonzero(np.diff(gains) < 0)
    rising: F64 = gains[: falls[0] + 1] if len(falls) else gains
    return rising


def fitted_k1(gains: F64) -> float:
    """The k1 whose curve is nearest to Gᵣ / G₁, by least squares."""
    low, high = _K1_RANGE
    r = np.arange(1.0, len(gains) + 1)
    for _ in range(_GRID_ROUNDS):
        k1 = np.geomspace(low, high, _GRID_POINTS)[:, None]
        best = int(((gains / gains[0] - (k1 + 1) * saturated(r, k1)) ** 2).sum(axis=1).argmin())
        low, high = k1[max(best - 1, 0), 0], k1[min(best + 1, _GRID_POINTS - 1), 0]
    return float(k1[best, 0])


@dataclass(frozen=True)
class BM25Adpt(BM25):
    """Where a term has too few counts to fit, `k1` stands in; where G₁ is not positive, so does the IDF."""

    name = "bm25-adpt"

    def term_scores(self, term: Frequencies, matches: Matches, statistics: Statistics) -> F64:
        counts = self.counts(matches, statistics)
        gains = information_gains(
            self.counts(matches.population or matches, statistics), statistics.totals.documents
        )
        k1 = fitted_k1(gains) if gains[0] > 0 and len(gains) > 1 else self.k1
        weight = gains[:1] if gains[0] > 0 else self.weight(term, statistics) / np.log(2)
        scores: F64 = weight * (k1 + 1) * saturated(counts, k1)
        return scores
