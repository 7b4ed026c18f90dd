"""`Index`: create or open one, change it, and search it."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .analysis import Analyzer, get_analyzer
from .documents import id_text
from .errors import StorageError, UsageError
from .hits import Hits
from .index.commit import Commit, latest_commit
from .index.schema import Budget, Changes, Schema
from .index.snapshot import Snapshot
from .index.storage import MANIFEST, Folder, Memory, Storage, explained, is_index
from .scoring import Scorer
from .scoring.spec import as_scorer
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
        names = [id_text(id) for id in ([ids] if isinstance(ids, str | int) else ids)]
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

    def _request(self, k: int, scorer: Scorer | str | None, algorithm: str) -> tuple[Searcher, Request]:
        self._commit.check_analyzer()
        searcher = self._searcher
        return searcher, searcher.request(k, as_scorer("bm25" if scorer is None else scorer), algorithm)

    def search(
        self, query: str, k: int = 10, scorer: Scorer | str | None = None, algorithm: str = "auto"
    ) -> Hits:
        """The best `k` of the documents that hold a term of the query."""
        searcher, request = self._request(k, scorer, algorithm)
        return searcher.search(query, request)

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        scorer: Scorer | str | None = None,
        algorithm: str = "auto",
        threads: int = 1,
    ) -> list[Hits]:
        """The same hits as `search` gives each query, sooner."""
        if isinstance(queries, str):
            raise UsageError("search_many takes a list of queries; for one, use search")
        searcher, request = self._request(k, scorer, algorithm)
        return searcher.search_many(list(queries), request, check_count("threads", threads, 1))

    def __reduce__(self) -> tuple[Callable[..., "Index"], tuple[Storage, Budget]]:
        """Another process opens the same index, at its latest commit."""
        return _reopened, (self._storage, self._budget)


def _reopened(storage: Storage, budget: Budget) -> Index:
    with explained("open", storage):
        return Index(storage, latest_commit(storage), budget)
