"""What the query's and the hits' terms mean, by a table of vectors."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from axiomsearch.engine.jit import kernel
from axiomsearch.engine.jit.arrays import F32, F64, I64
from axiomsearch.engine.jit.execution import is_interpreting
from axiomsearch.engine.scoring.bm25 import BM25, saturated, smoothed_idf
from axiomsearch.engine.statistics import TermVectors

from ..similarity.table import FOREIGN, I8, NO_WORD, VectorTable, unit
from .features import Features
from .weighted import WeightedTerms, damped, weighted_terms

I16 = NDArray[np.int16]

NEAR = 0.4  # the cosine from which a word counts in part for another
_LEAST_KNOWN = 0.4  # of the hits' distinct words; German has 0.2 to 0.4, and source code 0.7
_MOST_FOREIGN = 0.04  # of all the hits' words
_MOST_ASKED = 32  # query terms for which near words are sought
_ONE_THREAD = 250_000  # multiplications
STEPS = 1024  # whole numbers add up exactly, in whatever order segments list their terms


def _rows(features: Features, table: VectorTable) -> I64:
    """Of the hits' terms."""
    analyzer = features.hits.statistics.analyzer
    return features.term_vectors.labels(table, lambda terms: table.rows(terms, analyzer))


def knows(features: Features, table: VectorTable) -> bool:
    """Whether the hits are in the table's language."""
    rows = features.shared(_rows, table)
    held = features.term_vectors
    if held.counts @ (rows == FOREIGN)[held.terms] > _MOST_FOREIGN * held.counts.sum():
        return False
    return int((rows >= 0).sum()) >= _LEAST_KNOWN * max(int((rows != NO_WORD).sum()), 1)


class Asked(NamedTuple):
    """The query's terms, as in `WeightedTerms`."""

    rows: I64
    sizes: F64  # all 1 in a language that the table lacks
    repeats: F64
    rarity: F64  # size × √idf


def asked(features: Features, table: VectorTable) -> Asked:
    terms, statistics = features.shared(weighted_terms), features.hits.statistics
    rows = table.rows(terms.names, statistics.analyzer)
    sizes = table.sizes_of(rows) if features.shared(knows, table) else np.ones(len(rows))
    # A word that no document holds may still have near words.
    idf = np.where(terms.idf > 0, terms.idf, math.log(2 * statistics.totals.documents + 2))
    return Asked(rows, sizes, terms.repeats, sizes * np.sqrt(idf))


def weighty_terms(features: Features, table: VectorTable) -> WeightedTerms:
    """With each term's weight times its size."""
    terms, sizes = features.shared(weighted_terms), features.shared(asked, table).sizes
    bm25 = saturated(terms.counts, BM25.k1) @ (terms.weights * sizes)
    return terms._replace(weights=terms.weights * sizes, sizes=sizes, bm25=bm25, best=float(bm25.max()))


class _Vocabulary(NamedTuple):
    vectors: F32
    scales: F64  # that make each vector's length 1


def _vocabulary(features: Features, table: VectorTable) -> _Vocabulary:
    return _scaled(table.vectors(features.shared(_rows, table)))


def _scaled(vectors: F32) -> _Vocabulary:
    squares = np.einsum("ij,ij->i", vectors, vectors).astype(np.float64)
    return _Vocabulary(vectors, (squares > 0) / np.sqrt(np.maximum(squares, 1)))


class NearWords(NamedTuple):
    """How n hits hold words near the m query terms that matter most."""

    columns: I64  # those terms' places in `WeightedTerms`
    weights: F64
    cosines: I16  # m × the hits' vocabulary, in `STEPS`
    closest: F64  # n×m: the highest cosine, and 1 for the term itself
    counts: F64  # n×m: a word counts 0 up to `NEAR`, and 1 if it is the term


def near_words(features: Features, table: VectorTable) -> NearWords:
    own = features.shared(asked, table)
    weights = own.rarity * own.repeats
    columns = np.argsort(-weights, kind="stable")[:_MOST_ASKED]
    query, words = _scaled(table.vectors(own.rows[columns])), features.shared(_vocabulary, table)
    products = dot_products(words.vectors, query.vectors).T.copy()
    products *= words.scales.astype(np.float32)
    products *= (STEPS * query.scales).astype(np.float32)[:, None]
    cosines = np.rint(products, out=products).astype(np.int16)
    exact = features.shared(weighted_terms).occurrences.counts[:, columns]  # also of terms without a vector
    closest = np.maximum(_closest(features.term_vectors, cosines), exact > 0)
    return NearWords(
        columns, weights[columns], cosines, closest, np.maximum(_soft_counts(features, cosines), exact)
    )


def dot_products(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """Of each row with each. A small job goes in pieces, for which BLAS wakes no threads that then spin."""
    rows = _ONE_THREAD // max(right.size, 1)
    if rows < 8:
        return np.asarray(left @ right.T)
    products, columns = np.empty((len(left), len(right)), left.dtype), right.T.copy()
    for start in range(0, len(left), rows):
        np.dot(left[start : start + rows], columns, out=products[start : start + rows])
    return products


def _closest(held: TermVectors, cosines: I16) -> F64:
    closest = np.zeros((len(cosines), len(held.starts) - 1))
    filled = np.flatnonzero(np.diff(held.starts))
    firsts = held.starts[filled]
    for own, cosine in zip(closest, cosines, strict=True):
        own[filled] = np.maximum.reduceat(cosine.take(held.terms, mode="wrap"), firsts)
    return closest.T / STEPS


def _soft_counts(features: Features, cosines: I16) -> F64:
    held, least = features.term_vectors, round(NEAR * STEPS)
    near = np.flatnonzero((cosines.max(axis=0) > least)[held.terms])  # few words are near any of the query's
    shares = (cosines.take(held.terms[near], axis=1) - least).clip(0) * held.counts[near]
    ends = near.searchsorted(held.starts)
    sums = np.zeros((len(cosines), len(near) + 1), np.int64)
    np.cumsum(shares, axis=1, out=sums[:, 1:])
    return np.diff(sums[:, ends]).T / (STEPS - least)


def query_vector(features: Features, table: VectorTable) -> F64:
    own = features.shared(asked, table)
    vectors, scales = _scaled(table.vectors(own.rows))
    return unit((damped(own.repeats) * own.rarity * scales) @ vectors)


def hit_vectors(features: Features, table: VectorTable) -> F64:
    """The direction of each hit: the sum of its terms', weighted by (1 + ln tf) × √(size × idf)."""
    held, rows = features.term_vectors, features.shared(_rows, table)
    idf = smoothed_idf(held.frequencies.df, features.hits.statistics.totals.documents)
    of_terms = np.sqrt(table.sizes_of(rows) * idf) * features.shared(_vocabulary, table).scales * (32 * STEPS)
    weights = np.rint((1 + np.log(held.counts)) * of_terms[held.terms])
    rows = np.maximum(rows, 0)[held.terms]
    sums = np.zeros((features.size, table.codes.shape[1]))
    if is_interpreting():  # NumPy is slower than the kernel, but far quicker than loading Numba
        for hit, own in enumerate(map(slice, held.starts[:-1], held.starts[1:])):
            sums[hit] = weights[own] @ table.codes[rows[own]]
    else:
        _sum_rows(held.starts, rows, weights, table.codes, sums.shape[1], sums)
    return unit(sums)


@kernel
def _sum_rows(starts: I64, rows: I64, weights: F64, codes: I8, width: int, sums: F64) -> None:
    for hit in range(len(starts) - 1):
        total = sums[hit * width : (hit + 1) * width]
        for entry in range(starts[hit], starts[hit + 1]):
            weight = weights[entry]
            code = codes[rows[entry] * width : (rows[entry] + 1) * width]
            for column in range(width):
                total[column] += weight * code[column]


def departures(features: Features, table: VectorTable) -> F64:
    """The direction in which each hit differs from the others."""
    vectors = np.rint(features.shared(hit_vectors, table) * 2**20)
    return np.rint(unit(vectors - vectors.mean(axis=0)) * 2**20) / 2**20
