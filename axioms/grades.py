"""Axioms whose preference has a strength: the difference of two documents' grades."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import F64

from .base import Addends, Axiom, require_axiom
from .features.features import Features
from .pairs import Matrix, Values
from .rules import ValueRule


class GradedRule(ValueRule):
    """An axiom that prefers a document by as much as its value is larger."""

    @property
    def reads_list(self) -> bool:
        return True

    def grades(self, features: Features) -> F64:
        """The values, checked, and negated if smaller ones are preferred."""
        values = np.asarray(self.value(features) if features.size else (), np.float64)
        if values.shape != (features.size,) or not np.isfinite(values).all():
            raise UsageError(f"{self.name} must give a finite number for each of the {features.size} hits")
        return values if self.prefers_larger else -values

    def decide(self, features: Features) -> Matrix:
        grades = self.grades(features)
        return grades[:, None] - grades

    def reasons(self, features: Features) -> dict[str, Values]:
        return {self.label or self.name: self.grades(features)}

    def resolved(self, features: Features) -> tuple[float, "GradedRule"]:
        """The share and the axiom that this one comes to for these hits."""
        return 1.0, self

    def addends(self) -> Addends | None:
        return [(1.0, self)] if self.precondition is None else None


@dataclass(frozen=True, repr=False)
class Wins(GradedRule):
    """Prefer the document with the higher mean preference over the other hits, by any axiom."""

    axiom: Axiom

    def __post_init__(self) -> None:
        super().__post_init__()
        require_axiom(self.axiom)

    def value(self, features: Features) -> Values:
        sums: Values = self.axiom.matrix(features).sum(axis=1, dtype=np.float64)
        return sums / max(features.size - 1, 1)

    def __repr__(self) -> str:
        return super().__repr__().replace("axiom=", "", self.precondition is None)


@dataclass(frozen=True, repr=False)
class Estimator(GradedRule):
    """Prefer the document that a fitted scikit-learn model rates higher.

    The model reads `feature_matrix(hits, axioms)`. A classifier rates by the expected place among its
    classes, which for two is the probability of the second.
    """

    model: Any = field(hash=False)
    axioms: Sequence[Axiom] = field(hash=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not hasattr(self.model, "predict"):
            raise UsageError(f"Estimator takes a model with a predict method, not {self.model!r:.40}")
        object.__setattr__(self, "axioms", tuple(map(as_graded, self.axioms)))

    def value(self, features: Features) -> Values:
        rows = grade_columns(features, self.axioms)
        try:
            if hasattr(self.model, "predict_proba"):
                chances = np.asarray(self.model.predict_proba(rows))
                return np.asarray(chances @ np.arange(chances.shape[1]))
            return np.asarray(getattr(self.model, "decision_function", self.model.predict)(rows))
        except ValueError as error:  # not fitted, or fitted to other columns
            raise UsageError(f"the estimator failed: {' '.join(str(error).split())}") from error


def as_graded(axiom: Axiom) -> GradedRule:
    """The axiom itself if it is graded, and otherwise its `Wins`."""
    return axiom if isinstance(axiom, GradedRule) and axiom.addends() else Wins(axiom)


def grade_columns(features: Features, axioms: Iterable[Axiom]) -> F64:
    """A row for each hit and a column for each axiom."""
    columns = [as_graded(axiom).grades(features) for axiom in axioms]
    return np.array(columns, np.float64).reshape(len(columns), features.size).T
