"""Document length axioms (Fang, Tao and Zhai 2004; Lv and Zhai 2011)."""

from dataclasses import dataclass

import numpy as np

from ..features.features import Features
from ..pairs import Matrix, Values, close, equal, inclusive, larger, narrow, net
from ..rules import Rule


@dataclass(frozen=True, repr=False)
class LNC1(Rule):
    """Of two documents that hold each query term about equally often, prefer the shorter."""

    margin_fraction: float = 0.1

    def decide(self, features: Features) -> Matrix:
        columns = narrow(features.counts.T)
        floors = np.ceil(features.counts.T * (1 - inclusive(self.margin_fraction))).astype(columns.dtype)
        keeps_up = np.ones((features.size, features.size), np.bool_)
        for counts, floor in zip(columns, floors, strict=True):
            keeps_up &= counts >= floor[:, None]
        return -larger(narrow(features.lengths)) * (keeps_up & keeps_up.T)

    def reasons(self, features: Features) -> dict[str, Values]:
        return {**features.counts_by_term(), "length": features.lengths}


class TF_LNC(Rule):
    """Prefer the document that is longer only by further occurrences of a query term."""

    def decide(self, features: Features) -> Matrix:
        same_rest = np.zeros((features.size, features.size), np.bool_)
        for rest in narrow(features.lengths - features.counts.T):
            same_rest |= equal(rest)
        return larger(narrow(features.lengths)) * same_rest

    def reasons(self, features: Features) -> dict[str, Values]:
        return {**features.counts_by_term(), "length": features.lengths}


@dataclass(frozen=True, repr=False)
class LB1(Rule):
    """Of two documents with about the same score, prefer the one with the other's query terms and more."""

    margin_fraction: float = 0.1

    def decide(self, features: Features) -> Matrix:
        return net(features.covers) * close(features.scores, self.margin_fraction)

    def reasons(self, features: Features) -> dict[str, Values]:
        return {**features.counts_by_term(), "score": features.scores}
