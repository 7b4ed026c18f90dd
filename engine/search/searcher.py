"""From queries to hits, for one snapshot: parse, look the terms up, choose an algorithm, and rank."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import jit
from ..errors import UsageError
from ..index.snapshot import Snapshot
from ..jit.arrays import F32, I64, U8, Bool
from ..parameters import check_count
from ..query.conditions import AllOf, AnyOf, Condition, Not, Phrase, conjuncts
from ..query.filters import Where
from ..query.parse import Queries, parse_queries
from ..query.query import Query, QueryLike
from ..recent import Recent
from ..results.hits import Hits
from ..scoring import Scorer, checked
from ..statistics import Frequencies
from . import exhaustive
from .batch import QueryBatch, query_batch
from .kernels.state import QueryTerms
from .matcher import Matcher, to_mask
from .pruning import Pruner, Ranked
from .requirements import needing_no_term, split_conditions
from .weighing import Weigher

ALGORITHMS = "auto", "maxscore", "wand", "exhaustive"

_KEPT_FILTERS = 16
_EVERYTHING = np.zeros(0, np.uint8)


class Allowed(NamedTuple):
    """The documents that a search may return."""

    mask: Bool | None
    bits: U8

    @classmethod
    def of(cls, mask: Bool | None) -> "Allowed":
        return cls(mask, _EVERYTHING if mask is None else np.packbits(mask, bitorder="little"))

    def narrowed(self, mask: Bool) -> "Allowed":
        return self.of(mask if self.mask is None else mask & self.mask)


class Request(NamedTuple):
    k: int
    scorer: Scorer
    algorithm: str
    allowed: Allowed
    threads: int


def _any_term(query: Query) -> Condition:
    return AnyOf(tuple(Phrase((term,)) for term in query.term_weights()))


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._weigher = Weigher(snapshot)
        self._pruner = Pruner(snapshot)
        self._filters: Recent[Allowed] = Recent(_KEPT_FILTERS)

    @cached_property
    def _live(self) -> Allowed:
        return Allowed.of(self.snapshot.live)

    def allowed(self, where: Where | None) -> Allowed:
        if where is None:
            return self._live
        from ..query.filters.where import filtered, parse_where  # most searches have no filter

        tests = parse_where(where)

        def passing() -> Allowed:
            return self._live.narrowed(to_mask(self.snapshot, filtered(self.snapshot, tests)))

        return self._filters.get(repr(tests), passing)

    def request(self, k: int, scorer: Scorer, algorithm: str, where: Where | None, threads: int) -> Request:
        if algorithm not in ALGORITHMS:
            raise UsageError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
        scorer.check_fields(self.snapshot.fields)
        k = min(check_count("k", k, 0), self.snapshot.totals.documents)
        algorithm = algorithm if scorer.is_separable else "exhaustive"
        return Request(k, scorer, algorithm, self.allowed(where), check_count("threads", threads, 1))

    def matches(self, query: Query | None, where: Where | None) -> Bool:
        """For each document, whether it is a hit at any depth. Without a query, whether it passes `where`."""
        allowed = self.allowed(where).mask
        if query is None:
            found = np.ones(self.snapshot.bases[-1], np.bool_)
        else:
            found = self._satisfying([_any_term(query)] * query.needs_a_term + conjuncts(query.condition))
        return found if allowed is None else found & allowed

    def _satisfying(self, conditions: Sequence[Condition]) -> Bool:
        return to_mask(self.snapshot, Matcher(self.snapshot).matching(AllOf(tuple(conditions))))

    def search(
        self, given: Sequence[QueryLike], request: Request, syntax: bool = False, fuzzy: bool = False
    ) -> list[Hits]:
        if request.threads > 1 and len(given) > 1:
            return self._search_in_threads(given, request, syntax, fuzzy)
        snapshot = self.snapshot
        found: list[Any] = [None] * len(given)
        for numbers, queries in parse_queries(given, snapshot, syntax, fuzzy):
            for place, (docs, scores) in enumerate(self._rank(queries, request)):
                found[numbers[place]] = Hits.found(snapshot, queries, place, docs, scores, request.scorer)
        return found

    def _search_in_threads(
        self, given: Sequence[QueryLike], request: Request, syntax: bool, fuzzy: bool
    ) -> list[Hits]:
        """Dealt in turn, shares cost about alike. More of them would lose more to the GIL than they gain."""
        from concurrent.futures import ThreadPoolExecutor

        count = min(len(given), request.threads)
        alone = request._replace(threads=1)
        found: list[Any] = [None] * len(given)
        with ThreadPoolExecutor(count - 1) as pool:
            others = [
                pool.submit(self.search, given[first::count], alone, syntax, fuzzy)
                for first in range(1, count)
            ]
            found[::count] = self.search(given[::count], alone, syntax, fuzzy)
            for first, share in enumerate(others, 1):
                found[first::count] = share.result()
        return found

    def _rank(self, queries: Queries, request: Request) -> Ranked:
        batch = query_batch(queries)
        ranked = self._rank_by_terms(queries, batch, request)
        for number in needing_no_term(queries, batch):
            ranked[number] = self._with_unscored(queries[number], *ranked[number], request)
        return ranked

    def _with_unscored(self, query: Query, docs: I64, scores: F32, request: Request) -> tuple[I64, F32]:
        """The hits that hold no scored term join at 0."""
        found = self._satisfying([Not(_any_term(query)), *conjuncts(query.condition)])
        unscored = np.flatnonzero(found if request.allowed.mask is None else found & request.allowed.mask)[
            : request.k
        ]
        order = (docs := np.append(docs, unscored)).argsort()
        return exhaustive.best(
            docs[order], np.append(scores, np.zeros_like(unscored, np.float32))[order], request.k
        )

    def _rank_by_terms(self, queries: Queries, batch: QueryBatch, request: Request) -> Ranked:
        if batch.replaced is not None and batch.replaced.any() and not request.scorer.is_separable:
            raise UsageError(f"{request.scorer} has no IDF that relevance weights could replace")
        if not (request.k and self.snapshot.totals.nonempty and batch.terms):
            return [(np.zeros(0, np.int64), np.zeros(0, np.float32))] * len(queries)
        terms, frequencies = self._look_up(batch, request.scorer)
        algorithm = request.algorithm if request.algorithm != "auto" else self._fastest(terms)
        ranked: Ranked = []
        for starts, required, filters in split_conditions(
            queries, batch, self.snapshot, has_kernel=algorithm == "maxscore"
        ):
            own = terms if starts is terms.starts else terms._replace(starts=starts)
            allowed = request.allowed
            if filters:
                allowed = allowed.narrowed(self._satisfying(filters))
            if algorithm == "exhaustive":
                ranked += exhaustive.search(
                    self.snapshot, request.scorer, own, frequencies, request.k, allowed.mask
                )
            else:
                scope = self._pruner.scope(request.scorer, allowed.bits)
                ranked += self._pruner.rank(scope, own, required, request.k, algorithm == "wand")
        return ranked

    def _look_up(self, batch: QueryBatch, scorer: Scorer) -> tuple[QueryTerms, Frequencies]:
        numbers, found = self.snapshot.look_up(batch.terms)
        weights = self._weigher.weights(scorer, found)
        if batch.factors is not None and batch.replaced is not None:
            weights = batch.factors * np.where(batch.replaced, 1, weights)
            checked.check_size(weights, scorer)
        return QueryTerms(batch.starts, batch.tokens, numbers, found.df, weights), found

    def _fastest(self, terms: QueryTerms) -> str:
        """The one place where a search decides between NumPy and compiled code."""
        is_small = jit.is_interpreting() and jit.spend(exhaustive.cost(self.snapshot, terms))
        return "exhaustive" if is_small else "maxscore"
