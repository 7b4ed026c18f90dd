"""What the pruning kernels know of the index, of a batch of queries, and of the window at hand."""

from typing import NamedTuple

from ...index.format.layout import Partitions
from ...index.format.postings import (
    code_of,
    offset_of,
)
from ...jit import kernel, step
from ...jit.arrays import F32, F64, I32, I64, U8, U32
from ...jit.primitives import popcount, single
from .topk import key_of, number_of, order

# Less than any positive score, yet not zero.
TINY = 1e-37


class PostingLists(NamedTuple):
    """A segment's partitions, and bitmaps of the dense ones."""

    partitions: Partitions
    partition_bitmaps: I32  # where the partition's bitmap starts; zero if it has none
    bitmaps: I64  # for 32 documents: how many postings come before them, then a bit for each


class Impacts(NamedTuple):
    """One scorer's view of a segment. Bounds are found when first needed, and are zero until then."""

    table: F32  # the saturation of each code
    partition_bounds: F32
    block_bounds: F32


class QueryTerms(NamedTuple):
    starts: I64  # query q is tokens[starts[q] : starts[q + 1]]
    tokens: I64  # rows of the arrays below
    numbers: I64  # rows × segments: the term's number there, or -1
    df: I64
    weights: F64


class Terms(NamedTuple):
    """One query's distinct terms, in the order of adding up, and their partitions in a window."""

    rows: I64
    weights: F32
    next_partition: I64
    end_partition: I64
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
    codebook: int  # the first code of its codebook
    slack: float  # by how much rounding can lift a sum of the query's terms above their bounds


@step
def plan_terms(queries: QueryTerms, query: int, terms: Terms, repeats: I64, stack: I64) -> int:
    """Merge repeated terms and order them: most weight for the fewest postings first.

    The order depends on nothing but the query and the live documents, so neither do the sums.
    `repeats` is all zero before and after.
    """
    count = 0
    keys = terms.rows
    firsts = terms.starts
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
        even = max(even, table[code_of(postings[2 * i])])
        odd = max(odd, table[code_of(postings[2 * i + 1])])
    return max(even, odd, table[code_of(postings[len(postings) - 1])])


@step
def is_allowed(window: Window, offset: int) -> bool:
    doc = window.first + offset
    return len(window.allowed) == 0 or (window.allowed[doc >> 3] >> (doc & 7)) & 1 == 1


@step
def posting_in_bitmap(words: I64, offset: int) -> tuple[int, int]:
    """Where the document's posting would be, and 1 if it is there."""
    word = words[offset >> 5]
    bit = offset & 31
    return (word >> 32) + popcount(word & ((1 << bit) - 1)), (word >> bit) & 1


@kernel
def fill_bitmaps(lists: PostingLists, partitions: I64) -> None:
    for i in range(len(partitions)):
        partition = partitions[i]
        window = lists.partitions.partition_windows[partition]
        words = lists.bitmaps[lists.partition_bitmaps[partition] :]
        for posting in range(
            lists.partitions.partition_starts[partition],
            lists.partitions.partition_starts[partition] + lists.partitions.partition_sizes[partition],
        ):
            offset = offset_of(lists.partitions.postings[posting])
            words[offset >> 5] |= 1 << (offset & 31)
        before = lists.partitions.partition_starts[partition]
        for word in range(
            (lists.partitions.window_docs[window + 1] - lists.partitions.window_docs[window] + 31) >> 5
        ):
            count = popcount(words[word])
            words[word] |= before << 32
            before += count
