"""Whether a difference between two runs is real, from their values on the same topics."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import F64, I64
from axiomsearch.engine.parameters import check_count

TESTS = ("t", "randomization")
ALPHA = 0.05  # intervals are at 95%
BETTER = "▲"
WORSE = "▼"

_TIE = 1e-9  # smaller differences are rounding
_RESAMPLES = 10_000
_SIGNS_AT_ONCE = 1 << 21


class Difference(NamedTuple):
    """A run minus the baseline."""

    mean: float
    low: float  # the confidence interval, not corrected; NaN for a single topic
    high: float
    p: float  # two-sided
    p_holm: float  # corrected for all the runs that were set against the baseline
    wins: int
    ties: int
    losses: int

    @property
    def is_significant(self) -> bool:
        return self.p_holm < ALPHA

    @property
    def mark(self) -> str:
        """How tables show a significant difference."""
        return (BETTER if self.mean > 0 else WORSE) if self.is_significant else ""


def interval(values: F64) -> tuple[float, float]:
    """Student's confidence interval of the mean."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return math.nan, math.nan
    half = stdtrit(len(values) - 1, 1 - ALPHA / 2) * _standard_error(values)
    return float(values.mean() - half), float(values.mean() + half)


def _standard_error(values: F64) -> float:
    return float(values.std(ddof=1)) / math.sqrt(len(values))


def _t_test(differences: F64) -> float:
    from scipy.special import stdtr

    if not differences.any():
        return 1.0
    if np.ptp(differences) < _TIE:  # t is undefined; this is the chance that all signs agree
        return math.ldexp(1, 1 - len(differences))
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / _standard_error(differences)))


def _randomization_test(differences: F64, seed: int) -> float:
    """How often random signs give a sum as far from zero."""
    changed = differences[differences != 0]
    random = np.random.default_rng(seed)
    step = max(1, _SIGNS_AT_ONCE // max(len(changed), 1))
    extreme = 0
    for start in range(0, _RESAMPLES, step):
        kept = random.integers(0, 2, (min(step, _RESAMPLES - start), len(changed)), np.bool_)
        extreme += int((np.abs(2 * (kept @ changed) - changed.sum()) >= abs(changed.sum()) - _TIE).sum())
    return (extreme + 1) / (_RESAMPLES + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which bounds the chance of any false finding among them."""
    order = np.argsort(p_values)
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in corrected]


def check_test(test: str, seed: int) -> None:
    if test not in TESTS:
        raise UsageError(f"unknown test {test!r:.40}; choose from {', '.join(TESTS)}")
    check_count("seed", seed, 0)


def paired(baseline: F64, others: Sequence[F64], test: str = "t", seed: int = 0) -> list[Difference]:
    """Each of `others` against the baseline. Only the randomization test uses the seed."""
    check_test(test, seed)
    changes = [np.where(np.abs(other - baseline) < _TIE, 0, other - baseline) for other in others]
    p_values = [_t_test(d) if test == "t" else _randomization_test(d, seed) for d in changes]
    return [
        Difference(float(d.mean()), *interval(d), p, corrected, *_outcomes(d))
        for d, p, corrected in zip(changes, p_values, holm(p_values), strict=True)
    ]


def _outcomes(differences: F64) -> tuple[int, int, int]:
    return int((differences > 0).sum()), int((differences == 0).sum()), int((differences < 0).sum())


def k_folds(count: int, folds: int = 5, seed: int = 0) -> list[tuple[I64, I64]]:
    """For each fold, the rows to fit on and the rows held out. Each row is held out once."""
    if check_count("folds", folds, 2) > count:
        raise UsageError(f"{folds} folds need at least {folds} judged topics, not {count}")
    homes = np.random.default_rng(check_count("seed", seed, 0)).permutation(count) % folds
    return [(np.flatnonzero(homes != fold), np.flatnonzero(homes == fold)) for fold in range(folds)]
