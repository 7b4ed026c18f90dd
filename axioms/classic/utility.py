"""Axioms that do not read the documents."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from axiomsearch.engine.documents import id_text
from axiomsearch.engine.errors import UsageError

from ..features.features import Features
from ..pairs import Values
from ..rules import ValueRule


class ORIG(ValueRule):
    """Prefer the document that was ranked higher."""

    label = "rank"
    prefers_larger = False

    def value(self, features: Features) -> Values:
        return np.arange(1, features.size + 1, dtype=np.int32)


@dataclass(frozen=True, repr=False)
class ORACLE(ValueRule):
    """Prefer the document that was judged more relevant.

    `labels` holds the grades for one query, by id. A grade of None or NaN ties with every other.
    `unjudged` is the grade of the remaining documents; by default each of those is an error.
    """

    labels: Mapping[str, float | None] = field(hash=False)
    unjudged: float | str | None = "error"

    label = "grade"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.labels, Mapping):
            raise UsageError(f"ORACLE takes a mapping from id to grade, not {self.labels!r:.40}")
        object.__setattr__(self, "labels", {id_text(id): _grade(grade) for id, grade in self.labels.items()})
        if self.unjudged != "error":
            object.__setattr__(self, "unjudged", _grade(self.unjudged))

    def value(self, features: Features) -> Values:
        ids = features.hits.ids
        grades = [self.labels.get(id, self.unjudged) for id in ids]
        if "error" in grades:
            raise UsageError(
                f"ORACLE has no grade for {ids[grades.index('error')]!r:.60}; "
                "pass unjudged=0 to count such documents as not relevant, or unjudged=None to abstain"
            )
        return np.array(grades, np.float64)


def _grade(value: object) -> float | None:
    """A plain number or None, both of which print as literals."""
    if isinstance(value, Mapping):
        raise UsageError("ORACLE takes the grades for one query, such as qrels[topic]")
    if value is None:
        return None
    if not isinstance(value, Real | np.bool_) or abs(float(value)) == math.inf:
        raise UsageError(f"ORACLE: a grade must be a finite number or None, not {value!r:.40}")
    return None if math.isnan(value) else float(value)
