"""Query aspect axioms (Wu and Fang 2012; Gollapudi and Sharma 2009)."""

from dataclasses import dataclass, field

import numpy as np

from ..features.features import Features
from ..pairs import Values
from ..preconditions import LEN, Precondition
from ..rules import ValueRule


class AND(ValueRule):
    """Prefer the document that holds every query term."""

    label = "holds every query term"

    def value(self, features: Features) -> Values:
        return features.complete


@dataclass(frozen=True, repr=False)
class LEN_AND(AND):
    """AND, for documents of about the same length."""

    precondition: Precondition | None = field(default=LEN(), kw_only=True)


class M_AND(ValueRule):
    """Prefer the document that holds more of the query's terms."""

    label = "query terms held"

    def value(self, features: Features) -> Values:
        return features.matched


@dataclass(frozen=True, repr=False)
class LEN_M_AND(M_AND):
    """M_AND, for documents of about the same length."""

    precondition: Precondition | None = field(default=LEN(), kw_only=True)


class DIV(ValueRule):
    """Prefer the document whose vocabulary overlaps less with the query."""

    label = "Jaccard overlap with the query"
    prefers_larger = False

    def value(self, features: Features) -> Values:
        union = len(features.terms) + features.vocabulary_sizes - features.matched
        overlap: Values = features.matched / np.maximum(union, 1)
        return overlap


@dataclass(frozen=True, repr=False)
class LEN_DIV(DIV):
    """DIV, for documents of about the same length."""

    precondition: Precondition | None = field(default=LEN(), kw_only=True)
