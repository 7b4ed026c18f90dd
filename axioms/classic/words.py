"""The unstemmed words of the query and the hits, and how alike they are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit import kernel
from axiomsearch.engine.jit.arrays import F64, I32, I64

from ..features.features import Features
from ..rules import Rule
from ..similarity import Similarity, get_similarity

Between = Callable[[Sequence[str], Sequence[str]], F64]

TIE = 1e-12  # similarities that differ by no more than this are equal

_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True, repr=False)
class SimilarityRule(Rule):
    """An axiom that asks how alike words are."""

    similarity: Similarity = field(default="wordnet", kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        get_similarity(self.similarity)
        if hasattr(self.similarity, "__fspath__"):  # so that it prints as an expression
            object.__setattr__(self, "similarity", self.similarity.__fspath__())

    @property
    def between(self) -> Between:
        """A bound method, which is hashable whatever its object is, as `Features.shared` needs."""
        return get_similarity(self.similarity).between


class Words(NamedTuple):
    """The distinct words of each hit, without stop words, as a sparse matrix."""

    names: list[str]
    terms: list[str]  # the stem of each
    hits: I64  # this and the next two: one entry for each word of each hit, hit by hit
    words: I64
    counts: I64


class Likeness(NamedTuple):
    """For each of `Words.names`, the sum and the maximum of its similarities to the query's words."""

    totals: F64
    peaks: F64


def query_words(features: Features) -> list[str]:
    """For each distinct query term, the word that it first came from."""
    query = features.hits.query
    firsts = dict(zip(query.terms[::-1], query.words[::-1], strict=True))
    return [firsts[term] for term in features.terms]


def similarities(features: Features, between: Between, others: Sequence[str]) -> F64:
    """A row for each query term, and a column for each of the other words."""
    words = features.shared(query_words)
    shape = len(words), len(others)
    table = np.asarray(between(words, others), np.float64) if all(shape) else np.zeros(shape)
    if table.shape != shape or not np.isfinite(table).all():
        raise UsageError(f"a similarity must give {shape[0]} rows of {shape[1]} finite numbers here")
    return table


def within_query(features: Features, between: Between) -> F64:
    return similarities(features, between, features.shared(query_words))


def likeness(features: Features, between: Between) -> Likeness:
    """In blocks, so that a long query over a large vocabulary needs little memory."""
    names = features.shared(hit_words).names
    totals, peaks = np.zeros((2, len(names)))
    size = _BLOCK_CELLS // max(len(features.terms), 1) + 1
    for start in range(0, len(names), size):
        block = slice(start, start + size)
        table = similarities(features, between, names[block])
        totals[block] = table.sum(axis=0)
        peaks[block] = table.max(axis=0, initial=0)
    return Likeness(totals, peaks)


def hit_words(features: Features) -> Words:
    statistics = features.hits.statistics
    analysis = features.analysis
    stems = dict(compress(zip(analysis.words, analysis.terms, strict=True), analysis.terms))
    numbers = dict(zip(stems, range(len(stems)), strict=True))
    word_of_form = np.fromiter(map(numbers.get, analysis.words, repeat(-1)), np.int64, len(analysis.words))
    firsts = analysis.firsts[np.arange(features.size + 1) * len(statistics.fields)]
    hits, words, counts = np.empty((3, min(len(analysis.forms), features.size * len(stems))), np.int64)
    size = _count_words(analysis.forms, firsts, word_of_form, np.full(len(stems), -1), hits, words, counts)
    return Words(list(stems), list(stems.values()), hits[:size], words[:size], counts[:size])


@kernel(cost=lambda forms: 0.5 * len(forms))
def _count_words(
    forms: I32, firsts: I64, word_of_form: I64, latest: I64, hits: I64, words: I64, counts: I64
) -> int:
    """Returns the number of entries. `latest` holds each word's last one, or -1."""
    size = 0
    for hit in range(len(firsts) - 1):
        start = size
        for token in range(firsts[hit], firsts[hit + 1]):
            word = word_of_form[forms[token]]
            if word < 0:
                continue
            if latest[word] < start:
                latest[word] = size
                hits[size] = hit
                words[size] = word
                counts[size] = 0
                size += 1
            counts[latest[word]] += 1
    return size
