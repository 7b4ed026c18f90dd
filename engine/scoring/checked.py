"""Calls a scorer's methods, and refuses answers that would lead the kernels astray."""

from typing import Any

import numpy as np

from ..errors import UsageError
from ..jit.arrays import F64
from ..statistics import Frequencies, Matches, Statistics
from .scorer import Scorer

# A million products of two such numbers still add up in single precision.
LARGEST = 1e16


def weight(scorer: Scorer, terms: Frequencies, statistics: Statistics) -> F64:
    return _checked(scorer.weight(terms, statistics), len(terms.df), scorer, "weight")


def saturation(scorer: Scorer, matches: Matches, statistics: Statistics) -> F64:
    return _checked(scorer.saturation(matches, statistics), len(matches.tf), scorer, "saturation")


def term_scores(scorer: Scorer, term: Frequencies, matches: Matches, statistics: Statistics) -> F64:
    scores = _spread(scorer.term_scores(term, matches, statistics), len(matches.tf))
    return _checked(scores, len(matches.tf), scorer, "term_scores")


def absent_scores(scorer: Scorer, term: Frequencies, lengths: F64, statistics: Statistics) -> F64:
    scores = scorer.absent_scores(term, lengths, statistics)
    return _checked(
        _spread(0 if scores is None else scores, len(lengths)), len(lengths), scorer, "absent_scores"
    )


def _spread(values: Any, count: int) -> Any:
    """A formula of the term alone gives one number for all documents."""
    return np.broadcast_to(values, count) if np.shape(values) in ((), (1,)) else values


def _checked(given: Any, count: int, scorer: Scorer, method: str) -> F64:
    values: F64 = np.asarray(given)
    if values.shape != (count,) or values.dtype.kind not in "fiub":
        raise UsageError(
            f"{method} of the scorer {scorer} must give {count} numbers, "
            f"not {values.dtype} of the shape {values.shape}"
        )
    check_size(values, scorer)
    return values


def check_size(values: F64, scorer: Scorer) -> None:
    size = sum(map(abs, values.tolist())) if len(values) < 64 else float(np.abs(values).max())
    if not size <= LARGEST:
        raise UsageError(f"the scorer {scorer} gives a score that is not a finite number up to {LARGEST:g}")
