"""Brings an index up to date with files and folders, touching only what changed."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ...api import Index, Location
from ...errors import InputError, NoTextError, StorageError, UsageError
from ...index.origins import NO_ORIGIN, Located
from ...index.schema import Changes, Schema
from ...index.source_files import SOURCE_FILES, Entry, Overview, SourceFiles, is_veiled, stamps_digest
from ...index.storage import is_index
from ..folders.listing import Listing, is_within
from ..formats.streams import place
from ..sources import UNSUPPORTED, File, Outcome, Sources, is_transient
from .ownership import follow_moves, new_roots, unmounted_folders

if TYPE_CHECKING:
    from ...index.write.writer import Rivals, Writer

COMMIT_SECONDS = 10.0  # of reading, which is the most that an interruption loses

# Nanoseconds in which a file may change again under the same time. FAT counts in two seconds.
_FINE_TICK = 25_000_000
_COARSE_TICK = 2_025_000_000

_HOW_TO_FORGET = "to remove its documents, use delete --source"
_NO_DOCUMENT = "it holds only one object, with neither an id nor a text, as an error message does"
_UNMOUNTED = f"its drive seems not to be mounted; {_HOW_TO_FORGET}"

Progress = Callable[[int, int], None]  # the bytes read, and the bytes to read


class Skipped(NamedTuple):
    path: str
    reason: str
    bad_records: int = 0  # if any, only they were skipped, and `reason` is that of the first
    is_kept: bool = False  # the index still holds an earlier version
    is_new: bool = False  # found out by this sync


class Synced(NamedTuple):
    target: Index
    changes: Changes = Changes()  # in documents
    unchanged: int = 0  # files
    skipped: Sequence[Skipped] = ()


class _NothingToCommit(Exception):
    pass


def sync(
    target: Index | Location,
    sources: Sources,
    *,
    analyzer: str | None = None,
    fields: Sequence[str] | None = None,
    overwrite: bool = False,
    on_progress: Progress | None = None,
) -> Synced:
    """Add what is new in the sources, replace what changed, and delete what is gone.

    `target` is an index, or the path of one, which is created if need be.
    """
    if isinstance(target, Index) and overwrite:
        raise UsageError("to overwrite an index, give its path")
    job = _Sync(sources, on_progress)
    if isinstance(target, Index) or (is_index(target) and not overwrite):
        index = target if isinstance(target, Index) else Index.open(target)
        index.refresh()
        _check_settings(index, analyzer, fields)
        job.take_id_field(index)
        if index.path:
            sources.match_rights(index.path)
    else:
        index = _create(job, target, sources, analyzer or "english", fields, overwrite)
    while job.has_work(state := source_files(index)):
        with suppress(_NothingToCommit), index.transaction() as change:
            if not job.step(change):
                raise _NothingToCommit
    return job.summary(index, state)


def _create(
    job: "_Sync",
    path: Location,
    sources: Sources,
    analyzer: str,
    fields: Sequence[str] | None,
    overwrite: bool,
) -> Index:
    job.is_atomic = is_index(path)  # the old index stands until the new one is whole
    before: dict[str, Entry] = {}
    with suppress(StorageError):  # it may be damaged, or not there
        before = source_files(Index.open(path)).files
    with Index.creating(path, analyzer, fields, overwrite) as (index, change):
        change.match_rights(sources)
        job.step(change)
        if not sources.is_mirrored:
            if len(sources.outcomes) == len(sources.files):
                sources.check_something_was_read()
            if job.is_atomic:
                _check_can_replace(sources, before)
            change.check_named_fields()
    return index


def _check_can_replace(sources: Sources, before: dict[str, Entry]) -> None:
    """A failed download or an empty pipe is not a new collection."""

    def should_hold_records(outcome: Outcome) -> bool:
        file = outcome.file
        format = sources.format(file)
        had_documents = file.path in before and before[file.path].documents
        return not file.stamp or bool(format and format.has_records and (file.is_named or had_documents))

    empty = [outcome for outcome in sources.outcomes if not outcome.has_text or outcome.may_be_an_error]
    if len(empty) < len(sources.outcomes):
        empty = list(filter(should_hold_records, empty))
    if empty:
        first = empty[0]
        cause = _NO_DOCUMENT if first.may_be_an_error else "it holds no document"
        fault = first.first_bad_record or first.error or f"{place(first.file.shown)}: {cause}"
        raise InputError(f"{fault}; the index is left as it was")


def source_files(index: Index) -> SourceFiles:
    return SourceFiles(index.attachment(SOURCE_FILES))


def synced_sources(index: Index) -> list[str]:
    """The real paths of the files and folders that were synced into an index."""
    return sorted(root for root in source_files(index).roots if not is_veiled(root))


def if_current(index: Index, sources: Sources) -> Synced | None:
    """What `sync` would return, if it would have nothing to do."""
    job = _Sync(sources, None)
    state = source_files(index)
    return None if job.has_work(state) else job.summary(index, state)


def forget(index: Index, paths: Iterable[Location] | Location) -> Changes:
    """Delete the documents of synced files and folders, which need not exist any more."""
    with index.transaction() as change:
        state = change.sources
        leaving = set()
        for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
            root = os.path.realpath(path)
            state.reveal([root])
            own = {p for p, entry in state.files.items() if root in entry.roots or is_within(p, root)}
            if not own and root not in state.roots:
                raise UsageError(f"no file of the index came from {path}")
            leaving |= own
            state.roots = {other for other in state.roots if not is_within(other, root)}
        state.forget_deleted({state.files[path].origin for path in leaving})
        _drop_old_versions(change, change.segments, [], leaving)
    return change.changes


def _drop_old_versions(change: "Writer", segments: int, read: Iterable[str], gone: Iterable[str]) -> None:
    """Delete from the first `segments` what these files gave before, and forget those that are gone.

    Where that gives up an id, a file that shares ids with them may hold it, and is to be read again.
    """
    state = change.sources
    fresh = set(read)
    entries = [*(state.files[path] for path in fresh), *(state.files.pop(path) for path in gone)]
    gave_up = change.delete_origins((entry.origin for entry in entries), segments)
    if groups := {entry.group for entry in entries if entry.group and entry.origin in gave_up}:
        for path, entry in state.files.items():
            if entry.group in groups and path not in fresh:
                state.files[path] = entry._replace(stamp=None)


def _check_settings(index: Index, analyzer: str | None, fields: Sequence[str] | None) -> None:
    advice = "to change that, index all sources again with --overwrite"
    if analyzer and analyzer != index.analyzer.name:
        raise UsageError(f"this index uses the analyzer {index.analyzer.name}; {advice}")
    if fields and set(Schema.of(fields).fields) != set(index.fields):
        raise UsageError(f"this index searches the fields {', '.join(index.fields)}; {advice}")


def _settle(file: File) -> None:
    """Wait out the clock tick of a fresh change, so that any change after the reading gives a new stamp."""
    for moment in file.stamp[1:] if file.stamp else ():
        tick = _FINE_TICK if moment % 10**9 else _COARSE_TICK
        if abs(age := time.time_ns() - moment) < tick:
            time.sleep((tick - age) / 1e9)


def _undeleted(group: Located, state: SourceFiles) -> Located:
    documents = list(group.documents)
    place = group.place
    rows = state.undeleted_rows(documents, group.origin)
    return Located([documents[row] for row in rows], group.origin, place and (lambda row: place(rows[row])))


class _Sync:
    def __init__(self, sources: Sources, on_progress: Progress | None) -> None:
        self._sources = sources
        self._on_progress = on_progress
        self._attempted: set[str] = set()
        self._bytes_done = self._bytes_total = 0
        self._changes = Changes()
        self._piped: list[Skipped] = []
        self.is_atomic = False

    @cached_property
    def _options(self) -> str:
        return repr(astuple(replace(self._sources.options, on_bad_record=None)))

    def take_id_field(self, index: Index) -> None:
        if index.id_field and self._sources.options.id_field is None:
            self._sources.options = replace(self._sources.options, id_field=index.id_field)

    def has_work(self, state: SourceFiles) -> bool:
        if all(self._is_as_recorded(listing, state) for listing in self._sources.listings):
            return False
        self._survey(state)
        is_new = any(
            own.root in own.folders and own.root not in state.overviews for own in self._sources.listings
        )
        return bool(is_new or self._pending(state) or new_roots(state, self._sources))

    def _survey(self, state: SourceFiles) -> None:
        """Hold the listings against what is known, to tell deleted files from absent and moved ones."""
        sources = self._sources
        state.reveal(sources.files)
        for listing in sources.listings:
            for path in list(unmounted_folders(state, listing, sources.is_mirrored)):
                listing.passed_over[path] = _UNMOUNTED
                listing.unreachable.append(path)
            is_there = listing.root in state.folders and listing.root not in listing.unreachable
            if listing.is_folder and not is_there and not sources.is_mirrored:
                sources.check_has_files(listing)
        follow_moves(state, sources)

    def _is_as_recorded(self, listing: Listing, state: SourceFiles) -> bool:
        """The quick test. Where it fails, there may still be nothing to do."""
        known = state.overviews.get(listing.root)
        if known is None or known.digest != stamps_digest(
            listing.files, [self._options][: len(listing.files)]
        ):
            return False
        if any(self._must_fail(not listing.is_folder, entry) for entry in known.faults.values()):
            return False
        inner = (root for root in state.roots if is_within(root, listing.root)) if listing.is_folder else ()
        return all(map(os.path.exists, inner))

    def _pending(self, state: SourceFiles) -> list[File]:
        known = state.files
        options = self._options
        attempted = self._attempted
        return [
            file
            for path, file in self._sources.files.items()
            if (
                not (entry := known.get(path))
                or (entry.stamp, entry.options) != (file.stamp, options)
                or (entry.fault and self._must_fail(file.is_named, entry))
            )
            and path not in attempted
        ]

    def _must_fail(self, is_named: bool, entry: Entry) -> bool:
        """Whether a fault that an earlier sync let pass is one to stop at now."""
        return self._sources.options.on_bad_record is None if entry.bad_records else is_named

    def step(self, change: "Writer") -> bool:
        """The work of one commit. Returns whether there is anything to commit."""
        state = change.sources
        self._survey(state)
        removed = [path for path, roots in new_roots(state, self._sources).items() if not roots]
        pending = self._pending(state)
        self._bytes_total = self._bytes_done + sum(file.size for file in pending)
        rivals = self._read(change, self._in_time(pending), removed)
        changes = self._restore_order(change, rivals)
        for path, roots in new_roots(state, self._sources).items():
            state.files[path] = state.files[path]._replace(roots=roots)
        for listing in self._sources.listings:
            state.roots.add(listing.root)
            there = (item for item in listing.folders.items() if item[0] not in listing.unreachable)
            state.folders.update(there)
        self._changes = Changes(*map(sum, zip(self._changes, changes, strict=True)))
        return state.has_changed or any(changes)

    def _restore_order(self, change: "Writer", rivals: "Rivals") -> Changes:
        """Of several files with one id the last must win, as in a fresh index."""
        first = change.changes
        known = change.sources.files
        grouped = [(f, e) for path, f in self._sources.files.items() if (e := known.get(path)) and e.group]
        places = {entry.origin: place for place, (_, entry) in enumerate(grouped)}
        # A loser that is not among these files, as one that was removed, may have covered a later one's.
        winners = (b for a, b in rivals if a and b in places and places.get(a, len(places)) > places[b])
        upset = {grouped[places[winner]][1].group for winner in winners}
        # Read together, files that share a guessed id are refused, as they would be in a fresh index.
        guessing = {
            known[o.file.path].origin for o in self._sources.outcomes if o.file.stamp and o.guesses_ids
        }
        upset |= {grouped[places[a]][1].group for a, b in rivals if a != b and a in places and b in guessing}
        upset |= {entry.group for _, entry in grouped if entry.stamp is None and not entry.fault}
        if again := [f for f, e in grouped if e.group in upset and (e.bad_records or not e.fault)]:
            self._read(change, again, [])
        back = min(first.deleted, change.changes.added - first.added - change.changes.deleted + first.deleted)
        return Changes(first.added, first.replaced + back, first.deleted - back)

    def _has_records(self, file: File) -> bool:
        format = self._sources.format(file)
        return format is not None and format.has_records

    def _in_time(self, pending: list[File]) -> Iterator[File]:
        """The files of one commit. All that can stop the run are in the first, so that it changes nothing."""
        is_first = not self._attempted
        deadline = time.monotonic() + COMMIT_SECONDS
        for number, file in enumerate(pending):
            is_in_time = self.is_atomic or not number or time.monotonic() < deadline
            if is_in_time or (is_first and (file.is_named or self._has_records(file))):
                yield file

    def _read(self, change: "Writer", files: Iterable[File], removed: list[str]) -> "Rivals":
        """Index these files in place of their old versions."""
        sources = self._sources
        state = change.sources
        segments = change.segments
        origins: dict[str, int] = {}
        state.begin_reading()
        rivals = change.add_located(self._documents(state, files, origins))
        self._bytes_done += sum(outcome.file.size for outcome in sources.outcomes)
        replaced = []
        for outcome in sources.outcomes:
            file = outcome.file
            old = state.files.get(outcome.file.path)
            entry = self._entry(outcome, old, origins.get(file.path, NO_ORIGIN))
            if not file.stamp:
                if entry.bad_records:
                    self._piped.append(Skipped(str(file.shown), entry.fault, entry.bad_records, is_new=True))
            elif old and old.documents and (fault := self._reason_to_keep(outcome, old)):
                state.files[file.path] = entry._replace(documents=old.documents, fault=fault, bad_records=0)
            else:
                state.files[file.path] = entry
                replaced.append(file.path)
        state.join(rivals)
        _drop_old_versions(change, segments, replaced, removed)
        return rivals

    def _documents(
        self, state: SourceFiles, files: Iterable[File], origins: dict[str, int]
    ) -> Iterator[Located]:
        """Each with its file's origin, and without those that were deleted by id."""
        for group in self._sources.stream(self._settled(files), self._advance):
            file = self._sources.outcomes[-1].file
            if file.stamp and file.path not in origins:
                old = state.files.get(file.path)
                origins[file.path] = old.origin if old and old.origin else state.new_origin()
            group = group._replace(origin=origins.get(file.path, NO_ORIGIN))
            yield _undeleted(group, state) if file.stamp and state.tombstones else group

    def _reason_to_keep(self, outcome: Outcome, old: Entry) -> str | None:
        """Why a file's indexed version stays, as that of one that is locked or half written does."""
        file, error = outcome.file, outcome.error
        if isinstance(error, NoTextError):
            return None
        if error and file.reason(error) != UNSUPPORTED:
            return file.reason(error)
        if error and not os.access(file.path, os.R_OK):  # some types are told by their content
            return "it cannot be read"
        has_records = outcome.documents and not (outcome.may_be_an_error and old.documents > 1)
        if has_records or self._sources.is_mirrored or (error and old.options != self._options):
            return None
        first = outcome.first_bad_record
        cause = (
            f"none of its records can be read ({file.reason(first)})" if first else "it holds no record now"
        )
        if outcome.documents:  # its one object is in this commit already
            raise InputError(f"{file.shown}: {_NO_DOCUMENT}; {_HOW_TO_FORGET}")
        if file.is_named:
            raise InputError(f"{file.shown}: {cause}; {_HOW_TO_FORGET}")
        return f"{cause}; {_HOW_TO_FORGET}"

    def _settled(self, files: Iterable[File]) -> Iterator[File]:
        for file in files:
            self._attempted.add(file.path)
            _settle(file)
            yield file

    def _advance(self, position: int) -> None:
        if self._on_progress:
            self._on_progress(self._bytes_done + position, self._bytes_total)

    def _entry(self, outcome: Outcome, old: Entry | None, origin: int) -> Entry:
        file, error = outcome.file, outcome.error
        roots = old.roots if old else (file.listing.root,)
        stamp = None if error and is_transient(error) else file.stamp
        entry = Entry(stamp, self._options, roots, outcome.documents, origin=origin)
        if old:
            entry = entry._replace(origin=origin or old.origin, group=old.group)
        if error:
            return entry._replace(fault=file.reason(error))
        if outcome.first_bad_record:
            return entry._replace(
                fault=file.reason(outcome.first_bad_record), bad_records=outcome.bad_records
            )
        return entry

    def summary(self, index: Index, state: SourceFiles) -> Synced:
        faulty: dict[str, Skipped] = {}
        paths: set[str] = set()
        for listing in self._sources.listings:
            paths.update(listing.files)
            for path, entry in state.overviews.get(listing.root, Overview(0, {})).faults.items():
                is_kept = bool(entry.documents) and not entry.bad_records
                is_new = path in self._attempted
                faulty[path] = Skipped(listing.shown(path), entry.fault, entry.bad_records, is_kept, is_new)
        is_first = self._attempted >= paths
        others = [
            Skipped(path, reason, is_kept=reason == _UNMOUNTED, is_new=is_first)
            for path, reason in self._sources.passed_over
        ]
        unchanged = len(paths.difference(faulty, self._attempted))
        return Synced(index, self._changes, unchanged, [*self._piped, *faulty.values(), *others])
