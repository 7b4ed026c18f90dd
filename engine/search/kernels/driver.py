"""Takes each query of a batch through the windows of the index, with any pruning algorithm."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...index.format.layout import Partitions
from ...jit import Table, kernel, step
from ...jit.arrays import F32, F64, I64, U8
from ...jit.primitives import prefetch
from .conjunction import Requirements
from .conjunction import search_window as conjunction_window
from .maxscore import Candidates
from .maxscore import search_window as maxscore_window
from .state import TINY, Impacts, PostingLists, QueryTerms, Terms, Window, highest, plan_terms
from .topk import SIZE, STACK, K, Pool, cut, number_of, order, score_of
from .wand import search_window as wand_window

# Twice the rounding error of one single-precision operation.
_EPSILON = 1.2e-7
_NO_THRESHOLD = float("-inf")


class Scope(NamedTuple):
    lists: Table[PostingLists]
    impacts: Table[Impacts]
    extremes: F64  # the lowest and the highest saturation
    allowed: U8


class Scratch(NamedTuple):
    found: Table[Candidates]
    terms: Table[Terms]
    repeats: I64
    cursors: I64
    keys: I64
    counts: I64
    threshold: F32


Visit = Callable[[Window, Terms, QueryTerms, Any, Scratch, Pool], None]


class HitArrays(NamedTuple):
    ends: I64  # of each query's hits
    docs: I64
    scores: F32


@step
def _begin_query(
    scope: Scope, queries: QueryTerms, query: int, scratch: Scratch, pool: Pool
) -> tuple[Terms, float]:
    """The query's terms, and by how much rounding can lift a sum of them above their bounds."""
    terms = scratch.terms[0]
    count = plan_terms(queries, query, terms, scratch.repeats, pool.counts[STACK:])
    magnitude = 0.0
    is_positive = scope.extremes[0] > 0
    for term in range(count):
        magnitude += abs(terms.weights[term]) * max(-scope.extremes[0], scope.extremes[1])
        is_positive &= terms.weights[term] * scope.extremes[0] > TINY / _EPSILON
    pool.counts[SIZE], pool.threshold[0] = 0, TINY if is_positive else _NO_THRESHOLD
    rows, weights, next_partition, end_partition, starts, ends, bitmaps, bounds, rest = terms
    terms = Terms(rows[:count], weights, next_partition, end_partition, starts, ends, bitmaps, bounds, rest)
    return terms, (count + 2) * _EPSILON * magnitude


@step
def _begin_segment(stored: Partitions, numbers: I64, segments: int, terms: Terms) -> None:
    for term in range(len(terms.rows)):
        number = numbers[terms.rows[term] * segments]
        terms.next_partition[term] = stored.term_partitions[number] if number >= 0 else 0
        terms.end_partition[term] = stored.term_partitions[number + 1] if number >= 0 else 0


@step
def _begin_window(scope: Scope, segment: int, number: int, base: int, terms: Terms, slack: float) -> Window:
    """Point each term at its partition in this window, and bound what it can add."""
    stored, partition_bitmaps, bitmaps = scope.lists[segment]
    impacts = scope.impacts[segment]
    codebook = stored.window_codes[number]
    table = impacts.table[codebook:]
    rest = terms.rest[len(terms.rows)] = 0.0
    for term in range(len(terms.rows) - 1, -1, -1):
        own = terms.next_partition[term]
        start = end = 0
        bound = 0.0
        if own < terms.end_partition[term] and stored.partition_windows[own] == number:
            start = stored.partition_starts[own]
            end = start + stored.partition_sizes[own]
            if impacts.partition_bounds[own] == 0:
                impacts.partition_bounds[own] = highest(stored.postings[start:end], table)
            weight = terms.weights[term]
            bound = max(0.0, weight * (impacts.partition_bounds[own] if weight > 0 else scope.extremes[0]))
            terms.bitmaps[term] = partition_bitmaps[own]
            terms.next_partition[term] = own + 1
            if own + 1 < terms.end_partition[term]:
                prefetch(stored.postings, stored.partition_starts[own + 1])
        rest += bound
        terms.starts[term] = start
        terms.ends[term] = end
        terms.bounds[term] = bound
        terms.rest[term] = rest + slack
    first = stored.window_docs[number]
    size = stored.window_docs[number + 1] - first
    return Window(
        stored.postings,
        bitmaps,
        table,
        impacts.block_bounds,
        scope.allowed,
        base + first,
        size,
        segment,
        base,
        codebook,
        slack,
    )


@step
def _end_query(pool: Pool, results: HitArrays, query: int) -> None:
    if pool.counts[SIZE] > pool.counts[K]:
        cut(pool)
    size = pool.counts[SIZE]
    start = results.ends[query]
    order(pool.keys, size, pool.counts[STACK:])
    for i in range(size):
        results.docs[start + i], results.scores[start + i] = number_of(pool.keys[i]), score_of(pool.keys[i])
    results.ends[query + 1] = start + size


@step
def _search(
    scope: Scope, queries: QueryTerms, scratch: Scratch, k: int, results: HitArrays, visit: Visit, needs: Any
) -> None:
    # Half as many again: more would leave the threshold stale, fewer would cut too often.
    pool = Pool(scratch.keys[: k + (k >> 1) + 2], scratch.counts, scratch.threshold)
    pool.counts[K] = k
    for query in range(len(queries.starts) - 1):
        terms, slack = _begin_query(scope, queries, query, scratch, pool)
        base = 0
        own = QueryTerms(queries.starts[query:], queries.tokens, queries.numbers, queries.df, queries.weights)
        for segment in range(len(scope.lists)):
            window_docs = scope.lists[segment].partitions.window_docs
            _begin_segment(
                scope.lists[segment].partitions, queries.numbers[segment:], len(scope.lists), terms
            )
            for number in range(len(window_docs) - 1):
                window = _begin_window(scope, segment, number, base, terms, slack)
                if terms.rest[0] >= pool.threshold[0]:
                    visit(window, terms, own, needs, scratch, pool)
            base += window_docs[len(window_docs) - 1]
        _end_query(pool, results, query)


@step
def _visit_maxscore(
    window: Window, terms: Terms, queries: QueryTerms, needs: int, scratch: Scratch, pool: Pool
) -> None:
    maxscore_window(window, terms, scratch.found[0], pool)


@step
def _visit_wand(
    window: Window, terms: Terms, queries: QueryTerms, needs: int, scratch: Scratch, pool: Pool
) -> None:
    wand_window(window, terms, scratch.cursors[: len(terms.rows)], pool)


@step
def _visit_conjunction(
    window: Window, terms: Terms, queries: QueryTerms, needs: Requirements, scratch: Scratch, pool: Pool
) -> None:
    conjunction_window(window, terms, queries, needs, scratch.found[0], scratch.cursors, pool)


# One kernel for each algorithm, so that only those in use are compiled.


@kernel
def search_maxscore(scope: Scope, queries: QueryTerms, scratch: Scratch, k: int, results: HitArrays) -> None:
    _search(scope, queries, scratch, k, results, _visit_maxscore, 0)


@kernel
def search_wand(scope: Scope, queries: QueryTerms, scratch: Scratch, k: int, results: HitArrays) -> None:
    _search(scope, queries, scratch, k, results, _visit_wand, 0)


@kernel
def search_conjunctions(
    scope: Scope, queries: QueryTerms, scratch: Scratch, k: int, results: HitArrays, needs: Requirements
) -> None:
    _search(scope, queries, scratch, k, results, _visit_conjunction, needs)
