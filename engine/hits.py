"""A ranked list, and one entry of it."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from .arrays import I64
from .documents import Document, field_text
from .highlight import Snippet, Span, best_snippet, find_matches
from .query import Query
from .scoring import Scorer
from .statistics import Statistics


class Hits(Sequence["Hit"]):
    """Documents of one collection, best first. Ids and stored documents are read when first used."""

    __slots__ = ("_documents", "_ids", "_query", "docs", "scorer", "scores", "statistics")

    def __init__(
        self,
        statistics: Statistics,
        query: Query | str,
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
        self._documents: list[Document] | None = None

    @property
    def query(self) -> Query:
        if isinstance(self._query, str):
            self._query = Query.plain(self._query, self.statistics.analyzer)
        return self._query

    @property
    def ids(self) -> list[str]:
        if self._ids is None:
            self._ids = self.statistics.ids(self.docs)
        return self._ids

    @property
    def documents(self) -> list[Document]:
        if self._documents is None:
            self._documents = self.statistics.documents(self.docs)
        return self._documents

    def take(self, ranks: I64 | slice, scores: NDArray[np.floating[Any]] | None = None) -> "Hits":
        """The hits at these ranks, in that order, with their own scores or with new ones."""
        scores = self.scores[ranks] if scores is None else scores
        return Hits(self.statistics, self._query, self.docs[ranks], scores, self.scorer)

    def without(self, id: str) -> "Hits":
        """All hits but the one with this id."""
        return self.take(np.flatnonzero(self.docs != self.statistics.numbers([id])[0]))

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


class Hit:
    __slots__ = ("_document", "_hits", "_rank")

    def __init__(self, hits: Hits, rank: int) -> None:
        self._hits = hits
        self._rank = rank
        self._document: Document | None = None

    @property
    def id(self) -> str:
        return self._hits.ids[self._rank]

    @property
    def score(self) -> float:
        return float(self._hits.scores[self._rank])

    @property
    def document(self) -> Document:
        if self._document is None:
            (self._document,) = self._hits.statistics.documents(self._hits.docs[self._rank : self._rank + 1])
        return self._document

    def highlights(self) -> dict[str, list[Span]]:
        """For each field that matches, where the query's terms stand in its text, in characters."""
        statistics, query = self._hits.statistics, self._hits.query
        found = {
            name: find_matches(field_text(self.document, name), query, statistics.analyzer).spans()
            for name in statistics.fields
        }
        return {name: spans for name, spans in found.items() if spans}

    def snippet(self, width: int = 200) -> Snippet:
        """The stretch of about `width` characters that shows the most of the query, title aside."""
        statistics = self._hits.statistics
        texts = {name: text for name in statistics.fields if (text := field_text(self.document, name))}
        body = {name: text for name, text in texts.items() if name.lower() != "title"}
        return best_snippet(body or texts, self._hits.query, statistics.analyzer, width)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and (self.id, self.score) == (other.id, other.score)

    def __hash__(self) -> int:
        return hash((self.id, self.score))

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.6f})"
