"""Which words the semantic axioms took for one another, and which they hardly counted."""

import re

import numpy as np

from ..features.features import Features
from ..features.meaning import NEAR, STEPS, asked, knows, near_words
from ..features.weighted import weighted_terms
from ..similarity.table import VectorTable

_LIGHT = 0.5  # a term's size


def light_words(features: Features, table: VectorTable) -> tuple[str, ...]:
    words, sizes = _query_words(features), features.shared(asked, table).sizes
    return tuple(word for word, size in zip(words, sizes.tolist(), strict=True) if size < _LIGHT)


def near_pairs(features: Features, table: VectorTable, hit: int) -> tuple[tuple[str, str], ...]:
    """For each weighty query word that the hit lacks, its nearest word there, if that is near."""
    held = features.term_vectors
    terms = held.terms[held.starts[hit] : held.starts[hit + 1]]
    if not len(terms) or not features.shared(knows, table):
        return ()
    near, sizes = features.shared(near_words, table), features.shared(asked, table).sizes
    lacking = features.shared(weighted_terms).occurrences.counts[hit] == 0
    words = _query_words(features)
    pairs = []
    for column, cosines in sorted(zip(near.columns.tolist(), near.cosines[:, terms], strict=True)):
        if lacking[column] and sizes[column] >= _LIGHT and cosines.max() > NEAR * STEPS:
            nearest = min(held.names(terms[np.flatnonzero(cosines == cosines.max())]))
            pairs.append((words[column], _as_written(features, hit, nearest)))
    return tuple(pairs)


def _query_words(features: Features) -> list[str]:
    query = features.hits.query
    words = dict(zip(query.terms, query.words, strict=True))
    return [words.get(term, term) for term in features.shared(weighted_terms).names]


def _as_written(features: Features, hit: int, term: str) -> str:
    statistics = features.hits.statistics
    width = len(statistics.fields)
    text = "\n".join(features.texts[hit * width : (hit + 1) * width]).lower()
    start = re.escape(term[: max(len(term) - 2, 2)])
    words = dict.fromkeys(re.findall(rf"{start}[^\W\d_]*", text))
    return next((word for word in words if statistics.analyzer.terms(word) == [term]), term)
