"""Semantic term matching axioms (Fang and Zhai 2006)."""

from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.jit import kernel, step
from axiomsearch.engine.jit.arrays import F64, I64, U8, offsets

from ..features.features import Features
from ..pairs import Matrix, Values, inclusive, net
from ..rules import ValueRule
from .words import TIE, Between, SimilarityRule, Words, hit_words, likeness, similarities


class STMC1(SimilarityRule, ValueRule):
    """Prefer the document whose words are, on average, more similar to the query's."""

    label = "mean similarity to the query"

    def value(self, features: Features) -> Values:
        found = features.shared(hit_words)
        totals = features.shared(likeness, self.between).totals
        pairs = np.bincount(found.hits, minlength=features.size) * len(features.terms)
        means: Values = np.bincount(found.hits, totals[found.words], features.size) / np.maximum(pairs, 1)
        return means

    def decide(self, features: Features) -> Matrix:
        means = self.value(features)
        return net(means[:, None] > means + TIE)


class _Substitutes(NamedTuple):
    """Each hit's most similar pairs of a query term and a word that is no query term."""

    peaks: F64  # their similarity, for each hit; 0 if it has none
    starts: I64  # the pairs of hit i: starts[i] .. starts[i + 1]
    keys: I64  # the number of the word's stem * m + the query term, ascending within a hit
    shares: F64  # the stem's part of the hit's length


@dataclass(frozen=True, repr=False)
class STMC2(SimilarityRule):
    """Prefer the document that holds a query term where the other holds as much of a similar word."""

    margin_fraction: float = 0.2

    def decide(self, features: Features) -> Matrix:
        n = features.size
        margin = inclusive(self.margin_fraction)
        best = features.shared(_substitutes, self.between)
        shares = features.counts / np.maximum(features.lengths, 1)[:, None]
        loses = np.zeros((n, n), np.uint8)
        _match_shares(best, shares.ravel(), len(features.terms), margin, TIE, loses.ravel())
        return -net(loses.view(np.bool_))

    def reasons(self, features: Features) -> dict[str, Values]:
        best = features.shared(_substitutes, self.between)
        return {
            **features.counts_by_term(),
            "length": features.lengths,
            "similarity of the nearest other word": best.peaks,
            "share of the nearest other word": np.append(best.shares, 0)[best.starts[:-1]] * (best.peaks > 0),
        }


def _substitutes(features: Features, between: Between) -> _Substitutes:
    found = features.shared(hit_words)
    m = max(len(features.terms), 1)
    exact = np.fromiter(map(set(features.terms).__contains__, found.terms), np.bool_, len(found.terms))
    nearness = np.where(exact, 0, features.shared(likeness, between).peaks)[found.words]
    peaks = np.zeros(features.size)
    np.maximum.at(peaks, found.hits, nearness)
    peaks[peaks <= TIE] = 0
    entries = np.flatnonzero((nearness > TIE) & (nearness >= peaks[found.hits] - TIE))
    words, columns = np.unique(found.words[entries], return_inverse=True)
    table = similarities(features, between, [found.names[word] for word in words.tolist()])
    terms, tied = np.nonzero((table >= table.max(axis=0, initial=0) - TIE)[:, columns])
    stems, counts = _stem_counts(found, words, features.size)
    stride = max(len(words), 1) * m
    hits, keys = np.divmod(
        np.unique((found.hits[entries] * stride + stems[columns] * m)[tied] + terms), stride
    )
    shares = counts[hits, keys // m] / features.lengths[hits]
    return _Substitutes(peaks, offsets(np.bincount(hits, minlength=features.size)), keys, shares)


def _stem_counts(found: Words, words: I64, size: int) -> tuple[I64, I64]:
    """A number for the stem of each of these words, and how often each hit holds each stem."""
    numbers = {found.terms[word]: number for number, word in enumerate(words.tolist())}
    stems = np.fromiter(map(numbers.get, found.terms, repeat(-1)), np.int64, len(found.terms))
    entries = np.flatnonzero((stems >= 0)[found.words])
    counts = np.zeros((size, len(words)), np.int64)
    np.add.at(counts, (found.hits[entries], stems[found.words[entries]]), found.counts[entries])
    return stems[words], counts


@kernel(cost=lambda loses: len(loses))
def _match_shares(best: _Substitutes, shares: F64, m: int, margin: float, tie: float, loses: U8) -> None:
    """Hit j can lose to hit i only if it holds all the best pairs of the two, so those are its own."""
    n = len(best.peaks)
    for j in range(n):
        if best.peaks[j] <= 0:
            continue
        for i in range(n):
            lead = best.peaks[j] - best.peaks[i]
            matches = lead >= -tie and _holds_as_much(best, j, shares[i * m : i * m + m], margin)
            if matches and (lead > tie or _has_all_pairs(best, j, i)):
                loses[j * n + i] = 1


@step
def _holds_as_much(best: _Substitutes, hit: int, shares: F64, margin: float) -> bool:
    for pair in range(best.starts[hit], best.starts[hit + 1]):
        exact = shares[best.keys[pair] % len(shares)]
        similar = best.shares[pair]
        if abs(exact - similar) > margin * max(exact, similar):
            return False
    return True


@step
def _has_all_pairs(best: _Substitutes, hit: int, other: int) -> bool:
    sought = best.starts[other]
    end = best.starts[other + 1]
    for pair in range(best.starts[hit], best.starts[hit + 1]):
        if sought < end and best.keys[pair] == best.keys[sought]:
            sought += 1
    return bool(sought == end)
