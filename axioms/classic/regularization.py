"""Axioms on the aspects of a query, found by the similarity of its words (Zheng and Fang 2010)."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import Bool

from ..features.features import Features
from ..pairs import Matrix, Values, close
from ..preconditions import LEN, Precondition
from ..rules import ValueRule
from .words import TIE, SimilarityRule, within_query


@dataclass(frozen=True, repr=False)
class REG(SimilarityRule, ValueRule):
    """Prefer the document with more occurrences of the query term that is least like the others."""

    precondition: Precondition | None = field(default=LEN(), kw_only=True)
    label = "occurrences of the most distinct query term"
    _direction: ClassVar[int] = 1

    def value(self, features: Features) -> Values:
        table = features.shared(within_query, self.between)
        totals = self._direction * (table.sum(axis=1) - table.diagonal())
        counts: Values = features.counts[:, totals <= totals.min(initial=np.inf) + TIE].sum(axis=1)
        return counts


class ANTI_REG(REG):
    """Prefer the document with more occurrences of the query term that is most like the others."""

    label = "occurrences of the most central query term"
    _direction = -1


@dataclass(frozen=True, repr=False)
class ASPECT_REG(SimilarityRule, ValueRule):
    """For a query of equally rare terms, prefer the document that covers one of its aspects."""

    margin_fraction: float = 0.1
    count_aspects: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.count_aspects, bool):
            raise UsageError(
                f"{self.name}: count_aspects must be True or False, not {self.count_aspects!r:.40}"
            )

    def value(self, features: Features) -> Values:
        if not self.count_aspects or not features.terms:
            return features.matched > 0
        table = features.shared(within_query, self.between)
        aspects = _components(table > table.mean() + TIE)
        covered: Values = np.sum([features.counts[:, terms].any(axis=1) for terms in aspects], axis=0)
        return covered

    def decide(self, features: Features) -> Matrix:
        idf = features.idf
        if len(idf) and close(np.array([idf.min(), idf.max()]), self.margin_fraction).all():
            return super().decide(features)
        return np.zeros((features.size, features.size), np.int8)

    def reasons(self, features: Features) -> dict[str, Values]:
        label = "query aspects covered" if self.count_aspects else "covers a query aspect"
        return {label: self.value(features)}


def _components(linked: Bool) -> list[list[int]]:
    """The groups of terms that chains of links join."""
    free = np.ones(len(linked), np.bool_)
    groups = []
    while free.any():
        group = [int(free.argmax())]
        free[group] = False
        for term in group:  # which grows meanwhile
            group += np.flatnonzero(linked[term] & free).tolist()
            free &= ~linked[term]
        groups.append(group)
    return groups
