"""Weights that maximise nDCG@10, by gradient ascent on a smooth version of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from axiomsearch.axioms import ANCHOR, EXACT_TITLE, Axiom, GradedRule, feature_matrix
from axiomsearch.axioms.base import Sum
from axiomsearch.engine import Hits
from axiomsearch.engine.jit.arrays import F64, I64, Bool

from ..passages import by_document

MEASURE = "nDCG@10"
CUTOFF = 10
PINNED = ANCHOR(), EXACT_TITLE()  # their weights are set, not fitted

_TEMPERATURE = 0.04  # scores this far apart are about to swap
_USUAL_SPREAD = 0.12  # of the anchor among the best hits
_BEST_HITS = 20
_ITERATIONS = 40
_ALL = slice(None)

Objective = Callable[[F64], tuple[float, F64]]  # from weights to a value and its gradient


@dataclass(frozen=True)
class Sample:
    """The hits of q topics, padded to n each, and their grades by `PINNED` and k more axioms."""

    hits: list[Hits]
    anchors: F64  # q×n
    titles: F64  # q×n
    grades: F64  # q×n×k
    present: Bool  # q×n

    @classmethod
    def of(
        cls,
        rankings: Sequence[Hits],
        axioms: Sequence[GradedRule],
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> "Sample":
        sizes = np.array([len(hits) for hits in rankings])
        table = np.zeros((len(sizes), sizes.max(initial=1), len(PINNED) + len(axioms)))
        for row, hits in enumerate(rankings):
            table[row, : len(hits)] = feature_matrix(hits, [*PINNED, *axioms])
            progress(row + 1, len(sizes))
        present = np.arange(table.shape[1]) < sizes[:, None]
        return cls(list(rankings), table[..., 0], table[..., 1], table[..., 2:], present)

    def part(self, rows: I64, columns: I64 | slice = _ALL) -> "Sample":
        hits = [self.hits[row] for row in rows]
        grades = np.ascontiguousarray(self.grades[rows][..., columns])
        return Sample(hits, self.anchors[rows], self.titles[rows], grades, self.present[rows])

    def scores(self, weights: F64) -> F64:
        scores: F64 = self.anchors + _title_weight(weights) * self.titles + self.grades @ weights
        return scores

    def ranked(self, weights: F64) -> list[Hits]:
        pairs = zip(self.hits, self.scores(weights), strict=True)
        return [hits.take(np.argsort(-scores[: len(hits)], kind="stable")) for hits, scores in pairs]

    def spreads(self) -> F64:
        """How much each axiom varies among a topic's best hits, as a multiple of what the anchor does."""
        grades = self.grades[:, :_BEST_HITS]
        present = self.present[:, :_BEST_HITS, None]
        counts = np.maximum(present.sum(axis=1, keepdims=True), 1)
        deviations = (grades - (grades * present).sum(axis=1, keepdims=True) / counts) * present
        spreads: F64 = np.sqrt((deviations**2 / counts).sum(axis=1)).mean(axis=0)
        return spreads / _USUAL_SPREAD + 1e-3


class Judged(NamedTuple):
    sample: Sample
    gains: F64  # q×n: each hit's grade over the ideal DCG of its topic

    @classmethod
    def of(cls, sample: Sample, judgments: Sequence[Mapping[str, int]]) -> "Judged":
        """Where documents are judged, each is fitted at its best passage, and its others are absent."""
        gains = np.zeros(sample.present.shape)
        present = np.zeros_like(sample.present)
        for row, (hits, judged) in enumerate(zip(sample.hits, judgments, strict=True)):
            best = np.array(sorted(judged.values(), reverse=True)[:CUTOFF]).clip(0)
            ideal = best @ (1 / np.log2(2 + np.arange(len(best))))
            counted = by_document(hits, judged)
            places = np.flatnonzero(np.isin(hits.docs, counted.docs))
            present[row, places] = True
            gains[row, places] = [max(judged.get(id, 0), 0) / (ideal or 1) for id in counted.ids]
        return cls(replace(sample, present=present), gains)

    def part(self, rows: I64, columns: I64 | slice = _ALL) -> "Judged":
        return Judged(self.sample.part(rows, columns), self.gains[rows])


def smooth_ndcg(scores: F64, present: Bool, gains: F64) -> tuple[float, F64]:
    """Mean nDCG with soft ranks and a soft cut-off (after Qin, Liu and Li 2010), and its gradient."""
    from scipy.special import expit

    topics, places = np.nonzero(gains)
    ahead = expit((scores[topics] - scores[topics, places, None]) / _TEMPERATURE) * present[topics]
    ranks = ahead.sum(axis=1) + 0.5  # a hit is half ahead of itself
    shown = expit((CUTOFF + 1 - ranks) / 3)
    logs = np.log(1 + ranks)
    values = gains[topics, places] * shown * np.log(2) / logs / len(scores)
    slopes = -values * ((1 - shown) / 3 + 1 / (logs * (1 + ranks))) / _TEMPERATURE
    pulls = slopes[:, None] * ahead * (1 - ahead)
    gradient = np.zeros(scores.shape)
    pulls[np.arange(len(topics)), places] -= pulls.sum(axis=1)
    judged, firsts = np.unique(topics, return_index=True)
    gradient[judged] = np.add.reduceat(pulls, firsts)
    return float(values.sum()), gradient


def _relative_gain(data: Judged, spreads: F64, signs: F64) -> Objective:
    """Of the parts of the weights, none of them negative, which `signs` adds up.

    Scores are scaled back as the weights grow, or merely making the ranks less soft would pay.
    """
    sample, gains = data
    base = smooth_ndcg(sample.scores(np.zeros(len(spreads))), sample.present, gains)[0] or 1.0
    sizes = spreads @ np.abs(signs) / 2

    def objective(parts: F64) -> tuple[float, F64]:
        scale = 1 + parts @ sizes
        scores = sample.scores(signs @ parts) / scale
        value, slopes = smooth_ndcg(scores, sample.present, gains)
        growth = (slopes * scores).sum() * sizes
        return value / base - 1, (np.tensordot(slopes, sample.grades) @ signs - growth) / scale / base

    return objective


def fit(data: Judged, start: F64, stiffness: float) -> F64:
    """The weights with the best relative gain. `stiffness` holds them near `start`."""
    spreads = data.sample.spreads()
    # A weight is a positive part minus a negative one. Its size has a kink at 0, where a line search stalls.
    signs = np.hstack([np.eye(len(start)), -np.eye(len(start))])
    units = spreads @ np.abs(signs)
    objective = _relative_gain(data, spreads, signs)

    def cost(scaled: F64) -> tuple[float, F64]:
        gain, slopes = objective(scaled / units)
        away = signs @ scaled - start * spreads
        return float(stiffness * away @ away) - gain, 2 * stiffness * away @ signs - slopes / units

    return rounded(signs @ minimum(cost, (start * spreads @ signs).clip(0), 0) / spreads)


def minimum(cost: Objective, start: F64, least: float | None = None) -> F64:
    from scipy.optimize import minimize

    bounds = [(least, None)] * len(start)
    options = {"maxiter": _ITERATIONS}
    found: F64 = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return found


def rounded(weights: F64) -> F64:
    """As a weights file shows them, so that what is measured is what is saved."""
    return weights.round(3)


def _title_weight(weights: F64) -> float:
    """More than all other axioms together can make up for, as their grades are from 0 to 1."""
    return float(np.ceil(np.abs(weights).sum()) + 2)


def weighted_sum(weights: F64, axioms: Sequence[GradedRule]) -> Axiom:
    return Sum(*(w * axiom for w, axiom in zip(weights.tolist(), axioms, strict=True) if w))


def anchored_sum(weights: F64, axioms: Sequence[GradedRule]) -> Axiom:
    """The axiom that ranks as `Sample.ranked` does."""
    return weighted_sum(np.array([1, _title_weight(weights), *weights]), [*PINNED, *axioms])
