"""What an axiom is, and the operators that combine axioms."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.results.hits import Hits

from .features.features import Features
from .pairs import Matrix, Values, larger
from .parameters import Described
from .preconditions import Precondition, require_precondition

if TYPE_CHECKING:
    from .grades import GradedRule


class Axiom(Described, ABC):
    """A preference between any two hits of a query."""

    __array_ufunc__ = None  # a NumPy weight must reach `__rmul__`, not treat the axiom as an array

    @abstractmethod
    def matrix(self, features: Features) -> Matrix:
        """The preferences, from features that other axioms may share."""

    def evidence(self, features: Features) -> dict[str, Values]:
        """The values behind the preferences, from features that other axioms may share."""
        return {}

    @property
    def reads_list(self) -> bool:
        """Whether a preference between two hits depends on the other hits too."""
        return False

    def addends(self) -> "list[tuple[float, GradedRule]] | None":
        """The weights and axioms, if this is a weighted sum of graded axioms."""
        return None

    def preferences(self, hits: Hits) -> Matrix:
        """An n×n matrix: [i, j] > 0 prefers hit i, < 0 prefers hit j, and 0 abstains."""
        return self.matrix(Features(hits))

    def values(self, hits: Hits) -> dict[str, Values]:
        """The values behind the preferences: for each name, an array with one for each hit."""
        return self.evidence(Features(hits))

    def when(self, precondition: Precondition) -> "Axiom":
        """This axiom where the precondition holds, and no preference elsewhere."""
        return combinators.When(self, precondition)

    def __add__(self, other: "Axiom") -> "Axiom":
        return combinators.Sum.chain(self, other)

    def __radd__(self, other: int) -> "Axiom":
        """For `sum(axioms)`, which starts from 0."""
        return self if other == 0 else require_axiom(other) + self

    def __sub__(self, other: "Axiom") -> "Axiom":
        return self + -require_axiom(other)

    def __neg__(self) -> "Axiom":
        return combinators.Negation(self)

    def __pos__(self) -> "Axiom":
        return combinators.Sign(self)

    def __mul__(self, other: "Axiom | float") -> "Axiom":
        if isinstance(other, int | float | Real):
            return combinators.Weighted(self, other)
        return combinators.Product.chain(self, other)

    def __rmul__(self, weight: float) -> "Axiom":
        return combinators.Weighted(self, weight)

    def __and__(self, other: "Axiom") -> "Axiom":
        return combinators.Conjunction.chain(self, other)

    def __or__(self, other: "Axiom") -> "Axiom":
        return combinators.Cascade.chain(self, other)

    def __mod__(self, other: "Axiom") -> "Axiom":
        return combinators.Vote.chain(self, other)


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


def require_axiom(value: object) -> Axiom:
    if isinstance(value, Axiom):
        return value
    if isinstance(value, type) and issubclass(value, Axiom):
        raise UsageError(f"{value.__name__} is a class; write {value.__name__}()")
    if isinstance(value, Precondition):
        raise UsageError(f"{value.name} is a precondition, not an axiom; write PROX1.when({value!r})")
    raise UsageError(f"expected an axiom, not {value!r:.40}")


def preference_matrices(hits: Hits, axioms: Iterable[Axiom]) -> list[Matrix]:
    """The preferences of each axiom. What several of them need is gathered once."""
    features = Features(hits)
    return [require_axiom(axiom).matrix(features) for axiom in axioms]


# Last, because combinators are axioms themselves.
from . import combinators  # noqa: E402
