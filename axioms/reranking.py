"""Hits in a new order."""

import math
from itertools import accumulate

import numpy as np

from axiomsearch.engine.arrays import F64
from axiomsearch.engine.hits import Hits

from .aspects import M_AND
from .base import Axiom, require_axiom
from .expressions import parse_axioms
from .features import MAX_DEPTH, has_scores, require_hits
from .kwiksort import kwiksort
from .parameters import whole_number
from .preconditions import SCORE
from .proximity import PROX2, PROX3

DEFAULT_DEPTH = 100

_TIE_BREAKERS = PROX3() | M_AND() | PROX2()
# A bare sign must not outvote a clear gap in score, so the default only settles near ties.
DEFAULT_AXIOMS = _TIE_BREAKERS.when(SCORE(0.05))


def rerank(
    hits: Hits,
    axioms: Axiom | str | None = None,
    depth: int = DEFAULT_DEPTH,
    *,
    pivot: str = "middle",
    seed: int = 0,
) -> Hits:
    """The first `depth` hits in the order that the axioms prefer, followed by the rest as they were.

    Scores stay with the ranks: the new first hit gets the highest one, and so on.
    """
    top = require_hits(hits)[: whole_number("depth", depth, 1, MAX_DEPTH)]
    if axioms is None:
        axioms = DEFAULT_AXIOMS if has_scores(top) else _TIE_BREAKERS
    axiom = parse_axioms(axioms) if isinstance(axioms, str) else require_axiom(axioms)
    ranks = np.arange(len(hits))
    ranks[: len(top)] = kwiksort(axiom.preferences(top), pivot, seed)
    return hits.take(ranks, _falling_scores(hits))


def _falling_scores(hits: Hits) -> F64:
    """Strictly decreasing, so that whoever sorts by score gets our order."""
    if not has_scores(hits):
        return np.arange(len(hits), 0, -1, dtype=np.float64)
    scores = sorted(hits.scores.tolist(), reverse=True)
    return np.array(list(accumulate(scores, _below)), np.float64)


def _below(previous: float, score: float) -> float:
    return score if score < previous else math.nextafter(previous, -math.inf)
