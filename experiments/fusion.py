"""Several rankings as one: by reciprocal rank, or by scores normalised query by query."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from axiomsearch.engine import Hits
from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.parameters import check_count, check_range

from .files.given import Ordered, aligned, as_run
from .files.runs import Run, ranked
from .passages import DocumentHits

RRF_K = 60

Key = TypeVar("Key")
Scores = NDArray[np.floating[Any]]

# What each method divides by, once the lowest score is moved to zero. An absent document gets zero too.
_SCALES: dict[str, Callable[[F64], float]] = {
    "minmax": lambda shifted: float(shifted.max()),
    "sum": lambda shifted: float(shifted.sum()),
    "zscore": lambda shifted: float(shifted.std()),
}
METHODS = ("rrf", *_SCALES)


def fuse(
    runs: Sequence[Mapping[str, Mapping[str, float] | Hits]],
    method: str = "rrf",
    weights: Sequence[float] | None = None,
    k: int | None = None,
    rrf_k: float | None = None,
) -> Run:
    """The best `k` documents of every topic that any run has. Ties keep the order of the earlier run."""
    factors = _checked(len(runs), method, weights, k, rrf_k)
    fused = Run()
    for number, run in enumerate(runs, 1):
        if method != "rrf" and isinstance(run, Run) and not run.has_scores:
            raise UsageError(f"run {number} has ranks but no scores, so only rrf can fuse it")
    given = []
    topics = dict[str, None]()
    for run in runs:
        given.append(aligned(as_run(run), topics))
        topics |= dict.fromkeys(given[-1])
    for topic in topics:
        totals = _totals([ranked(run.get(topic, {})) for run in given], method, factors, rrf_k)
        fused[topic] = Ordered((id, totals[id]) for id in ranked(Ordered(totals))[0][:k])
    return fused


def fuse_hits(
    lists: Sequence[Hits],
    method: str = "rrf",
    weights: Sequence[float] | None = None,
    k: int | None = None,
    rrf_k: float | None = None,
) -> Hits:
    """The same for searches of one index. The result has the query of the first."""
    factors = _checked(len(lists), method, weights, k, rrf_k)
    if any(hits.statistics is not lists[0].statistics for hits in lists):
        raise UsageError("these hits come from different indexes or commits; `fuse` joins those by id")
    if any(isinstance(hits, DocumentHits) for hits in lists):
        raise UsageError("these hits stand for documents by their best passages; `fuse` joins those by id")
    totals = _totals([(hits.docs.tolist(), hits.scores) for hits in lists], method, factors, rrf_k)
    docs = np.array(list(totals), np.int64)
    scores = np.array(list(totals.values()), np.float64)
    best = np.lexsort((docs, -scores))[:k]
    return Hits(lists[0].statistics, lists[0].query, docs[best], scores[best])


def _checked(
    count: int, method: str, weights: Sequence[float] | None, k: int | None, rrf_k: float | None
) -> list[float]:
    """The weight of each ranking."""
    if not count:
        raise UsageError("there is nothing to fuse")
    if method not in METHODS:
        raise UsageError(f"unknown fusion method {method!r:.40}; choose from {', '.join(METHODS)}")
    factors = [1.0] * count if weights is None else list(weights)
    if len(factors) != count:
        raise UsageError(f"give one weight for each of the {count} runs, not {len(factors)}")
    for factor in factors:
        check_range("a weight", factor)
    if rrf_k is not None:
        check_range("rrf_k", rrf_k)
        if method != "rrf":
            raise UsageError(f"rrf_k is for the method rrf, not {method}")
    if k is not None:
        check_count("k", k, 0)
    return factors


def _totals(
    rankings: Sequence[tuple[list[Key], Scores]], method: str, weights: list[float], rrf_k: float | None
) -> dict[Key, float]:
    rrf_k = RRF_K if rrf_k is None else rrf_k
    totals: dict[Key, float] = {}
    for (keys, scores), weight in zip(rankings, weights, strict=True):
        if keys:
            votes = 1 / (rrf_k + np.arange(1, len(keys) + 1)) if method == "rrf" else _scaled(scores, method)
            for key, vote in zip(keys, (weight * votes).tolist(), strict=True):
                totals[key] = totals.get(key, 0) + vote
    return totals


def _scaled(scores: Scores, method: str) -> F64:
    if not np.isfinite(scores).all():
        raise UsageError(f"{method} needs a finite score for every hit; rrf needs none")
    shifted: F64 = scores.astype(np.float64) - float(scores.min())
    if not shifted.any():  # all are the run's best
        shifted += 1
    return shifted / (_SCALES[method](shifted) or 1)
