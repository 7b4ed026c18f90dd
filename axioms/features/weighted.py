"""How the hits match the weighted query: what the graded axioms share."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.jit import kernel
from axiomsearch.engine.jit.arrays import F64, I64
from axiomsearch.engine.scoring.bm25 import BM25, normalised, saturated, smoothed_idf
from axiomsearch.engine.statistics import Frequencies, Occurrences

from ..pairs import Values
from .features import Features, has_scores
from .positions import Merged, merge

_LEAST_SPREAD = 0.1  # so that the first stage still counts where BM25 cannot tell the hits apart


class WeightedTerms(NamedTuple):
    """How n hits hold m weighted terms: `Features.terms`, then any that feedback added."""

    names: list[str]
    frequencies: Frequencies
    idf: F64
    repeats: F64  # the query's own weights, on the scale of counts
    sizes: F64  # how much each means
    weights: F64  # idf × repeats × size
    occurrences: Occurrences
    relative_lengths: F64  # n×1
    counts: F64  # n×m, as if each hit were of average length
    bm25: F64
    best: float  # the highest BM25 score among the hits


def weighted_terms(features: Features) -> WeightedTerms:
    query = features.hits.query
    statistics = features.hits.statistics
    query_weights = dict.fromkeys(features.terms, 0.0) | query.term_weights()
    terms = list(query_weights)
    frequencies = statistics.frequencies(terms)
    idf = smoothed_idf(frequencies.df, statistics.totals.documents) * (frequencies.df > 0)
    repeats = np.array(list(query_weights.values())).clip(0)
    weights = repeats * (idf > 0 if query.replaces_idf else idf)
    if query.weights is not None and weights.any():  # weights have no unit; take that of the plain query
        weights *= (idf[: len(features.terms)] @ features.repeats or idf.max()) / weights.sum()
    if query.weights is not None and not query.corrections:
        repeats = np.divide(weights, idf, out=np.zeros(len(idf)), where=idf > 0)
    is_plain = len(terms) == len(features.terms)
    found = features.occurrences if is_plain else statistics.occurrences(features.hits.docs, terms)
    lengths = np.maximum(features.lengths, 1)[:, None] / (statistics.totals.mean_length or 1.0)
    counts = normalised(found.counts.astype(np.float64), lengths, 1.0, BM25.b)
    bm25 = saturated(counts, BM25.k1) @ weights
    return WeightedTerms(
        terms,
        frequencies,
        idf,
        repeats,
        np.ones(len(idf)),
        weights,
        found,
        lengths,
        counts,
        bm25,
        float(bm25.max()),
    )


def relative(values: Values, unit: float = 0.0) -> F64:
    """As shares of `unit`, or of the largest value if that is more, so that none exceeds 1.

    Rounded, so that the order in which a sum was taken cannot part equal documents.
    """
    shares: F64 = (values / (max(values.max(), unit) or 1.0)).round(9)
    return shares


def damped(counts: Values) -> F64:
    """1 + ln(count), and 0 for none."""
    result: F64 = np.log(np.maximum(counts, 1)) + np.minimum(counts, 1)
    return result


def anchor(features: Features) -> F64:
    """The first-stage scores, shifted and scaled to span what BM25's do as shares of their best.

    Scorers differ in offset, sign and unit, and only this lets one set of weights follow them all.
    """
    bm25 = relative(features.shared(weighted_terms).bm25)
    if has_scores(features.hits):
        scores = features.scores
        if scores.min() == scores.max():
            return bm25
    else:  # only the order is known: BM25 lends its gaps
        scores = np.sort(bm25)[::-1] - np.linspace(0, _LEAST_SPREAD, features.size)
    spread = max(bm25.max() - bm25.min(), _LEAST_SPREAD)
    result: F64 = 1 - spread * (scores.max() - scores) / (scores.max() - scores.min() or 1.0)
    return result


class _Pairs(NamedTuple):
    """Pairs of terms, and from how far to how far after the first the second may stand."""

    firsts: I64
    seconds: I64
    nearest: I64
    farthest: I64


def pair_counts(features: Features, terms: WeightedTerms, window: int | None) -> tuple[F64, F64]:
    """For each hit and each two neighbours in the query: how often they stand within `window` words.

    Without a window they must keep the query's order, and be no farther apart than there. Each pair's size
    is that of its smaller term.
    """
    query = features.hits.query
    numbers = {term: number for number, term in enumerate(features.terms)}
    counted = (terms.weights > 0).tolist()
    tokens = [(numbers[t], at) for t, at in zip(query.terms, query.positions, strict=True)]
    tokens = [token for token in tokens if counted[token[0]]]
    rows = {
        (a, b): (a, b, *((-window, window) if window else (1, b_at - a_at)))
        for (a, a_at), (b, b_at) in pairwise(tokens)
        if a != b and b_at > a_at
    }
    pairs = _Pairs(*np.array(list(rows.values()), np.int64).reshape(-1, 4).T.copy())
    _, starts, positions = terms.occurrences
    counts = np.zeros((features.size, len(rows)))
    _count_pairs(starts, positions, features.size, len(counted), pairs, counts)
    return counts, np.minimum(terms.sizes[pairs.firsts], terms.sizes[pairs.seconds])


@kernel(cost=lambda counts, positions: counts.size + len(positions))
def _count_pairs(starts: I64, positions: I64, n: int, m: int, pairs: _Pairs, counts: F64) -> None:
    for hit in range(n):
        for pair in range(len(pairs.firsts)):
            first = hit * m + pairs.firsts[pair]
            second = hit * m + pairs.seconds[pair]
            other = starts[second]
            end = starts[second + 1]
            for at in range(starts[first], starts[first + 1]):
                while other < end and positions[other] < positions[at] + pairs.nearest[pair]:
                    other += 1
                if other < end and positions[other] <= positions[at] + pairs.farthest[pair]:
                    counts[hit * len(pairs.firsts) + pair] += 1.0


def best_passages(terms: WeightedTerms, width: int) -> F64:
    """The highest BM25 score of any `width` consecutive words of each hit."""
    best = np.zeros(len(terms.counts))
    found = merge(terms.occurrences)
    held = np.zeros(len(terms.weights), np.int64)
    steps = np.diff(saturated(np.arange(terms.occurrences.counts.max(initial=0) + 1.0), BM25.k1))
    _slide(found, terms.weights, steps, width, held, best)
    return best


@kernel(cost=lambda found: 2 * len(found.terms))
def _slide(found: Merged, weights: F64, steps: F64, width: int, held: I64, best: F64) -> None:
    """`steps[c]` is what one more occurrence adds after c of them."""
    for hit in range(len(best)):
        score = 0.0
        first = found.starts[hit]
        for last in range(found.starts[hit], found.starts[hit + 1]):
            while found.positions[last] - found.positions[first] >= width:
                held[found.terms[first]] -= 1
                score -= weights[found.terms[first]] * steps[held[found.terms[first]]]
                first += 1
            score += weights[found.terms[last]] * steps[held[found.terms[last]]]
            held[found.terms[last]] += 1
            if score > best[hit]:
                best[hit] = score
        for at in range(first, found.starts[hit + 1]):
            held[found.terms[at]] = 0
