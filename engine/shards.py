"""Several indexes, searched as one."""

import copy
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np

from .api import Index, Location
from .closable import Closable
from .documents import in_field_order
from .errors import UsageError
from .index.closed import CLOSED
from .index.part import Part
from .index.replacement import outdated_passages
from .index.schema import is_generated
from .index.snapshot import Snapshot
from .index.storage import is_index
from .jit.strings import hash_all
from .scoring import Scorer
from .search.searcher import Searcher

MAX_DOCUMENTS = 2**32 - 1


class Shards(Closable):
    """Gives the hits and scores of one index to which each shard's documents were added in turn."""

    def __init__(self, shards: Iterable[Index | Location]) -> None:
        if isinstance(shards, str | os.PathLike) or not isinstance(shards, Iterable):
            raise UsageError("Shards takes a list of indexes; for a folder of them, use open_collection")
        super().__init__()
        given = list(shards)
        self.indexes = [shard if isinstance(shard, Index) else Index.open(shard) for shard in given]
        self._own = [index for index, shard in zip(self.indexes, given, strict=True) if index is not shard]
        if not self.indexes:
            raise UsageError("Shards needs at least one index")
        self._combine()

    def _combine(self) -> None:
        indexes = list(map(copy.copy, self.indexes))  # each stays at one commit meanwhile
        snapshots = [index.searchable_statistics() for index in indexes]
        analyzers = list(dict.fromkeys(snapshot.analyzer.name for snapshot in snapshots))
        if len(analyzers) > 1:
            raise UsageError(f"shards must share one analyzer, but these use {' and '.join(analyzers)}")
        if sum(snapshot.bases[-1] for snapshot in snapshots) > MAX_DOCUMENTS:
            raise UsageError(f"shards may hold at most {MAX_DOCUMENTS:,} documents together")
        parts = _without_outdated_passages(snapshots)
        whole = Snapshot(parts, snapshots[0].analyzer, _fields(snapshots))
        self._search_with(Searcher(_without_replaced(whole) if len(snapshots) > 1 else whole))
        self._scorer_spec = str(indexes[0].default_scorer)
        self._commits = [index.commit for index in indexes]

    def refresh(self) -> bool:
        """Move every shard to its latest commit. Returns whether any had a newer one."""
        with self._turn:
            for index in self.indexes:
                index.refresh()
            # An index also moves by its own changes, and when its other users refresh it.
            has_moved = [index.commit for index in self.indexes] != self._commits
            if has_moved:
                self._combine()
            return has_moved

    def set_default_scorer(self, scorer: Scorer | str) -> None:
        self.indexes[0].set_default_scorer(scorer)
        self.refresh()

    def close(self) -> None:
        """Indexes that were given as objects are their owner's to close."""
        with self._turn:
            super().close()
            for index in self._own:
                index.close()
            self.indexes = CLOSED
            self._own = []

    def __copy__(self) -> Self:
        with self._turn:
            twin = super().__copy__()
            twin.indexes = twin._own = list(map(copy.copy, self.indexes))
        return twin

    def __reduce__(self) -> tuple[type["Shards"], tuple[list[Index]]]:
        self._check_open()
        return Shards, (self.indexes,)

    def __repr__(self) -> str:
        if self.closed:
            return "<Shards: closed>"
        return f"<Shards of {len(self.indexes)} indexes: {len(self)} documents>"


def _fields(snapshots: list[Snapshot]) -> list[str]:
    """An order that agrees with every shard's own, since positions follow it."""
    widest = list(max(snapshots, key=lambda snapshot: len(snapshot.fields)).fields)
    for order in widest, in_field_order(name for snapshot in snapshots for name in snapshot.fields):
        if all(tuple(name for name in order if name in own.fields) == own.fields for own in snapshots):
            return order
    raise UsageError("shards must name the fields that they search in the same order")


def _without_outdated_passages(snapshots: list[Snapshot]) -> list[Part]:
    parts: list[Part] = []
    for snapshot in snapshots:
        for new in snapshot.parts:
            parts = [old.without(outdated_passages(old.segment, new, is_one_input=False)) for old in parts]
        parts += snapshot.parts
    return parts


def _without_replaced(whole: Snapshot) -> Snapshot:
    """Leave out each document whose id comes again later. Only ids that share a hash are read."""
    hashes = np.empty(whole.bases[-1], np.int64)
    for part, base in zip(whole.parts, whole.bases, strict=False):
        hash_all(part.segment.strings("id"), hashes[base : base + part.segment.size])
    ordered = np.sort(hashes)
    shared = np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])
    suspects = np.flatnonzero(shared if whole.live is None else shared & whole.live)
    ids = whole.ids(suspects)
    last = dict(zip(ids, suspects.tolist(), strict=True))
    replaced = {doc: id for id, doc in zip(ids, suspects.tolist(), strict=True) if last[id] != doc}
    if clash := next(filter(is_generated, replaced.values()), None):
        raise UsageError(f"two shards generated the id {clash}; give their documents ids")
    parts = list(whole.parts)
    for home, _, docs in whole.split(np.array(list(replaced), np.int64)):
        parts[home] = parts[home].without(docs)
    return Snapshot(parts, whole.analyzer, whole.fields)


def shard_paths(path: Location) -> list[Path]:
    """The indexes in a folder that holds nothing else, hidden files aside, in the order of their names."""
    if not os.path.isdir(path) or is_index(path):
        return []
    inside = [Path(path, name) for name in sorted(os.listdir(path)) if not name.startswith(".")]
    return inside if all(map(is_index, inside)) else []


def open_collection(path: Location) -> Index | Shards:
    """An index, or a folder of indexes as one."""
    paths = shard_paths(path)
    return Shards(paths) if paths else Index.open(path)
