"""From queries to hits, for one snapshot."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ..arrays import F32, I64, U8, Bool
from ..conditions import AllOf, AnyOf, Condition, Phrase, conjuncts
from ..errors import UsageError
from ..filters import Where, filtered, parse_where
from ..hits import Hits
from ..index.snapshot import Snapshot
from ..jit import prefers_interpreter
from ..query import Query, QueryLike, check_text
from ..scoring import Scorer, checked
from ..scoring.spec import IMMUTABLE
from ..scoring.state import copied
from ..statistics import Frequencies
from ..structured import structured_queries, structured_query
from ..syntax import plain_words
from . import exhaustive
from .batch import Batch, all_required, analysed, many_texts, one_text
from .matching import Matcher, to_mask
from .plan import Queries
from .pruning import Pruner, Ranked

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


def check_count(name: str, value: int, least: int) -> int:
    if (type(value) is not int and (type(value) is bool or not isinstance(value, Integral))) or value < least:
        raise UsageError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


class Searcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._pruner = Pruner(snapshot)
        self._filters: dict[str, Allowed] = {}

    @cached_property
    def _live(self) -> Allowed:
        return Allowed.of(self.snapshot.live)

    def allowed(self, where: Where | None) -> Allowed:
        if where is None:
            return self._live
        tests = parse_where(where)
        key, kept = repr(tests), self._filters
        if key not in kept:
            passing = self._live.narrowed(to_mask(self.snapshot, filtered(self.snapshot, tests)))
            self._filters = kept = dict(list(kept.items())[1 - _KEPT_FILTERS :]) | {key: passing}
        return kept[key]

    def request(self, k: int, scorer: Scorer, algorithm: str, where: Where | None, threads: int) -> Request:
        if algorithm not in ALGORITHMS:
            raise UsageError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
        scorer.check_fields(self.snapshot.fields)
        k = min(check_count("k", k, 0), self.snapshot.totals.documents)
        algorithm = algorithm if scorer.is_separable else "exhaustive"
        return Request(k, scorer, algorithm, self.allowed(where), check_count("threads", threads, 1))

    def matches(self, query: Query | None, where: Where | None) -> Bool:
        """For each document, whether it is a hit at any depth. Without a query, whether it passes `where`."""
        allowed, found = self.allowed(where).mask, np.ones(self.snapshot.bases[-1], np.bool_)
        if query is not None:
            any_term = AnyOf(tuple(Phrase((term,)) for term in query.term_weights()))
            found = self._satisfying([any_term, *conjuncts(query.condition)])
        return found if allowed is None else found & allowed

    def _satisfying(self, conditions: list[Condition]) -> Bool:
        return to_mask(self.snapshot, Matcher(self.snapshot).matching(AllOf(tuple(conditions))))

    def search(self, queries: Sequence[QueryLike], request: Request, syntax: bool = False) -> list[Hits]:
        if request.threads == 1 or len(queries) < 2:
            return self._search_syntax(queries, request) if syntax else self._search(queries, request)
        from concurrent.futures import ThreadPoolExecutor

        # Dealt in turn, shares cost about alike. More of them would lose more to the GIL than they gain.
        count, alone = min(len(queries), request.threads), request._replace(threads=1)
        found: list[Any] = [None] * len(queries)
        with ThreadPoolExecutor(count - 1) as pool:
            others = [
                pool.submit(self.search, queries[first::count], alone, syntax) for first in range(1, count)
            ]
            found[::count] = self.search(queries[::count], alone, syntax)
            for first, share in enumerate(others, 1):
                found[first::count] = share.result()
        return found

    def search_text(self, text: str, request: Request) -> Hits:
        """The commonest call, by the shortest way."""
        check_text(text)
        ((docs, scores),) = self._rank(one_text(text, self.snapshot.analyzer), request)
        return Hits.__new__(Hits)._fill(self.snapshot, text, docs, scores, _kept(request.scorer))

    def _hits(self, queries: Iterable[Any], ranked: Ranked, request: Request) -> list[Hits]:
        snapshot, scorer = self.snapshot, _kept(request.scorer)
        return [
            Hits.__new__(Hits)._fill(snapshot, query, docs, scores, scorer)
            for query, (docs, scores) in zip(queries, ranked, strict=True)
        ]

    def _search(self, queries: Sequence[QueryLike], request: Request) -> list[Hits]:
        analyzer, texts = self.snapshot.analyzer, [query for query in queries if isinstance(query, str)]
        if len(texts) < len(queries):
            analysed_queries = [Query.of(query, analyzer) for query in queries]
            return self._hits(analysed_queries, self._rank_analysed(analysed_queries, request), request)
        for text in texts:
            check_text(text)
        batch = one_text(texts[0], analyzer) if len(texts) == 1 else many_texts(analyzer.analyze(texts))
        return self._hits(texts, self._rank(batch, request), request)

    def _search_syntax(self, queries: Sequence[QueryLike], request: Request) -> list[Hits]:
        """Plain conjunctions and phrases skip the parser, which would take longer than their search."""
        snapshot, texts = self.snapshot, {n: q for n, q in enumerate(queries) if isinstance(q, str)}
        plain = (
            {n: words for n, text in texts.items() if (words := plain_words(text))}
            if _has_kernel(request)
            else {}
        )
        found: dict[int, Hits] = {}
        if plain:
            is_phrase = np.array([texts[n][0] == '"' for n in plain])
            batch = all_required(snapshot.analyzer.analyze(list(plain.values())), is_phrase)
            later = (partial(structured_query, texts[n], snapshot) for n in plain)
            found.update(zip(plain, self._hits(later, self._rank(batch, request), request), strict=True))
        if others := [n for n in range(len(queries)) if n not in plain]:
            parsed = iter(structured_queries([texts[n] for n in others if n in texts], snapshot))
            given = [next(parsed) if n in texts else queries[n] for n in others]
            found.update(zip(others, self._search(given, request), strict=True))
        return [found[n] for n in range(len(queries))]

    def _rank_analysed(self, queries: list[Query], request: Request) -> Ranked:
        """Required terms and phrases go to the conjunction kernel. Other conditions become a filter."""
        if not request.scorer.is_separable and any(query.replaces_idf for query in queries):
            raise UsageError(f"{request.scorer} has no IDF that relevance weights could replace")
        has_kernel = _has_kernel(request)
        required: list[list[Phrase]] = []
        groups: dict[tuple[bool, int], tuple[list[int], list[Condition]]] = {}
        for number, query in enumerate(queries):
            phrases, others = _split(query) if has_kernel else ([], conjuncts(query.condition))
            required.append(phrases)
            groups.setdefault((bool(phrases), number if others else -1), ([], others))[0].append(number)
        ranked: dict[int, tuple[I64, F32]] = {}
        for (has_phrases, _), (numbers, others) in groups.items():
            own = (
                request._replace(allowed=request.allowed.narrowed(self._satisfying(others)))
                if others
                else request
            )
            batch = analysed(
                [queries[n] for n in numbers], self.snapshot, [required[n] for n in numbers if has_phrases]
            )
            ranked.update(zip(numbers, self._rank(batch, own), strict=True))
        return [ranked[number] for number in range(len(queries))]

    def _rank(self, batch: Batch, request: Request) -> Ranked:
        snapshot, scorer, k, count = self.snapshot, request.scorer, request.k, len(batch.starts) - 1
        if not (k and snapshot.totals.nonempty and batch.terms):
            return [(np.zeros(0, np.int64), np.zeros(0, np.float32))] * count
        numbers, found = snapshot.look_up(batch.terms)
        df, cf = found
        if scorer.is_separable:
            known = Frequencies(np.maximum(df, 1), np.maximum(cf, 1)) if 0 in df.tolist() else found
            weights = checked.weight(scorer, known, snapshot)
        else:
            weights = np.ones(len(df))
        if batch.factors is not None and batch.replaced is not None:
            weights = batch.factors * np.where(batch.replaced, 1, weights)
            checked.check_size(weights, scorer)
        queries = Queries(batch.starts, batch.tokens, numbers, df, np.ascontiguousarray(weights, np.float64))
        if request.algorithm == "exhaustive" or (request.algorithm == "auto" and self._is_small(queries)):
            return [
                exhaustive.search(snapshot, scorer, queries, cf, q, k, request.allowed.mask)
                for q in range(count)
            ]
        scope = self._pruner.scope(scorer, request.allowed.bits)
        return self._pruner.rank(scope, queries, batch.needs, k, request.algorithm == "wand")

    def _is_small(self, queries: Queries) -> bool:
        """Whether a short-lived process is done sooner without loading the kernels."""
        if not prefers_interpreter(0):
            return False
        per_query, postings = 100 + self.snapshot.bases[-1] / 500, queries.df[queries.tokens].sum()
        return prefers_interpreter(
            per_query * len(queries.starts) + 100 * len(queries.tokens) + postings / 25
        )


def _kept(scorer: Scorer) -> Scorer:
    """Hits are explained by the scorer as it was when they were found."""
    return scorer if type(scorer) in IMMUTABLE else copied(scorer)


def _has_kernel(request: Request) -> bool:
    """Whether required terms can go to the conjunction kernel."""
    return request.algorithm == "maxscore" or (request.algorithm == "auto" and not prefers_interpreter(0))


def _split(query: Query) -> tuple[list[Phrase], list[Condition]]:
    """The required phrases of scored terms, and the query's other conditions."""
    phrases: list[Phrase] = []
    others: list[Condition] = []
    scored = query.term_weights().keys()
    for part in conjuncts(query.condition):
        if isinstance(part, Phrase) and scored >= set(part.terms):
            phrases.append(part)
        else:
            others.append(part)
    return phrases, others
