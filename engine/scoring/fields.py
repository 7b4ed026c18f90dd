"""Scorers that tell fields apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ..errors import UsageError
from ..jit.arrays import F64
from ..parameters import check_range
from ..statistics import FieldMatches, Frequencies, Matches, Statistics
from .bm25 import BM25, normalised, smoothed_idf


@dataclass(frozen=True)
class BM25F(BM25):
    """Robertson and Zaragoza's BM25F: fields are weighted and combined before saturation."""

    name = "bm25f"
    weights: Mapping[str, float] = field(default_factory=dict)  # 1 for the other fields
    field_b: Mapping[str, float] = field(default_factory=dict)  # `b` for the other fields

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.weights, Mapping) or not isinstance(self.field_b, Mapping):
            raise UsageError("weights and field_b map field names to numbers, such as {'title': 2}")
        for name, weight in self.weights.items():
            check_range(f"the weight of {name}", weight)
        for name, b in self.field_b.items():
            check_range(f"b.{name}", b, high=1)
        object.__setattr__(self, "weights", dict(self.weights))
        object.__setattr__(self, "field_b", dict(self.field_b))

    def check_fields(self, fields: tuple[str, ...]) -> None:
        for name in [*self.weights, *self.field_b]:
            if fields and name not in fields:
                raise UsageError(
                    f"{self.name} names the field {name!r}, but the index has {', '.join(fields)}"
                )

    def field_counts(self, matches: FieldMatches, statistics: Statistics) -> tuple[F64, F64]:
        """Each entry's field weight, and its count normalised by the length of its field."""
        weights = np.array([self.weights.get(name, 1) for name in statistics.fields], np.float64)
        b = np.array([self.field_b.get(name, self.b) for name in statistics.fields], np.float64)
        means = np.array(statistics.totals.field_lengths) / statistics.totals.documents
        means[means == 0] = 1  # such a field is left only in deleted documents
        return weights[matches.field], normalised(
            matches.tf, matches.length, means[matches.field], b[matches.field]
        )

    def field_shares(self, matches: Matches, statistics: Statistics) -> F64:
        weights, counts = self.field_counts(matches.by_field(), statistics)
        return weights * counts

    def counts(self, matches: Matches, statistics: Statistics) -> F64:
        """The sum of the fields' shares."""
        shares = self.field_shares(matches, statistics)
        return np.bincount(matches.by_field().match, shares, len(matches.tf)).astype(np.float64, copy=False)

    def curve(self, count: F64) -> F64:
        # A match only in fields of weight zero would be 0 / 0 at k1 = 0.
        return super().curve(count) if self.k1 else np.sign(count)

    def parameters(self) -> dict[str, Any]:
        plain = {name: value for name, value in super().parameters().items() if name in ("k1", "b")}
        weights = {
            f"weight.{name}" if name in ("k1", "b") or name.startswith(("b.", "weight.")) else name: weight
            for name, weight in self.weights.items()
        }
        return plain | weights | {f"b.{name}": b for name, b in self.field_b.items()}

    @classmethod
    def from_parameters(cls, parameters: dict[str, float]) -> Self:
        rest = dict(parameters)
        k1, b = rest.pop("k1", cls.k1), rest.pop("b", cls.b)
        field_b = {name[2:]: rest.pop(name) for name in list(rest) if name.startswith("b.")}
        return cls(k1, b, {name.removeprefix("weight."): weight for name, weight in rest.items()}, field_b)


@dataclass(frozen=True)
class BM25Fields(BM25F):
    """The usual stand-in for BM25F: a weighted sum of BM25 scores, each field with its own df."""

    name = "bm25-fields"

    def field_shares(self, matches: Matches, statistics: Statistics) -> F64:
        by_field = matches.by_field()
        weights, counts = self.field_counts(by_field, statistics)
        df = np.bincount((matches.population or matches).by_field().field)[by_field.field]
        return weights * smoothed_idf(df, statistics.totals.documents) * self.curve(counts)

    def term_scores(self, term: Frequencies, matches: Matches, statistics: Statistics) -> F64:
        return self.counts(matches, statistics)
