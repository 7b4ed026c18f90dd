"""What a scorer is."""

import dataclasses
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from ..arrays import F64
from ..errors import UsageError
from ..statistics import Frequencies, Matches, Statistics

# Scores are added in single precision, which parameters beyond this could overflow.
MAX_PARAMETER = 1e9


class Scorer:
    """A document's score is the sum, over the query's terms that it holds, of weight × saturation.

    Override those two, and every search algorithm can prune for the scorer. A formula that does not
    split this way overrides `term_scores` instead, and is run exhaustively. A scorer must not
    change once it has been used: make it a frozen dataclass.
    """

    name: ClassVar[str] = ""

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        """For each term: its importance, such as an IDF. No df is zero."""
        return np.ones(len(terms.df))

    def saturation(self, matches: Matches, statistics: Statistics) -> F64:
        """For each match: how much it counts, whatever the term."""
        return np.ones(len(matches.tf))

    def term_scores(self, term: Frequencies, matches: Matches, statistics: Statistics) -> F64:
        """What one term adds to each document that holds it. `matches` are all of them."""
        return self.weight(term, statistics) * self.saturation(matches, statistics)

    def absent_scores(self, term: Frequencies, lengths: F64, statistics: Statistics) -> F64 | None:
        """What one term adds to hits of these lengths that lack it, if that is not nothing."""
        return None

    @property
    def is_separable(self) -> bool:
        kind = type(self)
        return kind.term_scores is Scorer.term_scores and kind.absent_scores is Scorer.absent_scores

    def check_fields(self, fields: tuple[str, ...]) -> None:
        """Raise `UsageError` if the scorer cannot be used with an index of these fields."""

    def parameters(self) -> dict[str, Any]:
        """The parameters that differ from their defaults, under their names in a spec."""
        fields = _declared(self)
        return {f.name: getattr(self, f.name) for f in fields if getattr(self, f.name) != f.default}

    @classmethod
    def from_parameters(cls, parameters: dict[str, float]) -> "Scorer":
        fields = _declared(cls)
        known = [field.name for field in fields]
        for name in parameters.keys() - set(known):
            raise UsageError(f"{cls.name} has no parameter {name!r}; it takes {', '.join(known) or 'none'}")
        missing = [f.name for f in fields if f.default is dataclasses.MISSING and f.name not in parameters]
        if missing:
            raise UsageError(f"{cls.name} needs a value for {', '.join(missing)}")
        return cls(**parameters)

    def __str__(self) -> str:
        """The spec that rebuilds it."""
        given = ",".join(
            f"{name}={str(value).removesuffix('.0')}" for name, value in self.parameters().items()
        )
        name = vars(type(self)).get("name") or type(self).__name__  # a subclass is another scorer
        return f"{name}:{given}" if given else name


def _declared(scorer: Any) -> tuple[dataclasses.Field[Any], ...]:
    return dataclasses.fields(scorer) if dataclasses.is_dataclass(scorer) else ()


def check_range(name: str, value: Any, low: float = 0, high: float = MAX_PARAMETER) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise UsageError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
