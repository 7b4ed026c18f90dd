"""The ways to search a collection, whether it is one index or several."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .analysis import Analyzer
from .documents import Document, id_text, id_texts
from .errors import UsageError
from .index.snapshot import Snapshot
from .jit.arrays import Bool
from .query.filters import Where
from .query.parse import parse_query
from .query.query import Query, QueryLike
from .results.explain import Explanation, explain
from .results.hits import Hits
from .scoring import Scorer, parse_scorer
from .scoring.spec import frozen
from .search.advice import NoHits, why_no_hits
from .search.feedback import Feedback, as_feedback
from .search.searcher import Searcher


class Searchable:
    _searcher: Searcher
    _scorer_spec = "bm25"  # of the default scorer

    @property
    def default_scorer(self) -> Scorer:
        """The scorer of searches that name none."""
        return parse_scorer(self._scorer_spec)

    @property
    def statistics(self) -> Snapshot:
        return self._searcher.snapshot

    @property
    def analyzer(self) -> Analyzer:
        return self.statistics.analyzer

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields that are searched."""
        return self.statistics.fields

    def __len__(self) -> int:
        return self.statistics.totals.documents

    def search(
        self,
        query: QueryLike,
        k: int = 10,
        scorer: Scorer | str | None = None,
        algorithm: str = "auto",
        *,
        where: Where | None = None,
        syntax: bool = False,
        fuzzy: bool = False,
        feedback: Feedback | str | None = None,
        relevant: Iterable[str] | None = None,
    ) -> Hits:
        """The best `k` of the documents that hold a term of the query: text, or words and their weights.

        `fuzzy` searches for near spellings and completions of words that the index lacks.
        `feedback` expands the query from the `relevant` ids, or else from the hits of a first search.
        """
        if feedback is None and relevant is None:
            searcher = self._ready()
            return searcher.search(
                (query,), searcher.request(k, self._scorer(scorer), algorithm, where, 1), syntax, fuzzy
            )[0]
        if relevant is not None:
            marked = _marked(self.statistics, parse_query(query, self.statistics, syntax, fuzzy), relevant)
            method = as_feedback("rsj" if feedback is None else feedback)
            if method.docs != type(method).docs:
                raise UsageError(
                    "docs= counts the hits of a first search, so it does not go with relevant ids"
                )
            query = method.expand(marked)
            feedback = None
        return self.search_many(
            [query], k, scorer, algorithm, where=where, syntax=syntax, fuzzy=fuzzy, feedback=feedback
        )[0]

    def search_many(
        self,
        queries: Iterable[QueryLike],
        k: int = 10,
        scorer: Scorer | str | None = None,
        algorithm: str = "auto",
        threads: int = 1,
        *,
        where: Where | None = None,
        syntax: bool = False,
        fuzzy: bool = False,
        feedback: Feedback | str | None = None,
    ) -> list[Hits]:
        """The same hits as `search` gives each query, sooner."""
        if isinstance(queries, str | bytes | Mapping) or not isinstance(queries, Iterable):
            raise UsageError("search_many takes a list of queries; for one, use search")
        searcher = self._ready()
        given = list(queries)
        request = searcher.request(k, self._scorer(scorer), algorithm, where, threads)
        if feedback is not None:
            method = as_feedback(feedback)
            first = searcher.search(given, request._replace(k=method.docs), syntax, fuzzy)
            given = [method.expand(hits) for hits in first]
        return searcher.search(given, request, syntax, fuzzy)

    def searchable_statistics(self) -> Snapshot:
        """`statistics`, or an error if a search of them would miss matches."""
        return self._ready().snapshot

    def _ready(self) -> Searcher:
        return self._searcher

    def _scorer(self, scorer: Scorer | str | None) -> Scorer:
        """Hits are explained by the scorer as it was when they were found."""
        return frozen(self._scorer_spec if scorer is None else scorer)

    def _matches(
        self, query: QueryLike | None, where: Where | None, syntax: bool, fuzzy: bool
    ) -> tuple[Snapshot, Bool]:
        searcher = self._ready()
        analysed = None if query is None else parse_query(query, searcher.snapshot, syntax, fuzzy)
        return searcher.snapshot, searcher.matches(analysed, where)

    def count(
        self,
        query: QueryLike | None = None,
        *,
        where: Where | None = None,
        syntax: bool = False,
        fuzzy: bool = False,
    ) -> int:
        """How many documents match, at any depth."""
        return int(np.count_nonzero(self._matches(query, where, syntax, fuzzy)[1]))

    def value_counts(
        self,
        field: str,
        query: QueryLike | None = None,
        *,
        where: Where | None = None,
        syntax: bool = False,
        fuzzy: bool = False,
    ) -> dict[Any, int]:
        """How many of the matching documents hold each value of a stored field, the commonest first."""
        from .query.filters.where import value_counts

        snapshot, matches = self._matches(query, where, syntax, fuzzy)
        return value_counts(snapshot, field, matches)

    def why_no_hits(
        self, query: QueryLike, *, where: Where | None = None, syntax: bool = False, fuzzy: bool = False
    ) -> NoHits:
        """For a search that found nothing: the reason, and perhaps a better spelling."""
        searcher = self._ready()
        analysed = parse_query(query, searcher.snapshot, syntax, fuzzy)
        if searcher.matches(analysed, where).any():
            return NoHits("The search does have hits.")
        return why_no_hits(searcher, analysed, where)

    def explain(
        self,
        query: QueryLike,
        id: str,
        scorer: Scorer | str | None = None,
        *,
        syntax: bool = False,
        fuzzy: bool = False,
    ) -> Explanation:
        """How the document's score comes about, by term and field."""
        snapshot = self._ready().snapshot
        chosen = self._scorer(scorer)
        chosen.check_fields(snapshot.fields)
        marked = _marked(snapshot, parse_query(query, snapshot, syntax, fuzzy), [id])
        return explain(snapshot, marked.query, chosen, marked.docs)[0]

    def get(self, id: str | int) -> Document | None:
        """The stored document with this id."""
        snapshot = self.statistics
        docs = snapshot.numbers([id_text(id)])
        return snapshot.documents(docs)[0] if docs[0] >= 0 else None

    def __contains__(self, id: str | int) -> bool:
        return bool(self.statistics.numbers([id_text(id)])[0] >= 0)


def explain_hits(hits: Hits) -> list[Explanation]:
    """The first-stage score of each hit of a search, by term and field."""
    if not isinstance(hits.statistics, Snapshot) or hits.scorer is None:
        raise UsageError("only the scores of a search in our own index can be explained")
    return explain(hits.statistics, hits.query, hits.scorer, hits.docs)


def _marked(snapshot: Snapshot, query: Query, ids: Iterable[str]) -> Hits:
    """These documents as equally good hits for the query."""
    names = list(dict.fromkeys(id_texts(ids)))
    docs = snapshot.numbers(names)
    if (docs < 0).any():
        raise UsageError(f"the index has no document with the id {names[docs.argmin()]!r:.80}")
    return Hits(snapshot, query, docs, np.ones(len(docs)))
