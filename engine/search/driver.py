"""Takes each query of a batch through the windows of the index, with any pruning algorithm."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..arrays import F32, F64, I64, U8
from ..jit import Table, kernel, step
from ..jit.primitives import prefetch
from .conjunction import Requirements
from .conjunction import search_window as conjunction_window
from .maxscore import Candidates
from .maxscore import search_window as maxscore_window
from .plan import TINY, Impacts, Lists, Queries, Terms, Window, highest, plan_terms
from .topk import SIZE, STACK, K, Pool, cut, number_of, order, score_of
from .wand import search_window as wand_window

# Twice the rounding error of one single-precision operation.
_EPSILON = 1.2e-7
_NO_THRESHOLD = float("-inf")


class Scope(NamedTuple):
    lists: Table[Lists]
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


Visit = Callable[[Window, Terms, Queries, Any, Scratch, Pool], None]


class Results(NamedTuple):
    ends: I64  # of each query's hits
    docs: I64
    scores: F32


@step
def _begin_query(
    scope: Scope, queries: Queries, query: int, scratch: Scratch, pool: Pool
) -> tuple[Terms, float]:
    """The query's terms, and by how much rounding can lift a sum of them above their bounds."""
    terms = scratch.terms[0]
    count = plan_terms(queries, query, terms, scratch.repeats, pool.counts[STACK:])
    magnitude, is_positive = 0.0, scope.extremes[0] > 0
    for term in range(count):
        magnitude += abs(terms.weights[term]) * max(-scope.extremes[0], scope.extremes[1])
        is_positive &= terms.weights[term] * scope.extremes[0] > TINY / _EPSILON
    pool.counts[SIZE], pool.threshold[0] = 0, TINY if is_positive else _NO_THRESHOLD
    rows, weights, next_run, end_run, starts, ends, bitmaps, bounds, rest = terms
    terms = Terms(rows[:count], weights, next_run, end_run, starts, ends, bitmaps, bounds, rest)
    return terms, (count + 2) * _EPSILON * magnitude


@step
def _begin_segment(lists: Lists, numbers: I64, segments: int, terms: Terms) -> None:
    for term in range(len(terms.rows)):
        number = numbers[terms.rows[term] * segments]
        terms.next_run[term] = lists.term_runs[number] if number >= 0 else 0
        terms.end_run[term] = lists.term_runs[number + 1] if number >= 0 else 0


@step
def _begin_window(scope: Scope, segment: int, number: int, base: int, terms: Terms, slack: float) -> Window:
    """Point each term at its run in this window, and bound what it can add."""
    lists, impacts = scope.lists[segment], scope.impacts[segment]
    codes = lists.window_codes[number]
    table = impacts.table[codes:]
    rest = terms.rest[len(terms.rows)] = 0.0
    for term in range(len(terms.rows) - 1, -1, -1):
        run, start, end, bound = terms.next_run[term], 0, 0, 0.0
        if run < terms.end_run[term] and lists.run_windows[run] == number:
            start = lists.run_starts[run]
            end = start + lists.run_sizes[run]
            if impacts.run_bounds[run] == 0:
                impacts.run_bounds[run] = highest(lists.postings[start:end], table)
            weight = terms.weights[term]
            bound = max(0.0, weight * (impacts.run_bounds[run] if weight > 0 else scope.extremes[0]))
            terms.next_run[term], terms.bitmaps[term] = run + 1, lists.run_bitmaps[run]
            if run + 1 < terms.end_run[term]:
                prefetch(lists.postings, lists.run_starts[run + 1])
        rest += bound
        terms.starts[term], terms.ends[term], terms.bounds[term], terms.rest[term] = (
            start,
            end,
            bound,
            rest + slack,
        )
    first, size = lists.window_docs[number], lists.window_docs[number + 1] - lists.window_docs[number]
    return Window(
        lists.postings,
        lists.bitmaps,
        table,
        impacts.block_bounds,
        scope.allowed,
        base + first,
        size,
        segment,
        base,
        codes,
        slack,
    )


@step
def _end_query(pool: Pool, results: Results, query: int) -> None:
    if pool.counts[SIZE] > pool.counts[K]:
        cut(pool)
    size, start = pool.counts[SIZE], results.ends[query]
    order(pool.keys, size, pool.counts[STACK:])
    for i in range(size):
        results.docs[start + i], results.scores[start + i] = number_of(pool.keys[i]), score_of(pool.keys[i])
    results.ends[query + 1] = start + size


@step
def _search(
    scope: Scope, queries: Queries, scratch: Scratch, k: int, results: Results, visit: Visit, needs: Any
) -> None:
    # Half as many again: more would leave the threshold stale, fewer would cut too often.
    pool = Pool(scratch.keys[: k + (k >> 1) + 2], scratch.counts, scratch.threshold)
    pool.counts[K] = k
    for query in range(len(queries.starts) - 1):
        terms, slack = _begin_query(scope, queries, query, scratch, pool)
        base, own = (
            0,
            Queries(queries.starts[query:], queries.tokens, queries.numbers, queries.df, queries.weights),
        )
        for segment in range(len(scope.lists)):
            window_docs = scope.lists[segment].window_docs
            _begin_segment(scope.lists[segment], queries.numbers[segment:], len(scope.lists), terms)
            for number in range(len(window_docs) - 1):
                window = _begin_window(scope, segment, number, base, terms, slack)
                if terms.rest[0] >= pool.threshold[0]:
                    visit(window, terms, own, needs, scratch, pool)
            base += window_docs[len(window_docs) - 1]
        _end_query(pool, results, query)


@step
def _visit_maxscore(
    window: Window, terms: Terms, queries: Queries, needs: int, scratch: Scratch, pool: Pool
) -> None:
    maxscore_window(window, terms, scratch.found[0], pool)


@step
def _visit_wand(
    window: Window, terms: Terms, queries: Queries, needs: int, scratch: Scratch, pool: Pool
) -> None:
    wand_window(window, terms, scratch.cursors[: len(terms.rows)], pool)


@step
def _visit_conjunction(
    window: Window, terms: Terms, queries: Queries, needs: Requirements, scratch: Scratch, pool: Pool
) -> None:
    conjunction_window(window, terms, queries, needs, scratch.found[0], scratch.cursors, pool)


# One kernel for each algorithm, so that only those in use are compiled.


@kernel
def search_maxscore(scope: Scope, queries: Queries, scratch: Scratch, k: int, results: Results) -> None:
    _search(scope, queries, scratch, k, results, _visit_maxscore, 0)


@kernel
def search_wand(scope: Scope, queries: Queries, scratch: Scratch, k: int, results: Results) -> None:
    _search(scope, queries, scratch, k, results, _visit_wand, 0)


@kernel
def search_conjunctions(
    scope: Scope, queries: Queries, scratch: Scratch, k: int, results: Results, needs: Requirements
) -> None:
    _search(scope, queries, scratch, k, results, _visit_conjunction, needs)
