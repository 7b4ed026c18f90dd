"""What axioms know of one ranked list."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from axiomsearch.engine.analysis.analyzer import Analysis
from axiomsearch.engine.analysis.stems import remembering
from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import F64, I64, Bool
from axiomsearch.engine.results.hits import Hits
from axiomsearch.engine.statistics import FieldSizes, Occurrences, TermVectors

T = TypeVar("T")

MAX_DEPTH = 2000  # time and memory grow with the square of the depth


class Features:
    """Arrays over n hits and m distinct query terms. Each is computed on first use, for one call."""

    def __init__(self, hits: Hits) -> None:
        if len(require_hits(hits)) > MAX_DEPTH:
            raise UsageError(
                f"axioms compare at most {MAX_DEPTH} hits, not {len(hits)}; pass hits[:{MAX_DEPTH}]"
            )
        self.hits = hits
        self.size = len(hits)
        self._shared: dict[Hashable, Any] = {}

    def shared(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(self, *arguments)`, evaluated once however many axioms ask."""
        key = compute, arguments
        if key not in self._shared:
            self._shared[key] = compute(self, *arguments)
        result: T = self._shared[key]
        return result

    @cached_property
    def terms(self) -> list[str]:
        """The distinct query terms, in order of first appearance."""
        return list(dict.fromkeys(self.hits.query.terms))

    @cached_property
    def repeats(self) -> I64:
        """How often the query holds each term."""
        return np.array(list(Counter(self.hits.query.terms).values()), np.int64)

    @cached_property
    def idf(self) -> F64:
        """ln(N / df) of each term, and 0 for one that the collection lacks."""
        statistics = self.hits.statistics
        df = statistics.frequencies(self.terms).df
        ratios: F64 = np.divide(statistics.totals.documents, df, out=np.ones(len(df)), where=df > 0)
        return np.log(ratios)

    @cached_property
    def scores(self) -> F64:
        if not has_scores(self.hits):
            raise UsageError("LB1 and SCORE compare retrieval scores, and these hits have none")
        return self.hits.scores.astype(np.float64)

    @cached_property
    def field_sizes(self) -> FieldSizes:
        return self.hits.statistics.field_sizes(self.hits.docs)

    @cached_property
    def lengths(self) -> I64:
        lengths: I64 = self.field_sizes.lengths.sum(axis=1)
        return lengths

    @cached_property
    def vocabulary_sizes(self) -> I64:
        return self.hits.statistics.vocabulary_sizes(self.hits.docs)

    @cached_property
    def occurrences(self) -> Occurrences:
        return self.hits.statistics.occurrences(self.hits.docs, self.terms)

    @cached_property
    def term_vectors(self) -> TermVectors:
        return self.hits.statistics.term_vectors(self.hits.docs)

    @property
    def counts(self) -> I64:
        """n×m: how often each hit holds each term."""
        return self.occurrences.counts

    @cached_property
    def matched(self) -> I64:
        """How many of the terms each hit holds."""
        matched: I64 = np.count_nonzero(self.counts, axis=1)
        return matched

    @cached_property
    def complete(self) -> Bool:
        """Whether a hit holds every term. None does if the query is empty."""
        complete: Bool = self.matched == max(len(self.terms), 1)
        return complete

    @cached_property
    def covers(self) -> Bool:
        """n×n: whether hit i holds every query term that hit j holds."""
        present = (self.counts > 0).astype(np.float32)
        covers: Bool = present @ present.T == self.matched.astype(np.float32)
        return covers

    @cached_property
    def same_terms(self) -> Bool:
        """n×n: whether two hits hold the same query terms."""
        return self.covers & self.covers.T

    @cached_property
    def texts(self) -> list[str]:
        """The stored text of each field of each hit in turn."""
        return [text for fields in self.hits.statistics.texts(self.hits.docs) for text in fields]

    @cached_property
    def analysis(self) -> Analysis:
        """The tokens of `texts`."""
        return remembering(self.hits.statistics.analyzer).analyze(self.texts)

    def counts_by_term(self) -> dict[str, I64]:
        """The columns of `counts`, labelled for an explanation."""
        return {f"count of {term!r}": column for term, column in zip(self.terms, self.counts.T, strict=True)}


def has_scores(hits: Hits) -> bool:
    return bool(np.isfinite(hits.scores).all())


def require_hits(hits: object) -> Hits:
    if not isinstance(hits, Hits):
        raise UsageError(
            f"expected Hits, from a search or TextStatistics(texts).hits(query), not {type(hits).__name__}"
        )
    return hits
