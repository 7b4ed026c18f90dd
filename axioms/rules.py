"""The base classes of axioms that look at documents."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from axiomsearch.engine.errors import UsageError

from .base import Axiom
from .features.features import Features
from .pairs import Matrix, Values, larger
from .preconditions import Precondition, require_precondition


@dataclass(frozen=True, repr=False)
class Rule(Axiom):
    """An axiom that looks at documents, not at other axioms."""

    precondition: Precondition | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.precondition is not None:
            require_precondition(self.precondition)
        if hasattr(self, "margin_fraction"):
            self._check_margin()

    @abstractmethod
    def decide(self, features: Features) -> Matrix:
        """The preferences before the precondition is applied."""

    def reasons(self, features: Features) -> dict[str, Values]:
        """The values that `decide` compares, by name."""
        return {}

    def matrix(self, features: Features) -> Matrix:
        matrix = self.decide(features)
        return matrix if self.precondition is None else matrix * self.precondition.holds(features)

    def evidence(self, features: Features) -> dict[str, Values]:
        return self.reasons(features) | (self.precondition.evidence(features) if self.precondition else {})


class ValueRule(Rule):
    """An axiom that compares one value for each document."""

    label: ClassVar[str] = ""
    prefers_larger: ClassVar[bool] = True

    @abstractmethod
    def value(self, features: Features) -> Values: ...

    def decide(self, features: Features) -> Matrix:
        values = np.asarray(self.value(features))
        if values.shape != (features.size,):
            raise UsageError(f"{self.name}.value must give one value for each of the {features.size} hits")
        return larger(values) if self.prefers_larger else -larger(values)

    def reasons(self, features: Features) -> dict[str, Values]:
        return {self.label or self.name: np.asarray(self.value(features))}
