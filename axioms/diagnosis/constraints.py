"""The constraints of Fang, Tao and Zhai (2011) and Lv and Zhai (2011), as tests of a scorer.

Each takes one term's `Probe`, and counts and lengths to try. It returns the documents that it builds
from them, and two quantities of which the first must be the greater.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.jit.arrays import F64, Bool

from .probe import Probe

_ROUNDING = 1e-12
# Above this count a steep saturation can look flat in floating point, so a tie proves nothing.
_TIES_COUNT_UP_TO = 3


class Documents(NamedTuple):
    """One document of each case."""

    counts: tuple[F64 | int, ...]  # of the query's terms, a and b
    length: F64
    score: F64


class Cases(NamedTuple):
    documents: tuple[Documents, ...]
    greater: F64
    lesser: F64
    df: tuple[int, ...]  # of the query's terms
    before: tuple[F64, F64] | None = None  # the two scores that the constraint requires to be equal
    possible: Bool | bool = True


class Grid(NamedTuple):
    tf: F64
    length: F64
    shortest: float  # the range of lengths in which a second document is looked for
    longest: float


class Constraint(NamedTuple):
    name: str
    statement: str
    build: Callable[[Probe, Grid], Cases]
    is_strict: bool = True

    def violated(self, cases: Cases, grid: Grid) -> Bool:
        is_tie = is_close(cases.greater, cases.lesser)
        fails: Bool = np.where(
            is_tie, self.is_strict & (grid.tf <= _TIES_COUNT_UP_TO), cases.greater < cases.lesser
        )
        for document in cases.documents:
            fails &= sum(document.counts) <= document.length
        return fails & cases.possible


def is_close(a: F64, b: F64) -> Bool:
    close: Bool = np.abs(a - b) <= _ROUNDING * (np.abs(a) + np.abs(b))
    return close


def _documents(probes: tuple[Probe, ...], counts: tuple[F64 | int, ...], length: F64) -> Documents:
    scores = [probe(count, length) for probe, count in zip(probes, counts, strict=True)]
    return Documents(counts, length, np.sum(scores, axis=0))


def _pair(probes: tuple[Probe, ...], *documents: tuple[tuple[F64 | int, ...], F64]) -> Cases:
    """The first document must beat the second."""
    first, second = (_documents(probes, *document) for document in documents)
    return Cases((first, second), first.score, second.score, tuple(probe.df for probe in probes))


def _tfc1(probe: Probe, grid: Grid) -> Cases:
    return _pair((probe,), ((grid.tf,), grid.length), ((grid.tf - 1,), grid.length))


def _tfc2(probe: Probe, grid: Grid) -> Cases:
    low, middle, high = (_documents((probe,), (grid.tf + step,), grid.length) for step in (-1, 0, 1))
    return Cases((low, middle, high), 2 * middle.score, low.score + high.score, (probe.df,))


def _tfc3(probe: Probe, grid: Grid) -> Cases:
    other = np.ceil(grid.tf / 2)
    return _pair((probe, probe), ((grid.tf, other), grid.length), ((grid.tf + other, 0), grid.length))


def _tdc(probe: Probe, grid: Grid) -> Cases:
    df = min(2 * probe.df, probe.statistics.totals.documents)
    probes = probe, Probe(probe.scorer, probe.statistics, df, probe.burstiness)
    return _pair(probes, ((grid.tf, 0), grid.length), ((0, grid.tf), grid.length))


def _lnc1(probe: Probe, grid: Grid) -> Cases:
    return _pair((probe,), ((grid.tf,), grid.length), ((grid.tf,), grid.length + 1))


def _lnc2(probe: Probe, grid: Grid) -> Cases:
    return _pair((probe,), ((2 * grid.tf,), 2 * grid.length), ((grid.tf,), grid.length))


def _tf_lnc(probe: Probe, grid: Grid) -> Cases:
    return _pair((probe,), ((grid.tf + 1,), grid.length + 1), ((grid.tf,), grid.length))


def _level_with(score: Callable[[F64 | int, F64], F64], grid: Grid) -> tuple[F64, tuple[F64, F64], Bool]:
    """The length at which one occurrence scores the same as the grid's document.

    Equal scores at different lengths must be solved for. Lengths are whole, so the rival may end up a
    little behind, which only makes it worse if it then wins.
    """
    target = score(grid.tf, grid.length)

    def is_behind(length: F64) -> Bool:
        own = score(1, length)
        return (own <= target) | is_close(own, target)

    short, long = (np.full(len(target), length) for length in (max(grid.shortest, 2), max(grid.longest, 2)))
    falls = score(1, short) >= score(1, long)
    ahead, behind = np.where(falls, short, long), np.where(falls, long, short)
    behind = np.where(is_behind(ahead), ahead, behind)
    while (np.abs(ahead - behind) > 1).any():
        middle = np.floor((ahead + behind) / 2)
        moves = is_behind(middle)
        ahead, behind = np.where(moves, ahead, middle), np.where(moves, middle, behind)
    return behind, (target, score(1, behind)), is_behind(behind)


def _lb1(probe: Probe, grid: Grid) -> Cases:
    rival, before, possible = _level_with(probe, grid)
    cases = _pair((probe, probe), ((grid.tf, 1), grid.length), ((1, 0), rival))
    return cases._replace(before=before, possible=possible)


def _lb2(probe: Probe, grid: Grid) -> Cases:
    rival, before, possible = _level_with(lambda tf, length: probe(tf, length) + probe(0, length), grid)
    cases = _pair((probe, probe), ((grid.tf, 1), grid.length), ((2, 0), rival))
    return cases._replace(before=before, possible=possible)


CONSTRAINTS = (
    Constraint("TFC1", "At equal length, more occurrences score higher.", _tfc1),
    Constraint("TFC2", "Each further occurrence adds less than the one before.", _tfc2),
    Constraint("TFC3", "Occurrences spread over two equally rare terms beat as many of one.", _tfc3),
    Constraint("TDC", "A rarer term beats a commoner one that occurs as often.", _tdc),
    Constraint(
        "LNC1", "One more word from outside the query does not raise the score.", _lnc1, is_strict=False
    ),
    Constraint("LNC2", "A document written out twice scores no lower.", _lnc2, is_strict=False),
    Constraint("TF_LNC", "Appending a query term raises the score.", _tf_lnc),
    Constraint("LB1", "Of two documents level on one term, the one that holds a second term wins.", _lb1),
    Constraint(
        "LB2", "Of two level documents, one that gains a new term beats one that gains a repeat.", _lb2
    ),
)
