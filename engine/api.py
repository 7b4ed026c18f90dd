"""`Index`: create or open one, change it, and search it."""

import gc
import os
import traceback
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .analysis import get_analyzer
from .closable import Closable
from .errors import StorageError, UsageError
from .index.closed import CLOSED
from .index.commit import Commit, latest_commit
from .index.format.container import Container
from .index.format.segment import Segment
from .index.health import Info, describe
from .index.schema import Budget, Changes, Schema
from .index.storage import MANIFEST, FolderStorage, MemoryStorage, Storage, storage_errors
from .scoring import SCORERS, Scorer, as_scorer, parse_scorer
from .search.searcher import Searcher

if TYPE_CHECKING:
    from .index.write.writer import Writer

Location = str | os.PathLike[str]


class Index(Closable):
    """A searchable collection. It sees the commit that it opened, and its own; `refresh` shows others'."""

    def __init__(self, storage: Storage, commit: Commit, budget: Budget) -> None:
        """Use `create` or `open`."""
        super().__init__()
        self._storage = storage
        self._budget = budget
        self.changes = Changes()  # made by this object's last commit
        self._adopt(commit)

    def _adopt(self, commit: Commit) -> None:
        self._commit = commit
        self._search_with(Searcher(commit.snapshot))
        self._scorer_spec = commit.scorer_spec

    @classmethod
    def create(
        cls,
        path: Location | None,
        documents: Iterable[Mapping[str, Any]] = (),
        analyzer: str = "english",
        fields: Sequence[str] | None = None,
        overwrite: bool = False,
        memory_mb: int = Budget.memory_mb,
        *,
        id_field: str | None = None,
    ) -> "Index":
        """Index `documents` in a new folder, or in memory if `path` is None.

        With `overwrite`, an index at `path` is replaced once the new one is complete.
        """
        with cls.creating(path, analyzer, fields, overwrite, memory_mb, id_field=id_field) as (index, change):
            change.add(documents)
            change.check_named_fields()
        return index

    @classmethod
    @contextmanager
    def creating(
        cls,
        path: Location | None,
        analyzer: str = "english",
        fields: Sequence[str] | None = None,
        overwrite: bool = False,
        memory_mb: int = Budget.memory_mb,
        *,
        id_field: str | None = None,
    ) -> Iterator[tuple["Index", "Writer"]]:
        """`create` as a transaction: the new index, and its first change."""
        chosen = get_analyzer(analyzer)
        storage = MemoryStorage() if path is None else FolderStorage(path)
        empty = Commit(chosen, chosen.fingerprint, Schema.of(fields, id_field))
        index = cls(storage, empty, Budget(memory_mb))
        with storage.claimed(overwrite):
            if MANIFEST not in storage.names():
                empty.publish(storage)  # a killed process leaves an empty index, not a damaged one
            with index._writing(empty) as change:
                yield index, change

    @classmethod
    def open(cls, path: Location, memory_mb: int = Budget.memory_mb) -> "Index":
        return _opened(FolderStorage(path).existing(), Budget(memory_mb))

    def refresh(self) -> bool:
        """Move to the latest commit. Returns whether there was a newer one."""
        with self._turn, storage_errors("open", self._storage):
            self._check_open()
            commit = latest_commit(self._storage, self._commit)
            is_newer = commit is not self._commit
            if is_newer:
                self._adopt(commit)
            return is_newer

    @property
    def path(self) -> Path | None:
        return self._storage.path

    @property
    def commit(self) -> str:
        """Names the commit that this object sees."""
        return self._commit.name

    def close(self) -> None:
        with self._turn:
            alone = (snapshot for snapshot in self._snapshots if set(snapshot.holders) == {self})
            segments = [weakref.ref(part.segment) for snapshot in alone for part in snapshot.parts]
            super().close()
            self._commit = CLOSED
        if any(segment() for segment in segments):
            gc.collect()  # compiling a kernel leaves cycles that hold the frames of its callers

    def __repr__(self) -> str:
        return f"<Index {self.path or 'in memory'}: {'closed' if self.closed else f'{len(self)} documents'}>"

    def add(self, documents: Iterable[Mapping[str, Any]], *, id_field: str | None = None) -> Changes:
        """One atomic commit. A known id replaces its document, with all its passages."""
        with self.transaction() as change:
            change.add(documents, id_field)
        return change.changes

    def delete(self, ids: Iterable[str | int] | str) -> Changes:
        """One atomic commit. A document goes with all its passages. Unknown ids are passed over."""
        with self.transaction() as change:
            change.delete(ids)
        return change.changes

    def compact(self) -> None:
        """Write the live documents anew, so that nothing deleted is left on disk."""
        self._check_open()
        with self._turn, storage_errors("write", self._storage):
            with self._storage.locked():
                self.refresh()
                with self._writing(self._commit) as change:
                    change.compact()
                if in_use := self._sweep():
                    gc.collect()  # as in `close`
                    self._move_to_memory(in_use)
                    in_use = self._sweep()
            if in_use:
                raise StorageError(
                    f"{self.path} is compacted, but its old file {min(in_use)} cannot be removed and may "
                    "hold deleted text; close or refresh the index's other readers, and compact it again"
                )

    def _move_to_memory(self, names: set[str]) -> None:
        """Hits of earlier commits keep these files mapped, and Windows removes no such file."""

        @cache
        def twin_of(segment: Segment) -> Segment:
            if segment.name not in names:
                return segment
            file = Container(bytes(segment.file.data), segment.file.label)
            return Segment(segment.name, file, segment.analyzer)

        for snapshot in list(self._snapshots):
            if snapshot is not self.statistics:
                snapshot.swap_segments(twin_of)

    @contextmanager
    def transaction(self) -> Iterator["Writer"]:
        """Several changes as one commit, made when the block ends without an error."""
        self._check_open()
        storage = self._storage
        with self._turn, storage_errors("write", storage), storage.locked():
            self.refresh()
            with self._writing(self._commit) as writer:
                yield writer

    def attachment(self, name: str) -> bytes | None:
        """What a transaction attached under this name."""
        return self._commit.attachment(name)

    @property
    def id_field(self) -> str | None:
        """The key that holds the ids, if one was named when the index was created."""
        return self._commit.schema.id_field

    def info(self) -> Info:
        return describe(self._commit, self.path)

    @contextmanager
    def _writing(self, base: Commit) -> Iterator["Writer"]:
        """The caller holds the lock."""
        from .index.write.writer import Writer

        try:
            self._sweep()  # a killed writer's files may be what fills the disk
            with closing(Writer(self._storage, base, self._budget)) as writer:
                del base  # its files are unmapped before they are removed
                yield writer
                self._check_open()
                self._adopt(writer.commit())
            self.changes = writer.changes
        except BaseException as error:
            _drop_segments(error)
            raise
        finally:
            self._sweep()

    def _sweep(self) -> set[str]:
        """Returns the files that could not be removed."""
        with suppress(StorageError, OSError):  # a damaged index keeps whatever it still holds
            known = None if self.closed else self._commit
            return self._storage.sweep(latest_commit(self._storage, known).files)
        return set()

    def _ready(self) -> Searcher:
        self._commit.check_analyzer()
        return self._searcher

    def set_default_scorer(self, scorer: Scorer | str) -> None:
        """Store a built-in scorer, with its parameters, as the default."""
        chosen = as_scorer(scorer)
        if type(chosen) not in SCORERS.values() or parse_scorer(str(chosen)) != chosen:
            raise UsageError(f"{chosen} cannot be rebuilt from a spec, so it cannot be stored")
        chosen.check_fields(self.fields)
        with self.transaction() as change:
            change.settings["scorer"] = str(chosen)

    def __reduce__(self) -> tuple[Callable[..., "Index"], tuple[Storage, Budget]]:
        """Another process opens the same index, at its latest commit."""
        self._check_open()
        return _opened, (self._storage, self._budget)


def _drop_segments(error: BaseException | None) -> None:
    """The writer's frames in a traceback would keep the files of a failed change mapped."""
    while error is not None:
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if frame.f_globals.get("__name__", "").startswith(f"{__package__}.index."):
                with suppress(RuntimeError):  # it is still running
                    frame.clear()
        error = error.__context__


def _opened(storage: Storage, budget: Budget) -> Index:
    with storage_errors("open", storage):
        return Index(storage, latest_commit(storage), budget)
