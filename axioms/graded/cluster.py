"""Graded axioms that compare the hits with one another. Each grade is from 0 to 1."""

from typing import NamedTuple

import numpy as np

from axiomsearch.engine.jit import kernel
from axiomsearch.engine.jit.arrays import F64, I64, offsets, owners
from axiomsearch.engine.scoring.bm25 import BM25, normalised, saturated, smoothed_idf
from axiomsearch.engine.statistics import TermVectors

from ..features.features import Features
from ..features.weighted import WeightedTerms, anchor, damped, relative, weighted_terms
from ..grades import GradedRule
from ..pairs import Values

_NEIGHBOURS = 8
_FEEDBACK_HITS = 10
_FEEDBACK_TERMS = 20
_STEPS = 1024  # whole-number weights add up exactly, in whatever order segments list their terms


class _TfIdf(NamedTuple):
    """The hits' term vectors, weighted by tf-idf."""

    term_vectors: TermVectors
    rows: I64  # the hit of each entry
    idf: F64
    weights: F64  # of each entry
    norms: F64


class CLUSTER(GradedRule):
    """Prefer the document that is more like the best hits."""

    label = "similarity to the best hits"

    def value(self, features: Features) -> Values:
        return relative(features.shared(_similarities) @ _trust(features, 10))


class NEIGHBOUR(GradedRule):
    """Prefer the document that matches the query better when read with the eight hits most like it."""

    label = "match together with similar hits"

    def value(self, features: Features) -> Values:
        return with_neighbours(features.shared(weighted_terms), features.shared(_similarities).copy())


class LATENT(GradedRule):
    """Prefer the document that resembles the same hits as the query does, in whatever words."""

    label = "latent similarity to the query"

    def value(self, features: Features) -> Values:
        similar = features.shared(_similarities)
        return relative(similar @ features.shared(_cosines) / np.linalg.norm(similar, axis=1))


class COSINE(GradedRule):
    """Prefer the document of which the query's terms make up more, by tf-idf."""

    label = "cosine with the query"

    def value(self, features: Features) -> Values:
        return relative(features.shared(_cosines))


class FEEDBACK(GradedRule):
    """Prefer the document that holds the terms which are typical of the best hits."""

    label = "match of the best hits' terms"

    def value(self, features: Features) -> Values:
        term_vectors, rows, idf, _, _ = features.shared(_tf_idf)
        if not len(rows):
            return np.zeros(features.size)
        trust = _trust(features, 6)
        trust *= (trust >= _nth_largest(trust, _FEEDBACK_HITS)) / np.maximum(features.lengths, 1)
        typical = relative(np.bincount(term_vectors.terms, trust[rows] * term_vectors.counts) * idf)
        typical *= typical >= _nth_largest(typical, _FEEDBACK_TERMS)
        lengths = features.shared(weighted_terms).relative_lengths[rows, 0]
        counts = saturated(normalised(term_vectors.counts.astype(np.float64), lengths, 1.0, BM25.b), BM25.k1)
        return relative(np.bincount(rows, counts * typical[term_vectors.terms], features.size))


def with_neighbours(terms: WeightedTerms, near: F64) -> F64:
    """BM25, with half of each count taken from the nearest hits. `near` is n×n, and is overwritten."""
    np.fill_diagonal(near, 0)
    near *= near >= _nth_largest(near, _NEIGHBOURS)
    theirs = near @ terms.counts / np.maximum(near.sum(axis=1, keepdims=True), 1e-9)
    return relative(saturated((terms.counts + theirs) / 2, BM25.k1) @ terms.weights)


def _nth_largest(values: F64, n: int) -> F64:
    """Of each row. Whatever ties with it is kept too, so that the order of the hits cannot matter."""
    return np.sort(values)[..., -min(n, values.shape[-1]), None]


def _trust(features: Features, sharpness: float) -> F64:
    """How likely each hit is to be relevant, by its first-stage score."""
    return np.exp(sharpness * (features.shared(anchor) - 1))


def _tf_idf(features: Features) -> _TfIdf:
    statistics = features.hits.statistics
    term_vectors = features.term_vectors
    rows = owners(term_vectors.starts)
    idf = smoothed_idf(term_vectors.frequencies.df, statistics.totals.documents)
    weights = np.ceil((1 + np.log(term_vectors.counts)) * (_STEPS * idf)[term_vectors.terms])
    norms = np.sqrt(np.maximum(np.bincount(rows, weights * weights, features.size), 1))
    return _TfIdf(term_vectors, rows, idf, weights, norms)


def _cosines(features: Features) -> F64:
    """Of each hit with the query, up to a common factor."""
    terms = features.shared(weighted_terms)
    query_weights = np.divide(terms.weights, terms.idf, out=np.zeros(len(terms.idf)), where=terms.idf > 0)
    products: F64 = damped(terms.occurrences.counts) @ (damped(query_weights) * terms.idf**2)
    return products / features.shared(_tf_idf).norms


def _similarities(features: Features) -> F64:
    """n×n: the cosine of each two hits."""
    term_vectors, _, _, weights, norms = features.shared(_tf_idf)
    holders = np.bincount(term_vectors.terms)
    products = np.zeros((features.size, features.size))
    firsts = offsets(holders)
    postings = _Postings(firsts, firsts.copy(), np.empty(len(weights), np.int64), np.empty(len(weights)))
    _multiply(term_vectors.starts, term_vectors.terms, weights, postings, products)
    similar: F64 = (products + products.T) / (norms[:, None] * norms)
    np.fill_diagonal(similar, 1)
    return similar


class _Postings(NamedTuple):
    """Scratch: for each term, the hits so far that hold it, and its weight in them."""

    starts: I64
    ends: I64
    hits: I64
    weights: F64


@kernel(cost=lambda weights, postings: len(weights) + np.square(np.diff(postings.starts)).sum() / 10)
def _multiply(starts: I64, terms: I64, weights: F64, postings: _Postings, products: F64) -> None:
    """The dot product of each hit with each earlier one. Only terms that they share cost anything."""
    n = len(starts) - 1
    for hit in range(n):
        row = products[hit * n : (hit + 1) * n]
        for entry in range(starts[hit], starts[hit + 1]):
            term = terms[entry]
            weight = weights[entry]
            end = postings.ends[term]
            for at in range(postings.starts[term], end):
                row[postings.hits[at]] += weight * postings.weights[at]
            postings.hits[end] = hit
            postings.weights[end] = weight
            postings.ends[term] = end + 1
