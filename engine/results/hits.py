"""A ranked list, and one entry of it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ..documents import PAGED_TYPES, Document, field_text, id_text
from ..errors import UsageError
from ..jit.arrays import I64
from ..parameters import check_range
from ..query.parse import Queries
from ..query.query import Query, QueryLike
from ..scoring import Scorer, as_scorer
from ..scoring.spec import frozen
from ..statistics import Statistics
from .excerpts import Excerpt, code_excerpt, page_excerpt, prose_excerpt
from .highlight import Highlighter, Snippet
from .locations import Location, file_of, locate
from .stretches import Span

_PAGE = 10
_WIDEST = 2**31  # characters, more than any document has


class Hits(Sequence["Hit"]):
    """Documents of one collection, best first. Ids and stored documents are read when first used."""

    __slots__ = (
        "_ids",
        "_is_rescored",
        "_number",
        "_pages",
        "_queries",
        "_query",
        "_scorer",
        "docs",
        "scores",
        "statistics",
    )

    statistics: Statistics
    docs: I64
    scores: NDArray[np.floating[Any]]
    _scorer: Scorer | None
    _is_rescored: bool
    _queries: Queries  # of the call that found these hits
    _number: int  # of their own query among those
    _query: Query | None
    _ids: list[str] | None
    _pages: "dict[int, _Page] | None"

    def __init__(
        self,
        statistics: Statistics,
        query: QueryLike,
        docs: I64,
        scores: NDArray[np.floating[Any]],
        scorer: Scorer | None = None,
    ) -> None:
        if not isinstance(statistics, Statistics):
            raise UsageError(f"hits need statistics, such as index.statistics, not {statistics!r:.60}")
        queries = (Query.of(query, statistics.analyzer),)
        docs = statistics.checked(docs).copy()
        Hits.found(statistics, queries, 0, docs, _checked_scores(scores, len(docs)), scorer, self)

    @staticmethod
    def found(
        statistics: Statistics,
        queries: Queries,
        number: int,
        docs: I64,
        scores: NDArray[np.floating[Any]],
        scorer: Scorer | None,
        into: "Hits | None" = None,
    ) -> "Hits":
        """Without checks or copies, for arrays that are the engine's own."""
        hits = Hits.__new__(Hits) if into is None else into
        hits.statistics = statistics
        hits.docs = docs
        hits.scores = scores
        hits._scorer = scorer
        hits._is_rescored = False
        hits._queries = queries
        hits._number = number
        hits._query = hits._ids = hits._pages = None
        return hits

    @property
    def scorer(self) -> Scorer | None:
        """The first stage's, if it was one of ours."""
        return None if self._scorer is None else frozen(self._scorer)

    @property
    def query(self) -> Query:
        if self._query is None:
            self._query = self._queries[self._number]
        return self._query

    @property
    def ids(self) -> list[str]:
        return self._kept_ids().copy()

    def _kept_ids(self) -> list[str]:
        if self._ids is None:
            self._ids = self.statistics.ids(self.docs)
        return self._ids

    @property
    def documents(self) -> list[Document]:
        return [
            _copied(document)
            for rank in range(0, len(self), _PAGE)
            for document in self._page(rank).documents
        ]

    def _page(self, rank: int) -> "_Page":
        if self._pages is None:
            self._pages = {}
        first = rank - rank % _PAGE
        if first not in self._pages:
            self._pages[first] = _Page(self, first)
        return self._pages[first]

    def is_scored_by(self, spec: str) -> bool:
        """Whether the scores are still those of this scorer."""
        return not self._is_rescored and self._scorer is not None and self._scorer == as_scorer(spec)

    def take(self, ranks: I64 | slice, scores: NDArray[np.floating[Any]] | None = None) -> "Hits":
        """The hits at these ranks, in that order, with their own scores or with new ones."""
        try:
            docs = self.docs[ranks].copy()
        except (IndexError, TypeError, ValueError) as error:
            raise UsageError(f"cannot take these ranks of {len(self)} hits: {error}") from None
        if docs.ndim != 1:
            raise UsageError("ranks are a list of whole numbers, or a slice")
        is_rescored = self._is_rescored or scores is not None
        scores = self.scores[ranks].copy() if scores is None else _checked_scores(scores, len(docs))
        taken = Hits.found(self.statistics, self._queries, self._number, docs, scores, self._scorer)
        taken._query, taken._is_rescored = self._query, is_rescored
        return taken

    def without(self, id: str | int) -> "Hits":
        """All hits but the one with this id."""
        return self.take(np.flatnonzero(self.docs != self.statistics.numbers([id_text(id)])[0]))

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


def _checked_scores(given: Any, count: int) -> NDArray[np.floating[Any]]:
    try:
        scores = np.array(given)
    except ValueError:  # rows of several lengths
        scores = np.array(None)
    if scores.shape != (count,) or scores.dtype.kind not in "fiu":
        raise UsageError(f"scores must be {count} numbers, one for each hit")
    return scores if scores.dtype.kind == "f" else scores.astype(np.float64)


def _checked_width(width: int) -> int:
    if type(width) is not int or width < 1:
        check_range("width", width, 1, np.inf)
    return int(min(width, _WIDEST))


def _copied(value: Any) -> Any:
    """The caller may change it. Far quicker than `deepcopy`."""
    if type(value) is dict:
        copy = value.copy()
        for key, item in value.items():
            if type(item) is not str:
                copy[key] = _copied(item)
        return copy
    return list(map(_copied, value)) if type(value) is list else value


class _Page:
    """Neighbouring hits. They are usually shown together, and reading them together is much cheaper."""

    def __init__(self, hits: Hits, first: int) -> None:
        self._statistics = hits.statistics
        self._query = hits.query
        self._docs = hits.docs[first : first + _PAGE]
        self.documents = hits.statistics.documents(self._docs)
        self._texts = [
            field_text(document, name) for document in self.documents for name in hits.statistics.fields
        ]

    @cached_property
    def highlighter(self) -> Highlighter:
        return Highlighter(self._statistics, self._docs, self.documents, self._texts, self._query)


class Hit:
    __slots__ = ("_hits", "_rank")

    def __init__(self, hits: Hits, rank: int) -> None:
        self._hits = hits
        self._rank = rank

    @property
    def id(self) -> str:
        return self._hits._kept_ids()[self._rank]

    @property
    def score(self) -> float:
        return float(self._hits.scores[self._rank])

    @property
    def document(self) -> Document:
        document: Document = _copied(self._hits._page(self._rank).documents[self._rank % _PAGE])
        return document

    def highlights(self) -> dict[str, list[Span]]:
        """For each field that matches, where the query's terms stand in its text, in characters."""
        return self._hits._page(self._rank).highlighter.highlights(self._rank % _PAGE)

    def snippet(self, width: int = 200) -> Snippet:
        """The stretch of about `width` characters that shows the most of the query, title aside."""
        return self._hits._page(self._rank).highlighter.snippet(self._rank % _PAGE, _checked_width(width))

    def excerpt(self, width: int = 200) -> Excerpt:
        """The snippet as people read it: code in whole lines, and prose without its markup."""
        snippet = self.snippet(width)
        page = self._hits._page(self._rank)
        row = self._rank % _PAGE
        kind = file_of(page.documents[row]).get("type")
        if snippet.field == "text" and kind in PAGED_TYPES:
            return page_excerpt(snippet)
        if snippet.field != "text" or kind not in ("code", "markdown", "rst"):
            return Excerpt.of(snippet)
        width = _checked_width(width)
        text = field_text(page.documents[row], "text")
        best = page.highlighter.best_match(row, width)
        matches = page.highlighter.matches(row, "text")
        if kind == "code":
            return code_excerpt(text, best, matches, width)
        return prose_excerpt(kind, text, snippet, best, matches, width)

    def location(self, width: int = 200) -> Location:
        """Where in its file the best match of `snippet(width)` lies, or else where the text starts."""
        width = _checked_width(width)
        page = self._hits._page(self._rank)
        row = self._rank % _PAGE
        if not (file := file_of(page.documents[row])):
            return Location()
        offset = page.highlighter.best_match(row, width)[0] if self.snippet(width).field == "text" else 0
        return locate(file, field_text(page.documents[row], "text"), offset)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and (self.id, self.score) == (other.id, other.score)

    def __hash__(self) -> int:
        return hash((self.id, self.score))

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.6f})"
