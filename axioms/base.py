"""What an axiom is, and the axioms that its operators make of other axioms.

Each needs the other, so they share a file. A combination prints as an expression with Python's precedence.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.results.hits import Hits

from .features.features import Features
from .pairs import Matrix, Values, signs
from .parameters import Described
from .preconditions import Precondition, require_precondition

MAX_WEIGHT = 1e9
_ROUNDING = 1e-12

# How tightly each form binds.
_CASCADE, _CONJUNCTION, _SUM, _PRODUCT, _PREFIX, _ATOM = range(6)

# The weights and the graded axioms of a weighted sum.
Addends = list[tuple[float, "Axiom"]]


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

    def addends(self) -> Addends | None:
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
        return When(self, precondition)

    def __add__(self, other: "Axiom") -> "Axiom":
        return Sum.chain(self, other)

    def __radd__(self, other: int) -> "Axiom":
        """For `sum(axioms)`, which starts from 0."""
        return self if other == 0 else require_axiom(other) + self

    def __sub__(self, other: "Axiom") -> "Axiom":
        return self + -require_axiom(other)

    def __neg__(self) -> "Axiom":
        return Negation(self)

    def __pos__(self) -> "Axiom":
        return Sign(self)

    def __mul__(self, other: "Axiom | float") -> "Axiom":
        if isinstance(other, int | float | Real):
            return Weighted(self, other)
        return Product.chain(self, other)

    def __rmul__(self, weight: float) -> "Axiom":
        return Weighted(self, weight)

    def __and__(self, other: "Axiom") -> "Axiom":
        return Conjunction.chain(self, other)

    def __or__(self, other: "Axiom") -> "Axiom":
        return Cascade.chain(self, other)

    def __mod__(self, other: "Axiom") -> "Axiom":
        return Vote.chain(self, other)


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


def _operand(axiom: Axiom, binding: int) -> str:
    """The axiom's text, in brackets if it binds less tightly than this."""
    return f"({axiom!r})" if getattr(axiom, "binding", _ATOM) < binding else repr(axiom)


def _scaled(axiom: Axiom, factor: float) -> Addends | None:
    addends = axiom.addends()
    return addends and [(factor * weight, rule) for weight, rule in addends]


@dataclass(frozen=True, repr=False)
class _Wrapper(Axiom):
    axiom: Axiom

    def __post_init__(self) -> None:
        require_axiom(self.axiom)

    @property
    def reads_list(self) -> bool:
        return self.axiom.reads_list

    def evidence(self, features: Features) -> dict[str, Values]:
        return self.axiom.evidence(features)


class Negation(_Wrapper):
    """The opposite preference."""

    binding = _PREFIX

    def matrix(self, features: Features) -> Matrix:
        return -self.axiom.matrix(features)

    def addends(self) -> Addends | None:
        return _scaled(self.axiom, -1)

    def __repr__(self) -> str:
        return f"-{_operand(self.axiom, _PREFIX)}"


class Sign(_Wrapper):
    """The direction of a preference without its strength."""

    def matrix(self, features: Features) -> Matrix:
        return signs(self.axiom.matrix(features))

    def __repr__(self) -> str:
        return f"Sign({self.axiom!r})"


@dataclass(frozen=True, repr=False)
class Weighted(_Wrapper):
    """A preference times a number."""

    weight: float
    binding = _PRODUCT

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_number("weight", -MAX_WEIGHT, MAX_WEIGHT)

    def matrix(self, features: Features) -> Matrix:
        return self.weight * self.axiom.matrix(features)

    def addends(self) -> Addends | None:
        return _scaled(self.axiom, self.weight)

    def __repr__(self) -> str:
        return f"{repr(self.weight).removesuffix('.0')} * {_operand(self.axiom, _PREFIX)}"


@dataclass(frozen=True, repr=False)
class When(_Wrapper):
    """A preference that counts only where a precondition holds."""

    precondition: Precondition

    def __post_init__(self) -> None:
        super().__post_init__()
        require_precondition(self.precondition)

    def matrix(self, features: Features) -> Matrix:
        return self.axiom.matrix(features) * self.precondition.holds(features)

    def evidence(self, features: Features) -> dict[str, Values]:
        return self.axiom.evidence(features) | self.precondition.evidence(features)

    def __repr__(self) -> str:
        return f"{_operand(self.axiom, _ATOM)}.when({self.precondition!r})"


@dataclass(frozen=True, repr=False, init=False)
class _Group(Axiom):
    members: tuple[Axiom, ...]
    symbol: ClassVar[str]
    binding: ClassVar[int]

    def __init__(self, *members: Axiom) -> None:
        if not members:
            raise UsageError(f"{self.name} needs at least one axiom")
        object.__setattr__(self, "members", tuple(map(require_axiom, members)))

    @classmethod
    def chain(cls, left: Axiom, right: Axiom) -> Axiom:
        """`A op B op C` is one group of three."""
        return cls(*left.members, right) if isinstance(left, cls) else cls(left, right)

    @property
    def reads_list(self) -> bool:
        return any(member.reads_list for member in self.members)

    def _matrices(self, features: Features) -> Iterator[Matrix]:
        return (member.matrix(features) for member in self.members)

    def evidence(self, features: Features) -> dict[str, Values]:
        return {name: row for member in self.members for name, row in member.evidence(features).items()}

    def _link(self, member: Axiom) -> str:
        return f" {self.symbol} {_operand(member, self.binding + 1)}"

    def __repr__(self) -> str:
        return _operand(self.members[0], self.binding) + "".join(map(self._link, self.members[1:]))


class Sum(_Group):
    """The sum of the members' preferences."""

    symbol = "+"
    binding = _SUM

    def matrix(self, features: Features) -> Matrix:
        total, magnitude = np.zeros((2, features.size, features.size))
        for matrix in self._matrices(features):
            total += matrix
            magnitude += np.abs(matrix)
        # 0.1 + 0.2 - 0.3 must be a tie, or a cascade would never ask its next member.
        return np.where(np.abs(total) > _ROUNDING * magnitude, total, 0.0)

    def addends(self) -> Addends | None:
        each = [member.addends() for member in self.members]
        return [addend for addends in each for addend in addends or ()] if all(each) else None

    def _link(self, member: Axiom) -> str:
        if isinstance(member, Negation):
            return f" - {_operand(member.axiom, _PRODUCT)}"
        return super()._link(member)


class Product(_Group):
    """The product of the members' preferences."""

    symbol = "*"
    binding = _PRODUCT

    def matrix(self, features: Features) -> Matrix:
        product = np.ones((features.size, features.size))
        for matrix in self._matrices(features):
            product *= matrix
        return product


class Conjunction(_Group):
    """The direction on which all members agree."""

    symbol = "&"
    binding = _CONJUNCTION

    def matrix(self, features: Features) -> Matrix:
        matrices = map(signs, self._matrices(features))
        agreed = next(matrices)
        for matrix in matrices:
            agreed *= agreed == matrix
        return agreed


class Cascade(_Group):
    """The preference of the first member that has one."""

    symbol = "|"
    binding = _CASCADE

    def matrix(self, features: Features) -> Matrix:
        decided = self.members[0].matrix(features)
        for member in self.members[1:]:
            decided_pairs = np.count_nonzero(decided) - np.count_nonzero(decided.diagonal())
            if decided_pairs == decided.size - len(decided):
                break
            decided = decided + member.matrix(features) * (decided == 0)
        return decided


@dataclass(frozen=True, repr=False, init=False)
class Vote(_Group):
    """The direction with more votes, if at least `threshold` of all members vote for it."""

    threshold: float = 0.5
    binding = _ATOM

    def __init__(self, *members: Axiom, threshold: float = 0.5) -> None:
        super().__init__(*members)
        object.__setattr__(self, "threshold", threshold)
        self._check_number("threshold", 0, 1)

    @classmethod
    def chain(cls, left: Axiom, right: Axiom) -> Axiom:
        if isinstance(left, Vote):
            return Vote(*left.members, right, threshold=left.threshold)
        return Vote(left, right)

    def matrix(self, features: Features) -> Matrix:
        ayes, noes = np.zeros((2, features.size, features.size), np.int32)
        for matrix in self._matrices(features):
            ayes += matrix > 0
            noes += matrix < 0
        quorum = self.threshold * len(self.members) * (1 - _ROUNDING)
        result: Matrix = signs(ayes - noes) * (np.maximum(ayes, noes) >= quorum)
        return result

    def __repr__(self) -> str:
        threshold = "" if self.threshold == Vote.threshold else f", threshold={self.threshold!r}"
        return f"Vote({', '.join(map(repr, self.members))}{threshold})"
