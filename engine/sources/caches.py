"""The indexes of folders that were searched with no earlier step. They live in the user's cache."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ..api import Index, Location
from ..documents import FILE_FIELDS, PASSAGE_COUNT, Document, field_text, id_keys, is_text, title_key
from ..errors import InputError, StorageError, UsageError
from ..index.storage import MANIFEST, FolderStorage, is_index, is_index_file
from .folders import Include
from .formats.readers import Format, ReadOptions
from .formats.streams import RecordBatch
from .sources import File, FileOutcome, Sources
from .syncing import Progress, Synced, if_current, sync, synced_sources

_FIELDS = ("title", "tags", "text", *FILE_FIELDS)
_PRIVATE = 0o700


class Cache(NamedTuple):
    path: Path
    folder: str | None  # None if the index is damaged or unfinished
    documents: int
    bytes: int
    updated: float  # seconds since 1970


class _Notes(Sources):
    """A folder as it lies around: its data files are unrelated to each other, and some are malformed."""

    is_mirrored = True

    def _read(self, file: File, format: Format, options: ReadOptions) -> Iterator[RecordBatch]:
        batches = super()._read(file, format, options)
        return _as_notes(batches, file, format.name) if format.has_records else batches

    def _is_fatal(self, outcome: FileOutcome, format: Format, error: InputError) -> bool:
        return False


def _as_notes(batches: Iterable[RecordBatch], file: File, type: str) -> Iterator[RecordBatch]:
    """Two tables that both count from 1 must not replace each other's rows, so ids name the file."""
    path = os.fsencode(file.path).decode(errors="backslashreplace")
    about = {"name": os.path.basename(path), "path": path, "type": type, "folders": file.folders}
    count = 0
    for batch in batches:
        notes = []
        for row, record in enumerate(batch.documents):
            place = {"line": batch.lines[row]} if batch.lines else {}
            notes.append(
                _as_note(record, f"{path}#{count + row + 1}", about | place | {"record": count + row + 1})
            )
        count += len(notes)
        yield batch._replace(documents=notes)


def _as_note(record: Document, id: str, about: Document) -> Document:
    texts = {key: field_text(record, key) for key, value in record.items() if is_text(value)}
    for key in id_keys(list(texts))[:1]:
        del texts[key]
    title = texts.pop(title_key(texts) or "", "")
    own = {key: value for key, value in record.items() if key != PASSAGE_COUNT}  # all are numbered as one
    return own | {"_id": id, "title": title, "text": "\n".join(texts.values()), "file": about}


def cache_home() -> Path:
    return platformdirs.user_cache_path("axiomsearch") / "folders"


def _name_of(folder: Location) -> str:
    return hashlib.sha256(os.fsencode(os.path.realpath(folder))).hexdigest()[:24]


def _cache_of(folder: Location, options: ReadOptions, include: Include) -> Path:
    """Each way of reading a folder has an index of its own, so that none shows another's files."""
    way = replace(options, on_bad_record=None), include
    variant = (
        ""
        if way == (ReadOptions(), Include())
        else f"-{hashlib.sha256(ascii(way).encode()).hexdigest()[:12]}"
    )
    return cache_home() / f"{_name_of(folder)}{variant}"


def open_index_or_folder(
    path: Location,
    *,
    options: ReadOptions | None = None,
    include: Include | None = None,
    on_progress: Progress | None = None,
) -> Synced:
    """The index at this path, or else the cached index of this folder, brought up to date."""
    if not os.path.isdir(path) or is_index(path):
        if options not in (None, ReadOptions()) or include not in (None, Include()):
            raise UsageError(f"{path} is not a folder of documents, so options for reading one do not apply")
        return Synced(Index.open(path))
    options = options or ReadOptions()
    lenient = replace(options, on_bad_record=options.on_bad_record or (lambda error: None))
    sources = _Notes(path, options=lenient, include=include, exclude=[cache_home()])
    cache = _cache_of(path, options, include or Include())
    if (index := _usable(cache)) is not None:
        if current := if_current(index, sources):
            return current
        index.close()
    with _waiting_for(cache):
        overwrite = is_index(cache) and _usable(cache) is None
        return sync(cache, sources, fields=_FIELDS, overwrite=overwrite, on_progress=on_progress)


def _usable(cache: Path) -> Index | None:
    """None if the cache is missing, damaged or made by another version. It can always be built again."""
    try:
        index = Index.open(cache)
        index.count()  # which fails if the analyzer has changed
        return index if synced_sources(index) and index.fields == _FIELDS else None
    except StorageError:
        return None


@contextmanager
def _waiting_for(cache: Path) -> Iterator[None]:
    """Take turns with other searches of the same folder."""
    with warnings.catch_warnings(action="ignore"):  # it warns on a system without file locks
        import filelock

    try:
        for folder in cache.parent, cache:
            folder.mkdir(_PRIVATE, parents=True, exist_ok=True)
            folder.chmod(_PRIVATE)
        lock = filelock.FileLock(cache.with_suffix(".lock")).acquire()
        cache.mkdir(_PRIVATE, exist_ok=True)  # it may have been purged meanwhile
    except OSError as error:
        advice = "`index` can keep an index elsewhere"
        raise StorageError(f"cannot use the cache {cache.parent}: {error.strerror}; {advice}") from error
    with lock:
        yield


def list_caches() -> list[Cache]:
    """The latest updated first."""
    found = [_describe(path) for path in cache_home().glob("*") if is_index(path)]
    return sorted(found, key=lambda cache: -cache.updated)


def _describe(path: Path) -> Cache:
    size = 0
    updated = path.stat().st_mtime
    for name in filter(is_index_file, os.listdir(path)):
        with suppress(FileNotFoundError):  # a search may be updating it
            status = (path / name).stat()
            size = size + status.st_size
            updated = status.st_mtime if name == MANIFEST else updated
    if (index := _usable(path)) is None:
        return Cache(path, None, 0, size, updated)
    with index:
        return Cache(path, synced_sources(index)[0], len(index), size, updated)


def purge_caches(folders: Iterable[Location] | Location | None = None) -> list[Cache]:
    """Remove the cached indexes of these folders, or of all. Returns those that were removed."""
    if folders is None:
        caches = list_caches()
    else:
        caches = []
        for folder in [folders] if isinstance(folders, str | os.PathLike) else folders:
            own = list(filter(is_index, cache_home().glob(f"{_name_of(folder)}*")))
            if not own:
                raise UsageError(f"the cache holds no index of {folder}")
            caches += [_describe(path) for path in own if path not in (cache.path for cache in caches)]
    for cache in caches:
        with _waiting_for(cache.path):
            FolderStorage(cache.path).destroy()
    return caches
