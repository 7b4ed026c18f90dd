"""Measures of where the query's terms stand in each hit, for the proximity axioms."""

from typing import NamedTuple

import numpy as np

from axiomsearch.engine.analysis import WORD
from axiomsearch.engine.jit import kernel, step
from axiomsearch.engine.jit.arrays import F64, I64, offsets, owners, ranges
from axiomsearch.engine.statistics import Occurrences

from .features import Features


class Merged(NamedTuple):
    """The occurrences of all query terms, by position within each hit."""

    starts: I64  # hit i: starts[i] .. starts[i + 1]
    positions: I64
    terms: I64


class Groupings(NamedTuple):
    """Of each hit's minimal windows. NaN for a hit that lacks a query term."""

    gaps: F64  # the fewest other words in one
    ties: F64  # how many have that few
    spans: F64  # the mean, over occurrences, of the shortest stretch that holds it and all terms


class _Windows(NamedTuple):
    """Scratch for one hit: the first and last occurrence of each minimal window, and term counts."""

    firsts: I64
    lasts: I64
    held: I64


def merged(features: Features) -> Merged:
    return merge(features.occurrences)


def merge(occurrences: Occurrences) -> Merged:
    counts, starts, positions = occurrences
    term_bits = counts.shape[1].bit_length()
    position_bits = int(positions.max(initial=0)).bit_length()
    cells = np.arange(len(counts))[:, None] << (position_bits + term_bits) | np.arange(counts.shape[1])
    keys = np.repeat(cells.ravel(), np.diff(starts)) | positions << term_bits
    keys.sort()
    positions = (keys >> term_bits) & ((1 << position_bits) - 1)
    return Merged(offsets(counts.sum(axis=1)), positions, keys & ((1 << term_bits) - 1))


def first_positions(occurrences: Occurrences) -> I64:
    """n×m: where each term first stands, and 0 where it is absent."""
    counts, starts, positions = occurrences
    firsts = np.zeros(counts.shape, np.int64)
    present = counts > 0
    firsts[present] = positions[starts[:-1][present.ravel()]]
    return firsts


def pair_distances(features: Features) -> F64:
    """The mean distance between the occurrences of two terms, summed over all pairs of terms."""
    found = features.shared(merged)
    sums = np.zeros(features.size)
    counts = np.ascontiguousarray(features.counts).ravel()
    seen = np.zeros(features.counts.size)
    _sum_distances(found, counts, len(features.terms), features.matched, seen, sums)
    return sums


@kernel(cost=lambda found: len(found.terms))
def _sum_distances(found: Merged, counts: I64, m: int, matched: I64, seen: F64, sums: F64) -> None:
    """Linear: a position is added for the share of each other term before it, subtracted for the rest."""
    for hit in range(len(sums)):
        total = all_seen = 0.0
        for at in range(found.starts[hit], found.starts[hit + 1]):
            cell = hit * m + found.terms[at]
            share = 1.0 / counts[cell]
            position = found.positions[at] - found.positions[found.starts[hit]]  # small, to round less
            total += share * position * (2 * (all_seen - seen[cell]) - (matched[hit] - 1))
            seen[cell] += share
            all_seen += share
        sums[hit] = total


def _phrase(features: Features) -> list[tuple[int, int]]:
    """The query as (term number, distance from its start). The parts of a compound stand for it."""
    query = features.hits.query
    numbers = {term: number for number, term in enumerate(features.terms)}
    kept = [token for token in query.tokens if token.term]
    tokens = [token for token in kept if token.role == WORD] or kept
    return [(numbers[token.term], token.position - tokens[0].position) for token in tokens]


def phrase_starts(features: Features) -> F64:
    """Where the whole query first stands as a phrase within one field; infinite if nowhere."""
    found = np.full(features.size, np.inf)
    phrase = _phrase(features)
    if not phrase:
        return found
    counts, starts, positions = features.occurrences
    m = counts.shape[1]
    reach = phrase[-1][1]
    able = np.flatnonzero(counts[:, sorted({term for term, _ in phrase})].all(axis=1))
    stride = int(positions.max(initial=0)) + reach + 1

    def places(term: int) -> I64:
        """Hit and position of each occurrence, as one ascending number."""
        sizes = counts[able, term]
        result: I64 = (
            able[owners(offsets(sizes))] * stride + positions[ranges(starts[able * m + term], sizes)]
        )
        return result

    candidates = places(phrase[0][0])
    for term, distance in phrase[1:]:
        if len(candidates):
            candidates = candidates[np.isin(candidates + distance, places(term), assume_unique=True)]
    hits, firsts = np.divmod(candidates, stride)
    for ends in features.field_sizes.ends.T[:-1]:
        within = (ends[hits] <= firsts) | (ends[hits] > firsts + reach)
        hits = hits[within]
        firsts = firsts[within]
    np.minimum.at(found, hits, firsts.astype(np.float64))
    return found


def groupings(features: Features) -> Groupings:
    result = Groupings(*np.full((3, features.size), np.nan))
    complete = np.flatnonzero(features.complete)
    if len(complete):
        found = features.shared(merged)
        sizes = np.diff(found.starts)[complete]
        firsts, lasts = np.empty((2, sizes.max()), np.int64)
        windows = _Windows(firsts, lasts, np.empty(len(features.terms), np.int64))
        taken = np.cumsum(np.diff(found.positions, prepend=0) != 0)  # two terms can share a position
        _measure_groupings(found, taken, complete, windows, result)
    return result


@kernel(cost=lambda found, hits: 5 * np.diff(found.starts)[hits].sum())
def _measure_groupings(found: Merged, taken: I64, hits: I64, windows: _Windows, result: Groupings) -> None:
    for i in range(len(hits)):
        hit = hits[i]
        start, end = found.starts[hit], found.starts[hit + 1]
        positions = found.positions[start:end]
        count = _find_windows(positions, found.terms[start:end], windows)
        result.gaps[hit], result.ties[hit] = _smallest_gap(positions, taken[start:end], windows, count)
        result.spans[hit] = _total_span(positions, windows, count) / len(positions)


@step
def _find_windows(positions: I64, terms: I64, windows: _Windows) -> int:
    """List the stretches that hold every term while no shorter one inside does. Returns how many."""
    held = windows.held
    for term in range(len(held)):
        held[term] = 0
    missing = len(held)
    first = 0
    count = 0
    for last in range(len(positions)):
        missing -= held[terms[last]] == 0
        held[terms[last]] += 1
        if missing or (last + 1 < len(positions) and positions[last + 1] == positions[last]):
            continue
        while held[terms[first]] > 1:
            held[terms[first]] -= 1
            first += 1
        if count == 0 or positions[first] > positions[windows.firsts[count - 1]]:
            windows.firsts[count], windows.lasts[count] = first, last
            count += 1
    return count


@step
def _smallest_gap(positions: I64, taken: I64, windows: _Windows, count: int) -> tuple[float, float]:
    smallest = positions[len(positions) - 1] + 1
    ties = 0
    for window in range(count):
        first = windows.firsts[window]
        last = windows.lasts[window]
        gap = positions[last] - positions[first] - (taken[last] - taken[first])
        if gap < smallest:
            smallest = gap
            ties = 0
        ties += gap == smallest
    return float(smallest), float(ties)


@step
def _total_span(positions: I64, windows: _Windows, count: int) -> int:
    """Only the windows around an occurrence, and the nearest on each side, can be its shortest."""
    total = nearest = 0
    for at in range(len(positions)):
        position = positions[at]
        while nearest + 1 < count and positions[windows.lasts[nearest + 1]] <= position:
            nearest += 1
        shortest = positions[len(positions) - 1]
        for window in range(nearest, count):
            start, end = positions[windows.firsts[window]], positions[windows.lasts[window]]
            shortest = min(shortest, max(end, position) - min(start, position))
            if start >= position:
                break
        total += shortest
    return int(total)
