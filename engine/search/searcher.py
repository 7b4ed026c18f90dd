"""From the text of queries to hits, for one snapshot."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple

import numpy as np

from ..arrays import F32, F64, I64, U8, Bool, offsets
from ..errors import UsageError
from ..hits import Hits
from ..index.snapshot import Snapshot
from ..jit import Table, prefers_interpreter
from ..query import Query, QueryLike, check_text
from ..scoring import Scorer
from ..statistics import Frequencies
from . import driver, exhaustive
from .plan import Lists, Queries
from .prepared import ScorerTables, lists_of, scorer_tables, scratch_for

ALGORITHMS = "auto", "maxscore", "wand", "exhaustive"

_KEPT_SCORERS = 8
_HITS_PER_CALL = 1 << 20  # bounds the buffers of one kernel call
_EVERYTHING = np.zeros(0, np.uint8)


class Allowed(NamedTuple):
    """The documents that a search may return."""

    mask: Bool | None
    bits: U8

    @classmethod
    def of(cls, mask: Bool | None) -> "Allowed":
        return cls(mask, _EVERYTHING if mask is None else np.packbits(mask, bitorder="little"))


class Request(NamedTuple):
    k: int
    scorer: Scorer
    algorithm: str
    allowed: Allowed


def check_count(name: str, value: int, least: int) -> int:
    if (type(value) is not int and not isinstance(value, Integral)) or value < least:
        raise UsageError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._tables: list[tuple[Scorer, ScorerTables]] = []

    @cached_property
    def live(self) -> Allowed:
        return Allowed.of(self.snapshot.live)

    @cached_property
    def _lists(self) -> Table[Lists]:
        return Table(lists_of(part.segment) for part in self.snapshot.parts)

    def request(self, k: int, scorer: Scorer, algorithm: str, allowed: Allowed | None = None) -> Request:
        if algorithm not in ALGORITHMS:
            raise UsageError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
        scorer.check_fields(self.snapshot.fields)
        k = min(check_count("k", k, 0), self.snapshot.totals.documents)
        return Request(k, scorer, algorithm if scorer.is_separable else "exhaustive", allowed or self.live)

    def search(self, text: QueryLike, request: Request) -> Hits:
        if not isinstance(text, str):
            return self._search_analysed([text], request, threads=1)[0]
        check_text(text)
        rows: dict[str, int] = {}
        tokens = [rows.setdefault(term, len(rows)) for term in self.snapshot.analyzer.terms(text)]
        layout = np.array([0, len(tokens), *tokens])
        ((docs, scores),) = self._rank(layout[:2], layout[2:], list(rows), request, threads=1)
        return Hits(self.snapshot, text, docs, scores, request.scorer)

    def _search_analysed(self, given: Sequence[QueryLike], request: Request, threads: int) -> list[Hits]:
        queries = [Query.of(query, self.snapshot.analyzer) for query in given]
        if any(query.replaces_idf for query in queries) and not request.scorer.is_separable:
            raise UsageError(f"{request.scorer} has no IDF that relevance weights could replace")
        weighted = [query.term_weights() for query in queries]
        terms = [term for weights in weighted for term in weights]
        starts = offsets([len(weights) for weights in weighted])
        factors = np.array([weight for weights in weighted for weight in weights.values()], np.float64)
        replaced = np.repeat([query.replaces_idf for query in queries], np.diff(starts))
        ranked = self._rank(starts, np.arange(len(terms)), terms, request, threads, (factors, replaced))
        return [
            Hits(self.snapshot, query, *found, request.scorer)
            for query, found in zip(queries, ranked, strict=True)
        ]

    def search_many(self, queries: Sequence[QueryLike], request: Request, threads: int) -> list[Hits]:
        texts = [query for query in queries if isinstance(query, str)]
        if len(texts) < len(queries):
            return self._search_analysed(queries, request, threads)
        for text in texts:
            check_text(text)
        analysis, snapshot = self.snapshot.analyzer.analyze(texts), self.snapshot
        rows: dict[str, int] = {}
        tokens = np.array([rows.setdefault(term, len(rows)) for term in analysis.terms], np.int64)[
            analysis.forms
        ]
        ranked = self._rank(analysis.firsts, tokens, list(rows), request, threads)
        return [
            Hits(snapshot, text, docs, scores, request.scorer)
            for text, (docs, scores) in zip(texts, ranked, strict=True)
        ]

    def _rank(
        self,
        starts: I64,
        tokens: I64,
        terms: list[str],
        request: Request,
        threads: int,
        given: tuple[F64, Bool] | None = None,
    ) -> list[tuple[I64, F32]]:
        """`given` is a weight for each term, and whether it replaces the scorer's or multiplies it."""
        snapshot, count = self.snapshot, len(starts) - 1
        if not (request.k and snapshot.totals.nonempty and terms):
            return [(np.zeros(0, np.int64), np.zeros(0, np.float32))] * count
        numbers, (df, cf) = snapshot.look_up(terms)
        weights = np.ones(len(df))
        if request.scorer.is_separable:
            weights = request.scorer.weight(Frequencies(np.maximum(df, 1), np.maximum(cf, 1)), snapshot)
            exhaustive.check_finite(weights, request.scorer)
        if given:
            weights = given[0] * np.where(given[1], 1, weights)
        queries = Queries(starts, tokens, numbers, df, np.ascontiguousarray(weights, np.float64))
        if request.algorithm == "exhaustive" or (request.algorithm == "auto" and self._is_small(queries)):
            scorer, k, allowed = request.scorer, request.k, request.allowed.mask
            return [exhaustive.search(snapshot, scorer, queries, cf, q, k, allowed) for q in range(count)]
        scope = driver.Scope(self._lists, *self._tables_of(request.scorer), request.allowed.bits)
        # Many more shares than threads, because queries differ widely in cost.
        share = max(1, min(_HITS_PER_CALL // request.k, count if threads == 1 else count // (16 * threads)))
        if share >= count:
            return _prune(scope, queries, request)
        shares = [
            queries._replace(starts=starts[first : first + share + 1]) for first in range(0, count, share)
        ]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(threads) as pool:
            return [
                hits for done in pool.map(lambda some: _prune(scope, some, request), shares) for hits in done
            ]

    def _is_small(self, queries: Queries) -> bool:
        """Whether a short-lived process is done sooner without loading the kernels."""
        if not prefers_interpreter(0):
            return False
        per_query = 100 + self.snapshot.bases[-1] / 500
        postings = queries.df[queries.tokens].sum()
        return prefers_interpreter(
            per_query * len(queries.starts) + 100 * len(queries.tokens) + postings / 25
        )

    def _tables_of(self, scorer: Scorer) -> ScorerTables:
        for known, tables in self._tables:
            if known is scorer or known == scorer:
                return tables
        tables = scorer_tables(self.snapshot, scorer)
        self._tables = [(scorer, tables), *self._tables[: _KEPT_SCORERS - 1]]
        return tables


def _prune(scope: driver.Scope, queries: Queries, request: Request) -> list[tuple[I64, F32]]:
    room = (len(queries.starts) - 1) * request.k
    ends, docs, scores = (
        np.zeros(len(queries.starts), np.int64),
        np.empty(room, np.int64),
        np.empty(room, np.float32),
    )
    scratch = scratch_for(len(queries.df), request.k)
    driver.search(
        scope, queries, scratch, request.k, driver.Results(ends, docs, scores), request.algorithm == "wand"
    )
    return [(docs[start:end], scores[start:end]) for start, end in pairwise(ends.tolist())]
