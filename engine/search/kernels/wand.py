"""Block-max WAND (Ding and Suel, 2011), a document at a time within a window.

A cursor is one key: its document, then its term. Sorted keys give the pivot; and the cursors on one
document are in term order, the order in which every algorithm adds up a score.
"""

from ...index.format.postings import BLOCK_BITS, MAX_WINDOW, code_of, offset_of, seek
from ...jit import step
from ...jit.arrays import I64
from ...jit.primitives import single
from .state import Terms, Window, highest, is_allowed
from .topk import Pool, offer

_TERM = 0xFFFFFFFF
_END = MAX_WINDOW + 1  # after every document


@step
def _cursor(window: Window, terms: Terms, term: int) -> int:
    at = terms.starts[term]
    return int(offset_of(window.postings[at]) if at < terms.ends[term] else _END) << 32 | term


@step
def _sink(cursors: I64, place: int, cursor: int) -> None:
    """Put a cursor that has moved on back in order."""
    while place + 1 < len(cursors) and cursors[place + 1] < cursor:
        cursors[place] = cursors[place + 1]
        place += 1
    cursors[place] = cursor


@step
def _advance(window: Window, terms: Terms, cursors: I64, place: int, target: int) -> None:
    """Move a cursor to its first document from `target` on: gallop, then search."""
    term = cursors[place] & _TERM
    at = terms.starts[term]
    end = terms.ends[term]
    stride = 1
    while at + stride < end and offset_of(window.postings[at + stride]) < target:
        at += stride
        stride *= 4
    terms.starts[term] = seek(window.postings, at, min(at + stride, end), target - 1) + 1
    _sink(cursors, place, _cursor(window, terms, term))


@step
def _find_pivot(terms: Terms, cursors: I64, need: float) -> int:
    """The last cursor on the first document that the terms' bounds let reach `need`, or -1."""
    total = 0.0
    for place in range(len(cursors)):
        if cursors[place] >> 32 == _END:
            break
        total += terms.bounds[cursors[place] & _TERM]
        if total >= need and (place + 1 == len(cursors) or cursors[place + 1] >> 32 != cursors[place] >> 32):
            return place
    return -1


@step
def _block_at(window: Window, terms: Terms, term: int, doc: int) -> tuple[float, int]:
    """The term's bound in the block where `doc` would be, and the first document after that block."""
    start = terms.starts[term]
    end = terms.ends[term]
    last = start | ((1 << BLOCK_BITS) - 1)
    while last < end - 1 and offset_of(window.postings[last]) < doc:
        last += 1 << BLOCK_BITS
    block = last >> BLOCK_BITS
    if window.block_bounds[block] == 0:
        window.block_bounds[block] = highest(window.postings[block << BLOCK_BITS : last + 1], window.table)
    bound = terms.bounds[term]
    if terms.weights[term] > 0:
        bound = min(bound, terms.weights[term] * window.block_bounds[block])
    return bound, offset_of(window.postings[last]) + 1 if last < end - 1 else _END


@step
def _skip_target(window: Window, terms: Terms, cursors: I64, pivot: int, need: float) -> int:
    """The pivot's document if its blocks can reach `need`; otherwise the first one that others might."""
    doc = cursors[pivot] >> 32
    total = 0.0
    target = cursors[pivot + 1] >> 32 if pivot + 1 < len(cursors) else _END
    for place in range(pivot + 1):
        bound, after = _block_at(window, terms, cursors[place] & _TERM, doc)
        total += bound
        target = min(target, after)
    return int(doc if total >= need else target)


@step
def _score(window: Window, terms: Terms, cursors: I64, pivot: int, pool: Pool) -> None:
    """Score the document that the cursors up to the pivot stand on, and move them on."""
    doc = cursors[0] >> 32
    score = single(0.0)
    for place in range(pivot + 1):
        term = cursors[place] & _TERM
        score += terms.weights[term] * window.table[code_of(window.postings[terms.starts[term]])]
        terms.starts[term] += 1
    if is_allowed(window, doc):
        offer(pool, score, window.first + doc)
    for place in range(pivot, -1, -1):
        _sink(cursors, place, _cursor(window, terms, cursors[place] & _TERM))


@step
def search_window(window: Window, terms: Terms, cursors: I64, pool: Pool) -> None:
    for term in range(len(cursors) - 1, -1, -1):
        _sink(cursors, term, _cursor(window, terms, term))
    pivot = _find_pivot(terms, cursors, pool.threshold[0] - window.slack)
    while pivot >= 0:
        target = _skip_target(window, terms, cursors, pivot, pool.threshold[0] - window.slack)
        if cursors[0] >> 32 == target:
            _score(window, terms, cursors, pivot, pool)
        else:
            for place in range(pivot, -1, -1):
                if cursors[place] >> 32 < target:
                    _advance(window, terms, cursors, place, target)
        pivot = _find_pivot(terms, cursors, pool.threshold[0] - window.slack)
