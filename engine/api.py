"""`Index`: create or open one, change it, and search it."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .analysis import Analyzer, get_analyzer
from .documents import id_texts
from .errors import StorageError, UsageError
from .feedback import Feedback, as_feedback
from .hits import Hits
from .index.commit import Commit, latest_commit
from .index.schema import Budget, Changes, Schema
from .index.snapshot import Snapshot
from .index.storage import MANIFEST, Folder, Memory, Storage, explained, is_index
from .query import Query, QueryLike
from .scoring import SCORERS, Scorer, as_scorer, parse_scorer
from .search.explain import Explanation, explain
from .search.searcher import Request, Searcher, check_count

if TYPE_CHECKING:
    from .index.writer import Writer

Location = str | os.PathLike[str]


class Index:
    """A searchable collection. It sees the commit that it opened, and its own; `refresh` shows others'."""

    def __init__(self, storage: Storage, commit: Commit, budget: Budget) -> None:
        """Use `create` or `open`."""
        self._storage, self._budget = storage, budget
        self._turn = threading.RLock()  # threads that share this object write one after another
        self.changes = Changes()  # made by this object's last commit
        self._show(commit)

    def _show(self, commit: Commit) -> None:
        self._commit, self._searcher = commit, Searcher(commit.snapshot)

    @classmethod
    def create(
        cls,
        path: Location | None,
        documents: Iterable[Mapping[str, Any]] = (),
        analyzer: str = "english",
        fields: Sequence[str] | None = None,
        overwrite: bool = False,
        memory_mb: int = Budget.memory_mb,
    ) -> "Index":
        """Index `documents` in a new folder, or in memory if `path` is None.

        With `overwrite`, an index at `path` is replaced once the new one is complete.
        """
        chosen = get_analyzer(analyzer)
        empty = Commit(chosen, chosen.fingerprint, Schema.of(fields))
        index = cls(Memory() if path is None else Folder(path), empty, Budget(memory_mb))
        with index._storage.claimed(overwrite):
            if MANIFEST not in index._storage.names():
                empty.publish(index._storage)  # a killed process leaves an empty index, not a damaged one
            index._apply(empty, lambda writer: writer.add(documents))
        return index

    @classmethod
    def open(cls, path: Location, memory_mb: int = Budget.memory_mb) -> "Index":
        storage = Folder(path)
        with explained("open", storage):
            if not is_index(path):
                raise StorageError(
                    f"{path} is not an index" if os.path.exists(path) else f"{path} does not exist"
                )
            return cls(storage, latest_commit(storage), Budget(memory_mb))

    def refresh(self) -> bool:
        """Move to the latest commit. Returns whether there was a newer one."""
        with self._turn, explained("open", self._storage):
            commit = latest_commit(self._storage, self._commit)
            is_newer = commit is not self._commit
            if is_newer:
                self._show(commit)
            return is_newer

    @property
    def path(self) -> Path | None:
        return self._storage.path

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

    def __repr__(self) -> str:
        return f"<Index {self.path or 'in memory'}: {len(self)} documents>"

    def add(self, documents: Iterable[Mapping[str, Any]]) -> Changes:
        """One atomic commit. A known id replaces its document."""
        self._commit.check_analyzer()
        return self._change(lambda writer: writer.add(documents))

    def delete(self, ids: Iterable[str | int] | str) -> Changes:
        """One atomic commit. Unknown ids are passed over."""
        names = id_texts(ids)
        return self._change(lambda writer: writer.delete(names))

    def compact(self) -> None:
        """Write the live documents anew, so that nothing deleted is left on disk."""
        self._change(lambda writer: writer.compact())

    def _change(self, work: Callable[["Writer"], None]) -> Changes:
        with self._turn, explained("write", self._storage), self._storage.locked():
            return self._apply(latest_commit(self._storage, self._commit), work)

    def _apply(self, base: Commit, work: Callable[["Writer"], None]) -> Changes:
        """Commit what `work` does to `base`. If it fails, nothing changes. The caller holds the lock."""
        from .index.writer import Writer

        try:
            writer = Writer(self._storage, base, self._budget)
            work(writer)
            self._show(writer.commit())
        finally:
            with suppress(StorageError, OSError):  # a damaged index keeps whatever it still holds
                self._storage.sweep(latest_commit(self._storage, self._commit).files)
        self.changes = writer.changes
        return writer.changes

    @property
    def default_scorer(self) -> Scorer:
        """The scorer of searches that name none."""
        return parse_scorer(self._commit.settings.get("scorer", "bm25"))

    def set_default_scorer(self, scorer: Scorer | str) -> None:
        """Store a built-in scorer, with its parameters, as the default."""
        chosen = as_scorer(scorer)
        if type(chosen) not in SCORERS.values() or parse_scorer(str(chosen)) != chosen:
            raise UsageError(f"{chosen} cannot be rebuilt from a spec, so it cannot be stored")
        chosen.check_fields(self.fields)
        self._change(lambda writer: writer.settings.update(scorer=str(chosen)))

    def _request(self, k: int, scorer: Scorer | str | None, algorithm: str) -> tuple[Searcher, Request]:
        self._commit.check_analyzer()
        searcher = self._searcher
        return searcher, searcher.request(
            k, self.default_scorer if scorer is None else as_scorer(scorer), algorithm
        )

    def search(
        self,
        query: QueryLike,
        k: int = 10,
        scorer: Scorer | str | None = None,
        algorithm: str = "auto",
        *,
        feedback: Feedback | str | None = None,
        relevant: Iterable[str] | None = None,
    ) -> Hits:
        """The best `k` of the documents that hold a term of the query: text, or words and their weights.

        `feedback` expands the query from the `relevant` ids, or else from the hits of a first search.
        """
        searcher, request = self._request(k, scorer, algorithm)
        if relevant is not None:
            query = as_feedback(feedback or "rsj").expand(_marked(searcher.snapshot, query, relevant))
        elif feedback is not None:
            return _with_feedback(searcher, [query], request, as_feedback(feedback), threads=1)[0]
        return searcher.search(query, request)

    def search_many(
        self,
        queries: Iterable[QueryLike],
        k: int = 10,
        scorer: Scorer | str | None = None,
        algorithm: str = "auto",
        threads: int = 1,
        *,
        feedback: Feedback | str | None = None,
    ) -> list[Hits]:
        """The same hits as `search` gives each query, sooner."""
        if isinstance(queries, str | Mapping):
            raise UsageError("search_many takes a list of queries; for one, use search")
        searcher, request = self._request(k, scorer, algorithm)
        threads = check_count("threads", threads, 1)
        if feedback is not None:
            return _with_feedback(searcher, list(queries), request, as_feedback(feedback), threads)
        return searcher.search_many(list(queries), request, threads)

    def explain(self, query: QueryLike, id: str, scorer: Scorer | str | None = None) -> Explanation:
        """How the document's score comes about, by term and field."""
        searcher, request = self._request(1, scorer, "auto")
        marked = _marked(searcher.snapshot, query, [id])
        return explain(searcher.snapshot, marked.query, request.scorer, marked.docs)[0]

    def __reduce__(self) -> tuple[Callable[..., "Index"], tuple[Storage, Budget]]:
        """Another process opens the same index, at its latest commit."""
        return _reopened, (self._storage, self._budget)


def explain_hits(hits: Hits) -> list[Explanation]:
    """The first-stage score of each hit of a search, by term and field."""
    if not isinstance(hits.statistics, Snapshot) or hits.scorer is None:
        raise UsageError("only the scores of a search in our own index can be explained")
    return explain(hits.statistics, hits.query, hits.scorer, hits.docs)


def _marked(snapshot: Snapshot, query: QueryLike, ids: Iterable[str]) -> Hits:
    """These documents as equally good hits for the query."""
    names = list(dict.fromkeys(id_texts(ids)))
    docs = snapshot.numbers(names)
    if (docs < 0).any():
        raise UsageError(f"the index has no document with the id {names[docs.argmin()]!r:.80}")
    return Hits(snapshot, Query.of(query, snapshot.analyzer), docs, np.ones(len(docs)))


def _with_feedback(
    searcher: Searcher, queries: list[QueryLike], request: Request, feedback: Feedback, threads: int
) -> list[Hits]:
    first = searcher.search_many(queries, request._replace(k=feedback.docs), threads)
    return searcher.search_many([feedback.expand(hits) for hits in first], request, threads)


def _reopened(storage: Storage, budget: Budget) -> Index:
    with explained("open", storage):
        return Index(storage, latest_commit(storage), budget)
