"""Term frequency axioms (Fang, Tao and Zhai 2004 and 2011; Shi et al. 2005)."""

from dataclasses import dataclass, field

import numpy as np

from axiomsearch.engine.jit import kernel, step
from axiomsearch.engine.jit.arrays import F64, I32, I64, U8

from ..features.features import Features
from ..pairs import Matrix, Values, close, inclusive, net, signs
from ..preconditions import LEN, Precondition
from ..rules import Rule, ValueRule

_SAME_IDF = 1e-9


@dataclass(frozen=True, repr=False)
class TFC1(ValueRule):
    """Prefer the document with more occurrences of query terms."""

    margin_fraction: float = 0.1
    precondition: Precondition | None = field(default=LEN(), kw_only=True)
    label = "query term occurrences"

    def value(self, features: Features) -> Values:
        return features.counts @ features.repeats

    def decide(self, features: Features) -> Matrix:
        return super().decide(features) * ~close(self.value(features), self.margin_fraction)


@dataclass(frozen=True, repr=False)
class TFC3(Rule):
    """Prefer the document that spreads the same occurrences over two equally rare query terms."""

    margin_fraction: float = 0.1
    precondition: Precondition | None = field(default=LEN(), kw_only=True)

    def decide(self, features: Features) -> Matrix:
        n = features.size
        found = features.counts.any(axis=0)
        columns = np.ascontiguousarray(features.counts.T[found])
        idf = features.idf[found]
        wins = np.zeros((n, n), np.int32)
        heads = np.full(2 * columns.max(initial=0) + 1, -1)
        links = np.empty(n, np.int64)
        _count_splits(columns.ravel(), idf, inclusive(self.margin_fraction), heads, links, wins.ravel())
        return signs(wins - wins.T)

    def reasons(self, features: Features) -> dict[str, Values]:
        return features.counts_by_term()


@kernel(cost=lambda columns, idf, links: len(columns) * (0.3 * len(idf) + 0.1 * len(links)))
def _count_splits(columns: I64, idf: F64, margin: float, heads: I64, links: I64, wins: I32) -> None:
    """`columns` holds the n counts of each term in turn. `heads` is all -1, before and after."""
    n = len(links)
    for a in range(len(idf)):
        for b in range(len(idf)):
            if a != b and abs(idf[a] - idf[b]) <= margin * max(idf[a], idf[b]):
                _join_on_total(columns[a * n : a * n + n], columns[b * n : b * n + n], heads, links, wins)


@step
def _join_on_total(a: I64, b: I64, heads: I64, links: I64, wins: I32) -> None:
    """Hit i wins over hit j if it holds both terms, and j holds as many of the first alone."""
    n = len(links)
    for j in range(n):  # chain the hits without b by their count of a
        if b[j] == 0:
            links[j] = heads[a[j]]
            heads[a[j]] = j
    for i in range(n):
        j = heads[a[i] + b[i]] if a[i] > 0 and b[i] > 0 else -1
        while j >= 0:
            wins[i * n + j] += 1
            j = links[j]
    for j in range(n):
        heads[a[j]] = -1


class M_TDC(Rule):
    """Of two documents with equally many query term occurrences, prefer the one with the rarer terms."""

    def decide(self, features: Features) -> Matrix:
        commoner = np.searchsorted(np.sort(features.idf), features.idf * (1 - _SAME_IDF))
        totals = features.counts.sum(axis=1)
        wins = np.zeros((features.size, features.size), np.uint8)
        _weigh_terms(
            np.ascontiguousarray(features.counts).ravel(), commoner, totals, totals.argsort(), wins.ravel()
        )
        return net(wins.view(np.bool_))

    def reasons(self, features: Features) -> dict[str, Values]:
        return features.counts_by_term()


@kernel(cost=lambda counts, totals: 0.05 * len(totals) * len(counts))
def _weigh_terms(counts: I64, weights: I64, totals: I64, order: I64, wins: U8) -> None:
    """`order` sorts the totals, so only the pairs whose totals are equal are visited."""
    n = len(totals)
    m = len(weights)
    for place in range(n):
        for later in range(place + 1, n):
            i, j = order[place], order[later]
            if totals[i] != totals[j]:
                break
            points = 0
            for term in range(m):
                lead = counts[i * m + term] - counts[j * m + term]
                points += weights[term] * max(min(lead, 1), -1)
            wins[i * n + j], wins[j * n + i] = 1 if points > 0 else 0, 1 if points < 0 else 0


@dataclass(frozen=True, repr=False)
class LEN_M_TDC(M_TDC):
    """M_TDC, for documents of about the same length."""

    precondition: Precondition | None = field(default=LEN(), kw_only=True)
