"""MaxScore, a window at a time.

The first terms are essential: a document without any of them cannot reach the threshold. They are
added into an array, which yields the candidates. The other terms are only probed for those, and
hopeless candidates are dropped after each. The loops have no branches that depend on the data.
"""

from typing import NamedTuple

from ...index.format.postings import (
    code_of,
    offset_of,
    seek,
)
from ...jit import step
from ...jit.arrays import F32, I64, U16, U32
from ...jit.primitives import LANES, eight, lanes_at_least, list_bits, popcount, single
from .state import Terms, Window, is_allowed, posting_in_bitmap
from .topk import Pool, offer_all

# With more than one posting for this many documents, reading the array beats reading the postings again.
_SWEEP_SHARE = 12
# A binary search costs about as much as spreading this many postings over the array.
_SEEK_COST = 24
# Once the array is swept anyway, adding a term to it is cheaper than listing and probing the candidates
# that this spares: as long as the terms left could add over this share of the threshold...
_PROBED_SHARE = 0.45
# ...and the term has fewer than this many times the postings that are added already.
_GROWTH = 2.0
# Documents that are swept at a time, so that they are still in the first-level cache when cleared.
_SWEEP_STRETCH = 2048

_NOT_A_NUMBER, _ANY_NUMBER = float("nan"), float("-inf")


class Candidates(NamedTuple):
    sums: F32  # for each document of a window; all zero between steps
    offsets: U16
    scores: F32
    places: U16  # scratch for `_passing`


@step
def _partition(window: Window, terms: Terms, term: int) -> U32:
    return window.postings[terms.starts[term] : terms.ends[term]]


@step
def _accumulate(postings: U32, table: F32, weight: float, sums: F32) -> None:
    for group in range(len(postings) >> 3):
        for posting in eight(postings, 8 * group):
            sums[offset_of(posting)] += weight * table[code_of(posting)]
    for i in range(len(postings) & ~7, len(postings)):
        sums[offset_of(postings[i])] += weight * table[code_of(postings[i])]


@step
def _fill(postings: U32, sums: F32, value: float) -> None:
    for group in range(len(postings) >> 3):
        for posting in eight(postings, 8 * group):
            sums[offset_of(posting)] = value
    for i in range(len(postings) & ~7, len(postings)):
        sums[offset_of(postings[i])] = value


@step
def _passing(values: F32, start: int, end: int, need: float, places: U16) -> int:
    """List the places from `start` to `end` whose values reach `need`. Returns how many there are."""
    count = 0
    for number in range((end - start + LANES - 1) // LANES):
        group = start + number * LANES
        bits = lanes_at_least(values, group, need)
        if end - group < LANES:
            bits &= (1 << (end - group)) - 1
        if bits:
            list_bits(bits, group, places[count:])
            count += popcount(bits)
    return count


@step
def _keep(found: Candidates, kept: int, end: int, need: float) -> int:
    """Of the candidates from `kept` to `end`, keep those that reach `need`."""
    offsets = found.offsets[kept:]
    scores = found.scores[kept:]
    count = _passing(scores, 0, end - kept, need, found.places)
    for i in range(count):
        offsets[i], scores[i] = offsets[found.places[i]], scores[found.places[i]]
    return kept + count


@step
def take_alone(postings: U32, table: F32, weight: float, need: float, found: Candidates) -> int:
    """With one essential term, no array is needed."""
    for i in range(len(postings)):
        found.offsets[i] = offset_of(postings[i])
        found.scores[i] = weight * table[code_of(postings[i])]
    return _keep(found, 0, len(postings), need)


@step
def _take_one(posting: int, table: F32, weight: float, taken: float, found: Candidates, place: int) -> None:
    offset = offset_of(posting)
    found.offsets[place] = offset
    found.scores[place] = found.sums[offset] + weight * table[code_of(posting)]
    found.sums[offset] = taken


@step
def _take_listed(
    postings: U32, table: F32, weight: float, taken: float, found: Candidates, count: int
) -> int:
    """Add a term to its documents and take them out of the array. They leave `taken`, which never passes."""
    for group in range(len(postings) >> 3):
        for posting in eight(postings, 8 * group):
            _take_one(posting, table, weight, taken, found, count)
            count += 1
    for i in range(len(postings) & ~7, len(postings)):
        _take_one(postings[i], table, weight, taken, found, count)
        count += 1
    return count


@step
def _take_swept(start: int, end: int, need: float, found: Candidates) -> int:
    """Take a stretch of the array. `need` is positive, so documents without a match stay out."""
    count = 0
    for first in range(start, end, _SWEEP_STRETCH):
        last = min(first + _SWEEP_STRETCH, end)
        passing = _passing(found.sums, first, last, need, found.offsets[count:])
        for i in range(count, count + passing):
            found.scores[i] = found.sums[found.offsets[i]]
        count += passing
        for offset in range(first, last):
            found.sums[offset] = 0
    return count


@step
def _keep_allowed(window: Window, found: Candidates, count: int) -> int:
    for i in range(count):
        found.scores[i] = found.scores[i] if is_allowed(window, found.offsets[i]) else _NOT_A_NUMBER
    return _keep(found, 0, count, _ANY_NUMBER)


@step
def _probe_bitmap(window: Window, words: I64, weight: float, found: Candidates, count: int) -> None:
    for i in range(count):
        posting, present = posting_in_bitmap(words, found.offsets[i])
        gain = weight * window.table[code_of(window.postings[posting & -present]) & -present]
        found.scores[i] += gain * single(present)


@step
def _probe_seeking(postings: U32, table: F32, weight: float, found: Candidates, count: int) -> None:
    for i in range(count):
        posting = postings[seek(postings, 0, len(postings), found.offsets[i])]
        found.scores[i] += weight * table[code_of(posting)] * single(offset_of(posting) == found.offsets[i])


@step
def _probe_spread(postings: U32, table: F32, weight: float, found: Candidates, count: int) -> None:
    _accumulate(postings, table, weight, found.sums)
    for i in range(count):
        found.scores[i] += found.sums[found.offsets[i]]
    _fill(postings, found.sums, 0.0)


@step
def _probe(window: Window, terms: Terms, term: int, need: float, found: Candidates, count: int) -> int:
    """Add one term to the candidates, and keep those that reach `need`."""
    postings = _partition(window, terms, term)
    weight = terms.weights[term]
    if terms.bitmaps[term]:
        _probe_bitmap(window, window.bitmaps[terms.bitmaps[term] :], weight, found, count)
    elif count * _SEEK_COST < len(postings):
        _probe_seeking(postings, window.table, weight, found, count)
    else:
        _probe_spread(postings, window.table, weight, found, count)
    return _keep(found, 0, count, need)


@step
def _essential_terms(terms: Terms, threshold: float, size: int) -> tuple[int, int]:
    """How many terms are essential, and how many postings they have."""
    count = total = 0
    while count < len(terms.rows):
        postings = terms.ends[count] - terms.starts[count]
        is_dense = total * _SWEEP_SHARE > size
        is_worth_adding = (
            is_dense and terms.rest[count] > threshold * _PROBED_SHARE and postings < total * _GROWTH
        )
        if terms.rest[count] < threshold and not is_worth_adding:
            break
        count = count + 1
        total = total + postings
    return count, total


@step
def add_probed(window: Window, terms: Terms, first: int, found: Candidates, count: int, pool: Pool) -> int:
    """Complete the candidates' scores with the terms from `first` on. Returns how many are left."""
    if len(window.allowed):
        count = _keep_allowed(window, found, count)
    for term in range(first, len(terms.rows)):
        if count and terms.ends[term] > terms.starts[term]:
            count = _probe(
                window, terms, term, single(pool.threshold[0] - terms.rest[term + 1]), found, count
            )
    return count


@step
def _take_all_listed(window: Window, terms: Terms, essential: int, need: float, found: Candidates) -> int:
    """The last essential term, which has the most postings, is not in the array yet."""
    # Where a score of zero would pass, zero cannot also mean that a document is taken.
    count = 0
    taken = single(0.0 if need > 0 else _NOT_A_NUMBER)
    for term in range(essential - 1, -1, -1):
        weight = terms.weights[term] if term == essential - 1 else single(0.0)
        end = _take_listed(_partition(window, terms, term), window.table, weight, taken, found, count)
        count = _keep(found, count, end, need)
    for term in range(0 if need > 0 else essential):
        _fill(_partition(window, terms, term), found.sums, 0.0)
    return count


@step
def search_window(window: Window, terms: Terms, found: Candidates, pool: Pool) -> None:
    essential, total = _essential_terms(terms, pool.threshold[0], window.size)
    need = single(pool.threshold[0] - terms.rest[essential])
    is_alone = essential == 1 and need > 0
    is_swept = essential > 1 and need > 0 and total * _SWEEP_SHARE > window.size
    for term in range(essential if is_swept else essential - 1):
        _accumulate(_partition(window, terms, term), window.table, terms.weights[term], found.sums)
    done = 0 if total else window.size
    while done < window.size:
        end = window.size
        if is_alone:
            count = take_alone(_partition(window, terms, 0), window.table, terms.weights[0], need, found)
        elif is_swept:
            if essential == len(terms.rows):  # nothing to probe, so let the threshold rise as we go
                end = min(end, 2 * done + 2 * LANES)
                need = pool.threshold[0]
            count = _take_swept(done, end, need, found)
        else:
            count = _take_all_listed(window, terms, essential, need, found)
        count = add_probed(window, terms, essential, found, count, pool)
        offer_all(pool, found.scores[:count], found.offsets, window.first)
        done = end
