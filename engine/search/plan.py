"""What the pruning kernels know of the index, of a batch of queries, and of the window at hand."""

from typing import NamedTuple

from ..arrays import F32, F64, I32, I64, U8, U16, U32
from ..index.layout import CODE_SHIFT, OFFSET_MASK
from ..jit import kernel, step
from ..jit.primitives import popcount, single
from .topk import key_of, number_of, order

# Less than any positive score, yet not zero.
TINY = 1e-37


class Lists(NamedTuple):
    """A segment's runs, as in `layout.Runs`, and bitmaps of the dense ones."""

    term_runs: I32
    run_starts: I32
    run_sizes: U16
    run_windows: U16
    window_docs: I32
    window_codes: I32
    postings: U32
    run_bitmaps: I32  # where the run's bitmap starts; zero if it has none
    bitmaps: I64  # for 32 documents: how many postings come before them, then a bit for each


class Impacts(NamedTuple):
    """One scorer's view of a segment. Bounds are found when first needed, and are zero until then."""

    table: F32  # the saturation of each code
    run_bounds: F32
    block_bounds: F32


class Queries(NamedTuple):
    starts: I64  # query q is tokens[starts[q] : starts[q + 1]]
    tokens: I64  # rows of the arrays below
    numbers: I64  # rows × segments: the term's number there, or -1
    df: I64
    weights: F64


class Terms(NamedTuple):
    """One query's distinct terms, in the order in which they are added up, and their runs in a window."""

    rows: I64
    weights: F32
    next_run: I64
    end_run: I64
    starts: I64
    ends: I64
    bitmaps: I64
    bounds: F64  # the most that the term adds to a document of the window
    rest: F64  # the most that this term and the later ones add, rounding included


class Window(NamedTuple):
    postings: U32
    bitmaps: I64
    table: F32
    block_bounds: F32
    allowed: U8  # a bit for each document of the index; empty if all are allowed
    first: int  # its first document, numbered in the index
    size: int
    segment: int
    base: int  # the segment's first document
    codes: int  # the first code of its book
    slack: float  # by how much rounding can lift a sum of the query's terms above their bounds


@step
def plan_terms(queries: Queries, query: int, terms: Terms, repeats: I64, stack: I64) -> int:
    """Merge repeated terms and order them: most weight for the fewest postings first.

    The order depends on nothing but the query and the live documents, so neither do the sums.
    `repeats` is all zero before and after.
    """
    count, keys, firsts = 0, terms.rows, terms.starts
    for token in range(queries.starts[query], queries.starts[query + 1]):
        row = queries.tokens[token]
        if queries.df[row] and not repeats[row]:
            firsts[count] = row
            count += 1
        repeats[row] += queries.df[row] > 0
    for i in range(count):
        keys[i] = key_of(queries.weights[firsts[i]] * repeats[firsts[i]] / queries.df[firsts[i]], i)
    order(keys, count, stack)
    for i in range(count):
        row = firsts[number_of(keys[i])]
        terms.rows[i], terms.weights[i] = row, queries.weights[row] * repeats[row]
        repeats[row] = 0
    return count


@step
def highest(postings: U32, table: F32) -> float:
    """The highest saturation among these postings, or TINY."""
    even = odd = single(TINY)  # two chains, so that one comparison need not wait for the other
    for i in range(len(postings) >> 1):
        even = max(even, table[postings[2 * i] >> CODE_SHIFT])
        odd = max(odd, table[postings[2 * i + 1] >> CODE_SHIFT])
    return max(even, odd, table[postings[len(postings) - 1] >> CODE_SHIFT])


@step
def is_allowed(window: Window, offset: int) -> bool:
    doc = window.first + offset
    return len(window.allowed) == 0 or (window.allowed[doc >> 3] >> (doc & 7)) & 1 == 1


@step
def posting_in_bitmap(words: I64, offset: int) -> tuple[int, int]:
    """Where the document's posting would be, and 1 if it is there."""
    word, bit = words[offset >> 5], offset & 31
    return (word >> 32) + popcount(word & ((1 << bit) - 1)), (word >> bit) & 1


@kernel
def fill_bitmaps(lists: Lists, runs: I64) -> None:
    for i in range(len(runs)):
        run = runs[i]
        window, words = lists.run_windows[run], lists.bitmaps[lists.run_bitmaps[run] :]
        for posting in range(lists.run_starts[run], lists.run_starts[run] + lists.run_sizes[run]):
            offset = lists.postings[posting] & OFFSET_MASK
            words[offset >> 5] |= 1 << (offset & 31)
        before = lists.run_starts[run]
        for word in range((lists.window_docs[window + 1] - lists.window_docs[window] + 31) >> 5):
            count = popcount(words[word])
            words[word] |= before << 32
            before += count
