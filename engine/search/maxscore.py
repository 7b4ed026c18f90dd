"""MaxScore, a window at a time.

The first terms are essential: a document without any of them cannot reach the threshold. They are
added into an array, which yields the candidates. The other terms are only probed for those, and
hopeless candidates are dropped after each. The loops have no branches that depend on the data.
"""

from typing import NamedTuple

from ..arrays import F32, I64, U16, U32
from ..index.layout import CODE_SHIFT, OFFSET_MASK, seek
from ..jit import step
from ..jit.primitives import LANES, lanes_at_least, lowest_bit, single
from .plan import Terms, Window, is_allowed, posting_in_bitmap
from .topk import Pool, offer

# With more than one posting for this many documents, reading the array beats reading the postings again.
_SWEEP_SHARE = 12
# A binary search costs about as much as spreading this many postings over the array.
_SEEK_COST = 12
# Above this many terms, probing gets dear, and it pays to leave fewer candidates for it...
_MANY_TERMS = 16
# ...by taking terms as essential until the others can add only this share of the threshold.
_PROBED_SHARE = 0.55

_NOT_A_NUMBER = float("nan")


class Candidates(NamedTuple):
    sums: F32  # for each document of a window; all zero between steps
    offsets: U16
    scores: F32


@step
def _accumulate(postings: U32, table: F32, weight: float, sums: F32) -> None:
    for i in range(len(postings)):
        sums[postings[i] & OFFSET_MASK] += weight * table[postings[i] >> CODE_SHIFT]


@step
def _clear(postings: U32, sums: F32) -> None:
    for i in range(len(postings)):
        sums[postings[i] & OFFSET_MASK] = 0


@step
def _keep(found: Candidates, kept: int, end: int, need: float) -> int:
    """Of the candidates from `kept` to `end`, keep those that reach `need`.

    A pass of its own: where a store's address depends on a score, the loads after it cannot overlap.
    """
    for group in range(kept, end, LANES):
        passing = lanes_at_least(found.scores, group, need) & ((1 << min(end - group, LANES)) - 1)
        while passing:
            i = group + lowest_bit(passing)
            found.offsets[kept], found.scores[kept] = found.offsets[i], found.scores[i]
            kept += 1
            passing &= passing - 1
    return kept


@step
def take_alone(postings: U32, table: F32, weight: float, need: float, found: Candidates) -> int:
    """With one essential term, no array is needed."""
    for i in range(len(postings)):
        found.offsets[i], found.scores[i] = (
            postings[i] & OFFSET_MASK,
            weight * table[postings[i] >> CODE_SHIFT],
        )
    return _keep(found, 0, len(postings), need)


@step
def _take_listed(postings: U32, need: float, taken: float, found: Candidates, count: int) -> int:
    """Take these postings' documents out of the array, and leave `taken`, which never passes."""
    for i in range(len(postings)):
        offset = postings[i] & OFFSET_MASK
        found.offsets[count + i], found.scores[count + i] = offset, found.sums[offset]
        found.sums[offset] = taken
    return _keep(found, count, count + len(postings), need)


@step
def _take_swept(start: int, end: int, need: float, found: Candidates) -> int:
    """Take a stretch of the array. `need` is positive, so documents without a match stay out."""
    count = 0
    for group in range(start, end, LANES):
        passing = lanes_at_least(found.sums, group, need)
        while passing:
            offset = group + lowest_bit(passing)
            found.offsets[count], found.scores[count] = offset, found.sums[offset]
            count += 1
            passing &= passing - 1
        for lane in range(LANES):
            found.sums[group + lane] = 0
    return count


@step
def _keep_allowed(window: Window, found: Candidates, count: int) -> int:
    kept = 0
    for i in range(count):
        offset = found.offsets[i]
        found.offsets[kept], found.scores[kept] = offset, found.scores[i]
        kept += is_allowed(window, offset)
    return kept


@step
def _probe_bitmap(window: Window, words: I64, weight: float, found: Candidates, count: int) -> None:
    for i in range(count):
        posting, present = posting_in_bitmap(words, found.offsets[i])
        gain = weight * window.table[(window.postings[posting & -present] >> CODE_SHIFT) & -present]
        found.scores[i] += gain * single(present)


@step
def _probe_seeking(postings: U32, table: F32, weight: float, found: Candidates, count: int) -> None:
    for i in range(count):
        posting = postings[seek(postings, 0, len(postings), found.offsets[i])]
        found.scores[i] += (
            weight * table[posting >> CODE_SHIFT] * single(posting & OFFSET_MASK == found.offsets[i])
        )


@step
def _probe_spread(postings: U32, table: F32, weight: float, found: Candidates, count: int) -> None:
    _accumulate(postings, table, weight, found.sums)
    for i in range(count):
        found.scores[i] += found.sums[found.offsets[i]]
    _clear(postings, found.sums)


@step
def _probe(window: Window, terms: Terms, term: int, need: float, found: Candidates, count: int) -> int:
    """Add one term to the candidates, and keep those that reach `need`."""
    postings, weight = window.postings[terms.starts[term] : terms.ends[term]], terms.weights[term]
    if terms.bitmaps[term]:
        _probe_bitmap(window, window.bitmaps[terms.bitmaps[term] :], weight, found, count)
    elif count * _SEEK_COST < len(postings):
        _probe_seeking(postings, window.table, weight, found, count)
    else:
        _probe_spread(postings, window.table, weight, found, count)
    return _keep(found, 0, count, need)


@step
def _essential_terms(terms: Terms, threshold: float) -> int:
    count = len(terms.rows)
    limit = threshold * _PROBED_SHARE if count > _MANY_TERMS and threshold > 0 else threshold
    while count and terms.rest[count - 1] < limit:
        count -= 1
    return count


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
    # Where a score of zero would pass, zero cannot also mean that a document is taken.
    count, taken = 0, single(0.0 if need > 0 else _NOT_A_NUMBER)
    for term in range(essential):
        count = _take_listed(
            window.postings[terms.starts[term] : terms.ends[term]], need, taken, found, count
        )
    for term in range(0 if need > 0 else essential):
        _clear(window.postings[terms.starts[term] : terms.ends[term]], found.sums)
    return count


@step
def search_window(window: Window, terms: Terms, found: Candidates, pool: Pool) -> None:
    essential = _essential_terms(terms, pool.threshold[0])
    need, total = single(pool.threshold[0] - terms.rest[essential]), 0
    for term in range(essential):
        total += terms.ends[term] - terms.starts[term]
    is_alone = essential == 1 and need > 0
    for term in range(0 if is_alone else essential):
        _accumulate(
            window.postings[terms.starts[term] : terms.ends[term]],
            window.table,
            terms.weights[term],
            found.sums,
        )
    done = 0 if total else window.size
    while done < window.size:
        end = window.size
        if is_alone:
            postings = window.postings[terms.starts[0] : terms.ends[0]]
            count = take_alone(postings, window.table, terms.weights[0], need, found)
        elif need > 0 and total * _SWEEP_SHARE > window.size:
            if essential == len(terms.rows):  # nothing to probe, so let the threshold rise as we go
                end, need = min(end, 2 * done + 2 * LANES), pool.threshold[0]
            count = _take_swept(done, end, need, found)
        else:
            count = _take_all_listed(window, terms, essential, need, found)
        for i in range(add_probed(window, terms, essential, found, count, pool)):
            offer(pool, found.scores[i], window.first + found.offsets[i])
        done = end
