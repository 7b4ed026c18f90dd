"""How much of another system's ranking the axioms explain."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from axiomsearch.axioms import DEFAULT_AXIOMS, DEFAULT_DEPTH, MAX_DEPTH, Axiom, feature_matrix
from axiomsearch.axioms.features.features import has_scores, require_hits
from axiomsearch.engine import Hits
from axiomsearch.engine.errors import InputError
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.parameters import check_count

from ..files.given import by_id
from ..outside import without_own_documents
from ..significance import Difference, k_folds, paired
from .fitting import minimum, rounded, weighted_sum
from .learning import candidates

_PAIRS_TO_FIT = 200_000
_STIFFNESS = 1e-5


@dataclass(frozen=True)
class Imitation:
    """Each figure is the share of a topic's pairs that are ordered as in the run, averaged over topics.

    A tie counts half, so chance is 0.5.
    """

    axioms: Axiom  # fitted on all topics
    held_out: float  # each topic ordered by the weights of the other folds
    bm25: float
    built_in: float
    difference: Difference  # held out, minus BM25
    topics: int

    def record(self) -> dict[str, Any]:
        """Plain data."""
        return vars(self) | {"axioms": str(self.axioms), "difference": self.difference._asdict()}


def imitate(
    rankings: Mapping[str, Hits],
    extra: Iterable[Axiom | str] | Axiom | str = (),
    *,
    depth: int = DEFAULT_DEPTH,
    folds: int = 5,
    seed: int = 0,
    drop_self: bool | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Imitation:
    """Fit the weights of the graded axioms, and of `extra` ones, to the order of these rankings."""
    axioms = candidates(extra)
    depth = check_count("depth", depth, 2, MAX_DEPTH)
    given = {id: require_hits(hits) for id, hits in by_id(rankings, "the hits of each topic").items()}
    rankings = without_own_documents(given, None, drop_self)
    lists = [hits[:depth] for hits in rankings.values() if len(set(_merits(hits[:depth]))) > 1]
    if len(lists) < check_count("folds", folds, 2):
        raise InputError(f"{folds} folds need {folds} topics in which the run orders hits, not {len(lists)}")
    splits = k_folds(len(lists), folds, seed)
    random = np.random.default_rng(seed)
    merits = list(map(_merits, lists))
    tables = list[F64]()
    built_in = np.empty(len(lists))
    given_weights, rules = zip(*DEFAULT_AXIOMS.addends() or (), strict=True)
    for row, hits in enumerate(lists):
        table, theirs = np.hsplit(_blind_grades(hits, [*axioms, *rules]), [len(axioms)])
        tables.append(table)
        built_in[row] = _agreement((theirs * given_weights).sum(axis=1), merits[row])
        progress(len(tables), len(lists))
    share = max(_PAIRS_TO_FIT // len(lists), 1)
    leads = [_leads(table, merit, share, random) for table, merit in zip(tables, merits, strict=True)]

    def agreement(weights: F64, rows: Iterable[int] = range(len(lists))) -> F64:
        return np.array([_agreement((tables[row] * weights).sum(axis=1), merits[row]) for row in rows])

    held_out = np.empty(len(lists))
    for fitted, held in splits:
        held_out[held] = agreement(_fit(np.vstack([leads[row] for row in fitted])), held)
    bm25 = agreement(np.eye(len(axioms))[0])
    means = float(held_out.mean()), float(bm25.mean()), float(built_in.mean())
    weights = _fit(np.vstack(leads))
    return Imitation(weighted_sum(weights, axioms), *means, paired(bm25, [held_out])[0], len(lists))


def _merits(hits: Hits) -> F64:
    return hits.scores.astype(np.float64) if has_scores(hits) else -np.arange(len(hits), dtype=np.float64)


def _blind_grades(hits: Hits, axioms: Iterable[Axiom]) -> F64:
    """No axiom may see the run's scores or order. Among equal scores, `ANCHOR` is BM25."""
    order = hits.docs.argsort()
    return feature_matrix(hits.take(order, np.zeros(len(hits))), axioms)[order.argsort()]


def _leads(grades: F64, merits: F64, most: int, random: np.random.Generator) -> F64:
    """For some pairs, the grades of the hit that the run prefers minus those of the other."""
    pairs = np.argwhere(merits[:, None] > merits)
    better, worse = random.choice(pairs, min(most, len(pairs)), replace=False).T
    leads: F64 = grades[better] - grades[worse]
    return leads


def _fit(leads: F64) -> F64:
    """Logistic regression on pairs. The largest weight becomes ±1."""
    from scipy.special import expit

    spreads = np.sqrt((leads**2).mean(axis=0)) + 1e-3
    scaled = leads / spreads

    def cost(weights: F64) -> tuple[float, F64]:
        margins = scaled @ weights
        value = np.logaddexp(0, -margins).mean() + _STIFFNESS * weights @ weights
        return value, 2 * _STIFFNESS * weights - expit(-margins) @ scaled / len(scaled)

    weights = minimum(cost, np.zeros(len(spreads))) / spreads
    return rounded(weights / np.abs(weights).max()) if weights.any() else np.eye(len(weights))[0]


def _agreement(scores: F64, merits: F64) -> float:
    return float(np.sign(scores[:, None] - scores)[merits[:, None] > merits].mean() + 1) / 2
