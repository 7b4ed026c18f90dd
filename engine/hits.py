"""A ranked list, and one entry of it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from .arrays import I64
from .documents import Document, field_text
from .highlight import Highlighter, Snippet, Span
from .query import Query
from .scoring import Scorer
from .statistics import Statistics

_PAGE = 10


class Hits(Sequence["Hit"]):
    """Documents of one collection, best first. Ids and stored documents are read when first used."""

    __slots__ = ("_ids", "_pages", "_query", "docs", "scorer", "scores", "statistics")

    def __init__(
        self,
        statistics: Statistics,
        query: Query | str | Callable[[], Query],  # text, or a function, is analysed when needed
        docs: I64,
        scores: NDArray[np.floating[Any]],
        scorer: Scorer | None = None,
    ) -> None:
        self.scorer = scorer  # the first stage's, if it was one of ours
        self.statistics = statistics
        self.docs = docs
        self.scores = scores
        self._query = query
        self._ids: list[str] | None = None
        self._pages: dict[int, _Page] | None = None

    @property
    def query(self) -> Query:
        self._query = Query.of(self.given_query, self.statistics.analyzer)
        return self._query

    @property
    def given_query(self) -> Query | str:
        """The query, without analysing it if it is plain text."""
        if callable(self._query):
            self._query = self._query()
        return self._query

    @property
    def ids(self) -> list[str]:
        if self._ids is None:
            self._ids = self.statistics.ids(self.docs)
        return self._ids

    @property
    def documents(self) -> list[Document]:
        return [document for rank in range(0, len(self), _PAGE) for document in self._page(rank).documents]

    def _page(self, rank: int) -> "_Page":
        if self._pages is None:
            self._pages = {}
        first = rank - rank % _PAGE
        if first not in self._pages:
            self._pages[first] = _Page(self, first)
        return self._pages[first]

    def take(self, ranks: I64 | slice, scores: NDArray[np.floating[Any]] | None = None) -> "Hits":
        """The hits at these ranks, in that order, with their own scores or with new ones."""
        scores = self.scores[ranks] if scores is None else scores
        return Hits(self.statistics, self._query, self.docs[ranks], scores, self.scorer)

    def without(self, id: str) -> "Hits":
        """All hits but the one with this id."""
        return self.take(np.flatnonzero(self.docs != self.statistics.numbers([id])[0]))

    def __reduce__(self) -> tuple[Callable[..., "Hits"], tuple[Any, ...]]:
        """A worker can return hits. They take their ids and documents along, but not the index."""
        from .detached import detached_hits

        analyzer, fields = self.statistics.analyzer, self.statistics.fields
        return detached_hits, (
            self.ids,
            self.documents,
            self.scores,
            self.query,
            self.scorer,
            analyzer,
            fields,
        )

    def __len__(self) -> int:
        return len(self.docs)

    @overload
    def __getitem__(self, rank: int) -> "Hit": ...
    @overload
    def __getitem__(self, rank: slice) -> "Hits": ...
    def __getitem__(self, rank: int | slice) -> "Hit | Hits":
        return self.take(rank) if isinstance(rank, slice) else Hit(self, range(len(self))[rank])

    def __iter__(self) -> Iterator["Hit"]:
        return (Hit(self, rank) for rank in range(len(self)))

    def __repr__(self) -> str:
        shown = ", ".join(f"{hit.id!r}: {hit.score:.4f}" for hit in self[:5])
        return f"Hits({shown}{f', and {len(self) - 5} more' if len(self) > 5 else ''})"


class _Page:
    """Neighbouring hits. They are usually shown together, and reading them together is much cheaper."""

    def __init__(self, hits: Hits, first: int) -> None:
        self._statistics, self._query, self._docs = (
            hits.statistics,
            hits.given_query,
            hits.docs[first : first + _PAGE],
        )
        self.documents = hits.statistics.documents(self._docs)
        self._texts = [
            field_text(document, name) for document in self.documents for name in hits.statistics.fields
        ]

    @cached_property
    def highlighter(self) -> Highlighter:
        query = self._query
        terms = self._statistics.analyzer.terms(query) if isinstance(query, str) else query.term_weights()
        return Highlighter(self._statistics, self._docs, self._texts, list(dict.fromkeys(terms)))


class Hit:
    __slots__ = ("_hits", "_rank")

    def __init__(self, hits: Hits, rank: int) -> None:
        self._hits = hits
        self._rank = rank

    @property
    def id(self) -> str:
        return self._hits.ids[self._rank]

    @property
    def score(self) -> float:
        return float(self._hits.scores[self._rank])

    @property
    def document(self) -> Document:
        return self._hits._page(self._rank).documents[self._rank % _PAGE]

    def highlights(self) -> dict[str, list[Span]]:
        """For each field that matches, where the query's terms stand in its text, in characters."""
        return self._hits._page(self._rank).highlighter.highlights(self._rank % _PAGE)

    def snippet(self, width: int = 200) -> Snippet:
        """The stretch of about `width` characters that shows the most of the query, title aside."""
        return self._hits._page(self._rank).highlighter.snippet(self._rank % _PAGE, max(int(width), 1))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and (self.id, self.score) == (other.id, other.score)

    def __hash__(self) -> int:
        return hash((self.id, self.score))

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.6f})"
