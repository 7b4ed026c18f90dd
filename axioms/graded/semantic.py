"""Graded axioms that know what words mean, in the line of STMC and TDC. Each grade is from 0 to 1."""

from abc import abstractmethod
from dataclasses import dataclass, field

import numpy as np

from axiomsearch.engine.scoring.bm25 import BM25, normalised, saturated

from ..features.features import Features
from ..features.meaning import (
    departures,
    dot_products,
    hit_vectors,
    knows,
    near_words,
    query_vector,
    weighty_terms,
)
from ..features.weighted import WeightedTerms, relative, weighted_terms
from ..grades import GradedRule
from ..pairs import Values
from ..similarity.choice import Vectors, get_table
from ..similarity.table import VectorTable, unit
from .cluster import with_neighbours
from .lexical import EARLY, PASSAGE, PHRASE, TITLE, Lexical

_FAR = 0.1  # the least cosine that SYNONYM counts, since one missing word must not make its grade 0


@dataclass(frozen=True, repr=False)
class UsesVectors(GradedRule):
    vectors: Vectors = field(default="english", kw_only=True)

    @property
    def table(self) -> VectorTable:
        return get_table(self.vectors)


class _Weighty(UsesVectors, Lexical):
    def terms(self, features: Features) -> WeightedTerms:
        return features.shared(weighty_terms, self.table)


class WEIGHTY(_Weighty):
    """Prefer the document that matches the query's words which carry meaning."""

    label = "match of weighty words"

    def value(self, features: Features) -> Values:
        terms = self.terms(features)
        return relative(saturated(terms.counts, BM25.k1) @ (terms.weights * terms.sizes))


class WEIGHTY_EARLY(_Weighty, EARLY):
    """Prefer the document that mentions the query's weighty words sooner."""


class WEIGHTY_TITLE(_Weighty, TITLE):
    """Prefer the document that has more of the query's weighty words in its title."""


class WEIGHTY_PHRASE(_Weighty, PHRASE):
    """Prefer the document that keeps neighbouring weighty words of the query side by side."""


class WEIGHTY_PASSAGE(_Weighty, PASSAGE):
    """Prefer the document whose best stretch of 50 words matches the query's weighty words better."""


class Semantic(UsesVectors):
    """Abstains on a language that its table does not know."""

    @abstractmethod
    def grade(self, features: Features, table: VectorTable) -> Values: ...

    def value(self, features: Features) -> Values:
        table = self.table
        if not features.shared(knows, table) or not features.shared(weighted_terms).names:
            return np.zeros(features.size)
        return self.grade(features, table)


class SOFT_TF(Semantic):
    """Prefer the document with the higher BM25 score when near words count in part."""

    label = "match with near words"

    def grade(self, features: Features, table: VectorTable) -> Values:
        return features.shared(_soft_match, table)


class SYNONYM(Semantic):
    """Prefer the document that has each query word, or a word near it."""

    label = "query words or near ones"

    def grade(self, features: Features, table: VectorTable) -> Values:
        near = features.shared(near_words, table)
        logs = np.log(near.closest.clip(_FAR)) @ near.weights / (near.weights.sum() or 1)
        return relative(np.exp(logs), 1)


class MEANING(Semantic):
    """Prefer the document whose words, taken together, mean what the query's do."""

    label = "cosine of the mean vectors"

    def grade(self, features: Features, table: VectorTable) -> Values:
        return relative(features.shared(_cosines, table).clip(0), 1)


class KINDRED(Semantic):
    """Prefer the document that differs from the other hits as the query and the best hits do."""

    label = "kinship with the best hits"

    def grade(self, features: Features, table: VectorTable) -> Values:
        apart = features.shared(departures, table)
        fit = features.shared(_soft_match, table) + features.shared(_cosines, table)
        trust = np.rint(1024 * np.exp(8 * (fit - fit.max())))
        return relative(1 + apart @ unit(features.shared(query_vector, table) + unit(trust @ apart)), 2)


class NEAR_HITS(Semantic):
    """Prefer the document that matches the query better when read with the eight hits nearest in meaning."""

    label = "match together with near hits"

    def grade(self, features: Features, table: VectorTable) -> Values:
        apart = features.shared(departures, table)
        return with_neighbours(features.shared(weighty_terms, table), dot_products(apart, apart).clip(0))


def _soft_match(features: Features, table: VectorTable) -> Values:
    near, terms = features.shared(near_words, table), features.shared(weighted_terms)
    counts = normalised(near.counts, terms.relative_lengths, 1.0, BM25.b)
    return relative(saturated(counts, BM25.k1) @ near.weights)


def _cosines(features: Features, table: VectorTable) -> Values:
    cosines: Values = (features.shared(hit_vectors, table) @ features.shared(query_vector, table)).round(9)
    return cosines
