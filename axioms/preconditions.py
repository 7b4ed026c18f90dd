"""Conditions on a pair of hits. Where one fails, the axiom that carries it abstains."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import Bool

from .features.features import Features
from .pairs import Values, close
from .parameters import Described


class Precondition(Described, ABC):
    @abstractmethod
    def holds(self, features: Features) -> Bool:
        """A symmetric n×n mask."""

    def evidence(self, features: Features) -> dict[str, Values]:
        """The values that it looks at, by name."""
        return {}


@dataclass(frozen=True, repr=False)
class LEN(Precondition):
    """The two documents are about equally long."""

    margin_fraction: float = 0.1

    def __post_init__(self) -> None:
        self._check_margin()

    def holds(self, features: Features) -> Bool:
        return features.shared(_similar_lengths, self.margin_fraction)

    def evidence(self, features: Features) -> dict[str, Values]:
        return {"length": features.lengths}


@dataclass(frozen=True, repr=False)
class SCORE(Precondition):
    """The two documents have about the same retrieval score."""

    margin_fraction: float = 0.1

    def __post_init__(self) -> None:
        self._check_margin()

    def holds(self, features: Features) -> Bool:
        return close(features.scores, self.margin_fraction)

    def evidence(self, features: Features) -> dict[str, Values]:
        return {"score": features.scores}


def _similar_lengths(features: Features, margin: float) -> Bool:
    return close(features.lengths, margin)


def require_precondition(value: object) -> None:
    if not isinstance(value, Precondition):
        shown = f"the class {value.__name__}" if isinstance(value, type) else f"{value!r:.40}"
        raise UsageError(f"expected a precondition such as LEN(), not {shown}")
