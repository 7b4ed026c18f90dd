"""Building shards and ranking topics on the workers of a Dask cluster that shares a folder with us."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from axiomsearch.engine import Hits, Index, Query, Scorer, Shards
from axiomsearch.engine.api import Location
from axiomsearch.engine.errors import AxiomSearchError, InputError, StorageError, UsageError
from axiomsearch.engine.index.storage import FolderStorage
from axiomsearch.engine.jit.arrays import I64
from axiomsearch.engine.search.searcher import Searcher
from axiomsearch.engine.shards import shard_paths
from axiomsearch.engine.sources import Sources
from axiomsearch.engine.sources.syncing import Skipped

from .own_documents import Judged
from .passages import DocumentHits
from .ranker import Ranker, Spread

SHARD_BYTES = 2 << 30  # of input; larger shards would leave workers idle at the end
_IDS_PER_SHARD = 10**12  # each shard generates ids from a range of its own
_TASKS_PER_WORKER = 4
_HITS_PER_TASK = 200_000
_CONNECT_SECONDS = 10


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A Dask client of the scheduler at this address."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UsageError('a cluster needs Dask: install the extra, as in pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            raise UsageError(f"the Dask scheduler at {address} has no workers")
        try:
            yield client
        except KilledWorker as error:
            raise AxiomSearchError(
                f"one task outlived several workers; are they short of memory? {error}"
            ) from error


class Built(NamedTuple):
    shards: Shards
    skipped: list[Skipped]


def _groups(sources: Sources, workers: int) -> list[list[str]]:
    """Neighbouring files of about equal size together, which keeps the order of the documents."""
    share = min(sources.size / workers, SHARD_BYTES) or 1
    done = 0
    places = {}
    for path, file in sources.files.items():
        places[path] = int((done + file.size / 2) // share)
        done = done + file.size
    return [list(paths) for _, paths in groupby(places, places.__getitem__)]


def _build_shard(
    sources: Sources, paths: list[str], staging: str, number: int, settings: dict[str, Any]
) -> tuple[str, list[Skipped]]:
    """Each attempt has a folder of its own, so a task that is run again cannot meet a half-written one."""
    if not os.path.isdir(staging):
        raise StorageError(f"a worker cannot see {Path(staging).parent}; the folder must be shared")
    folder = tempfile.mkdtemp(dir=staging)
    shutil.copymode(Path(staging).parent, folder)  # the shard's files take their rights from it
    with Index.creating(folder, **settings) as (index, change):
        change.generate_ids_after(number * _IDS_PER_SHARD)
        change.add_located(sources.stream(map(sources.files.__getitem__, paths), None))
    index.close()  # its folder is about to be renamed
    faults = ((o.file, o.error or o.first_bad_record, o.bad_records) for o in sources.outcomes)
    return folder, [Skipped(str(file.shown), file.reason(error), bad) for file, error, bad in faults if error]


def _settings_like(shard: Path, analyzer: str | None, named: list[str]) -> dict[str, Any]:
    with Index.open(shard) as like:
        if analyzer not in (None, like.analyzer.name):
            raise UsageError(
                f"these shards use the analyzer {like.analyzer.name}; to change that, overwrite them"
            )
        if named and like.fields and set(named) != set(like.fields):
            raise UsageError(f"these shards search {', '.join(like.fields)}; to change that, overwrite them")
        fields = like.fields if like._commit.schema.is_fixed else named or None
        return {"analyzer": like.analyzer.name, "fields": fields}


def _remove_shard(shard: Path) -> None:
    """It is hidden first, so that the folder never shows half of a shard."""
    try:
        hidden = shard.rename(shard.with_name(f".old-{os.urandom(4).hex()}-{shard.name}"))
    except OSError as error:
        raise StorageError(
            f"the new shards are in place, but the old {shard} cannot be removed: {error.strerror}; "
            "close its readers, and overwrite again"
        ) from error
    FolderStorage(hidden).destroy()


def build_shards(
    client: Any,
    path: Location,
    sources: Sources,
    *,
    analyzer: str | None = None,
    fields: Sequence[str] | None = None,
    overwrite: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Built:
    """Index the sources as new shards in the folder `path`. They appear only once all are whole.

    The sources' paths must mean the same to the workers, so give absolute ones.
    """
    folder = Path(path).absolute()
    old = shard_paths(path)
    if folder.exists() and not old and (not folder.is_dir() or any(n[0] != "." for n in os.listdir(folder))):
        raise StorageError(f"{path} is not empty and not a folder of shards; choose a new path")
    if not all(file.stamp for file in sources.files.values()):
        raise InputError("workers can read only regular files, not standard input or a pipe")
    if any(not shard.stem.isdecimal() for shard in old):
        raise StorageError(f"{path} holds indexes that were not built as shards; choose a new path")
    named = [fields] if isinstance(fields, str) else list(fields or ())
    is_addition = bool(old) and not overwrite
    settings: dict[str, Any] = {"analyzer": analyzer or "english", "fields": fields}
    if is_addition:
        settings = _settings_like(old[0], analyzer, named)
    first = int(old[-1].stem) + 1 if old else 0
    folder.mkdir(parents=True, exist_ok=True)
    sources.match_rights(folder)
    with tempfile.TemporaryDirectory(prefix=".building-", dir=folder, ignore_cleanup_errors=True) as staging:
        groups = _groups(sources, len(client.nthreads()))
        tasks = [
            client.submit(_build_shard, sources, paths, staging, number, settings, pure=False)
            for number, paths in enumerate(groups, first)
        ]
        built = []
        for task in tasks:
            built.append(task.result())
            on_progress(len(built), len(tasks))
        if not any(len(Index.open(made)) for made, _ in built):
            raise InputError("the sources hold no document that could be read")
        for name in () if is_addition else named:
            if not any(Index.open(made).info().fields[name] for made, _ in built):
                raise InputError(f"no document has text in the field {name!r:.60}")
        for number, (made, _) in enumerate(built, first):
            os.rename(made, folder / f"{number:06}.idx")
    if old and overwrite:
        client.run(_drop_opened)
        for shard in old:
            _remove_shard(shard)
    skipped = [entry for _, own in built for entry in own] + [
        Skipped(*entry) for entry in sources.passed_over
    ]
    return Built(Shards(shard_paths(folder)), skipped)


Version = tuple[tuple[str, str], ...]  # each shard's path and commit
_Found = tuple[Query | str, I64, Any, Scorer | None, list[str] | None]  # the last: ids, if of documents


def _version(collection: Index | Shards) -> Version:
    indexes = collection.indexes if isinstance(collection, Shards) else [collection]
    if not all(index.path for index in indexes):
        raise UsageError("workers cannot open an index in memory")
    return tuple((str(index.path), index.commit) for index in indexes)


@lru_cache(maxsize=2)
def _opened(version: Version) -> Shards:
    collection = Shards(path for path, _ in version)
    if _version(collection) != version:
        raise StorageError("the index changed while the workers were opening it; run again")
    return collection


def _drop_opened() -> None:
    _opened.cache_clear()


def _rank(
    version: Version, ranker: Ranker, topics: dict[str, str], k: int, threads: int, qrels: Judged | None
) -> list[_Found]:
    return [_packed(hits) for _, hits in ranker.run(_opened(version), topics, k, threads, qrels=qrels)]


def _packed(hits: Hits) -> _Found:
    ids = hits.ids if isinstance(hits, DocumentHits) else None
    return hits.query, np.array(hits.docs), np.array(hits.scores), hits.scorer, ids


def _judged(qrels: Judged | None, topics: dict[str, str]) -> Judged | None:
    return None if qrels is None else {id: qrels[id] for id in topics if id in qrels}


class OnCluster(Spread):
    """A collection whose runs, comparisons and tunings are ranked by a cluster's workers."""

    def __init__(self, collection: Index | Shards, client: Any) -> None:
        self._client = client
        self._version = _version(collection)
        self._searcher = Searcher(collection.searchable_statistics())
        self._scorer_spec = str(collection.default_scorer)

    def spread(
        self, ranker: Ranker, topics: Mapping[str, str], k: int, threads: int, qrels: Judged | None
    ) -> Iterator[tuple[str, Hits]]:
        """Topics are dealt out in tasks. Only a round of them is under way at a time, which bounds memory."""
        ranker = replace(ranker, scorer=ranker.scorer_for(self))
        ids = list(topics)
        tasks = _TASKS_PER_WORKER * max(len(self._client.nthreads()), 1)
        size = max(1, min(-(-len(ids) // tasks), _HITS_PER_TASK // max(k, 1)))
        shares = [{id: topics[id] for id in ids[at : at + size]} for at in range(0, len(ids), size)]
        for first in range(0, len(shares), tasks):
            some = shares[first : first + tasks]
            futures = [
                self._client.submit(
                    _rank, self._version, ranker, share, k, threads, _judged(qrels, share), pure=False
                )
                for share in some
            ]
            for share, future in zip(some, futures, strict=True):
                for id, (query, docs, scores, scorer, named) in zip(share, future.result(), strict=True):
                    hits = Hits(self.statistics, query, docs, scores, scorer)
                    yield id, hits if named is None else DocumentHits(hits, named)
