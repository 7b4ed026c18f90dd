"""Weights that depend on the query: on its length, and on whether the vectors know the language."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from axiomsearch.engine.errors import UsageError

from ..base import Axiom, Sum, require_axiom
from ..features.features import Features
from ..features.meaning import knows
from ..grades import GradedRule
from ..pairs import Values
from ..similarity.choice import Vectors
from .semantic import UsesVectors

_SHORT, _LONG = 2.5, 40  # terms


@dataclass(frozen=True, repr=False)
class InContext(UsesVectors):
    """A graded axiom times a share, from 0 to 1, that is the same for all hits of a query."""

    axiom: GradedRule

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(require_axiom(self.axiom), GradedRule) or not self.axiom.addends():
            raise UsageError(f"{self.name} takes one graded axiom, not {self.axiom!r:.40}")

    @abstractmethod
    def share(self, features: Features) -> float: ...

    def resolved(self, features: Features) -> tuple[float, GradedRule]:
        share, rule = self.axiom.resolved(features)
        return share * self.share(features), rule

    def value(self, features: Features) -> Values:
        share = self.share(features)
        return share * features.shared(_grades, self.axiom) if share else np.zeros(features.size)

    def __repr__(self) -> str:
        vectors = "" if self.vectors == "english" else f", vectors={self.vectors!r}"
        precondition = "" if self.precondition is None else f", precondition={self.precondition!r}"
        return f"{self.name}({self.axiom!r}{vectors}{precondition})"


class Short(InContext):
    """An axiom as far as the query is short, in a language that the vectors know."""

    def share(self, features: Features) -> float:
        return features.shared(knows, self.table) * (1 - _length(features))


class Long(InContext):
    """An axiom as far as the query is long, in a language that the vectors know."""

    def share(self, features: Features) -> float:
        return features.shared(knows, self.table) * _length(features)


class Foreign(InContext):
    """An axiom, but only in a language that the vectors do not know."""

    def share(self, features: Features) -> float:
        return 1.0 - features.shared(knows, self.table)


def _length(features: Features) -> float:
    """From 0 for a short query to 1 for a long one, on a logarithmic scale."""
    return min(math.log(max(len(features.hits.query.terms), _SHORT) / _SHORT) / math.log(_LONG / _SHORT), 1)


def _grades(features: Features, rule: GradedRule) -> Values:
    return rule.grades(features)


def with_vectors(axioms: Axiom, vectors: Vectors) -> Axiom:
    """A weighted sum of graded axioms, with these vectors wherever it uses any."""
    addends = require_axiom(axioms).addends() or ()
    if not any(isinstance(rule, UsesVectors) for _, rule in addends):
        raise UsageError(
            "vectors are for a weighted sum of graded axioms, some of which know what words mean"
        )
    return Sum(*(weight * _using(rule, vectors) for weight, rule in addends))


def _using(rule: Axiom, vectors: Vectors) -> Axiom:
    if isinstance(rule, InContext):
        return replace(rule, axiom=_using(rule.axiom, vectors), vectors=vectors)  # type: ignore[arg-type]
    return replace(rule, vectors=vectors) if isinstance(rule, UsesVectors) else rule
