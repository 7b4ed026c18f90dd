"""Brings an index up to date with files and folders, touching only what changed."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from typing import TYPE_CHECKING, NamedTuple

from ..api import Index, Location
from ..errors import InputError, NoTextError, UsageError
from ..index.schema import Changes
from ..index.storage import is_index
from .folders import Listing, is_within
from .ownership import new_roots, overshadowed, replace_entries
from .sources import UNSUPPORTED, File, Outcome, Sources, is_passing
from .state import Entry, Overview, State, digest, joined_ids

if TYPE_CHECKING:
    from ..index.writer import Writer

COMMIT_SECONDS = 10.0  # of reading, which is the most that an interruption loses

# Nanoseconds in which a file may change again under the same time. FAT counts in two seconds.
_FINE_TICK, _COARSE_TICK = 25_000_000, 2_025_000_000

_HOW_TO_FORGET = "to remove its documents, use delete --source"

Progress = Callable[[int, int], None]  # the bytes read, and the bytes to read


class Skipped(NamedTuple):
    path: str
    reason: str
    bad_records: int = 0  # if any, only they were skipped, and `reason` is that of the first
    is_kept: bool = False  # the index still holds an earlier version
    is_new: bool = False  # found out by this run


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
    run = _Run(sources, on_progress)
    if isinstance(target, Index) and overwrite:
        raise UsageError("to overwrite an index, give its path")
    if isinstance(target, Index) or (is_index(target) and not overwrite):
        index = target if isinstance(target, Index) else Index.open(target)
        index.refresh()
        _check_settings(index, analyzer, fields)
    else:
        run.is_atomic = is_index(target)  # the old index stands until the new one is whole
        with Index.creating(target, analyzer or "english", fields, overwrite) as (index, change):
            run.step(change, State(None))
            if len(sources.outcomes) == len(sources.files):
                sources.check_something_was_read()
    while run.has_work(state := State(index)):
        with suppress(_NothingToCommit), index.transaction() as change:
            if not run.step(change, State(index)):  # loaded again, now that no other writer can change it
                raise _NothingToCommit
    return run.summary(index, state)


def if_current(index: Index, sources: Sources) -> Synced | None:
    """What `sync` would return, if it would have nothing to do."""
    run, state = _Run(sources, None), State(index)
    return None if run.has_work(state) else run.summary(index, state)


def forget(index: Index, paths: Iterable[Location]) -> Changes:
    """Delete the documents of synced files and folders, which need not exist any more."""
    with index.transaction() as change:
        state, leaving = State(index), []
        for path in paths:
            root = os.path.realpath(path)
            own = [p for p, entry in state.files.items() if root in entry.roots or is_within(p, root)]
            if not own:
                raise UsageError(f"no file of the index came from {path}")
            leaving += own
        replace_entries(change, state, dict.fromkeys(leaving), {})
        state.save(change)
    return change.changes


def _check_settings(index: Index, analyzer: str | None, fields: Sequence[str] | None) -> None:
    advice = "to change that, index all sources again with --overwrite"
    if analyzer and analyzer != index.analyzer.name:
        raise UsageError(f"this index uses the analyzer {index.analyzer.name}; {advice}")
    if fields and set(fields) != set(index.fields):
        raise UsageError(f"this index searches the fields {', '.join(index.fields)}; {advice}")


def _settle(file: File) -> None:
    """Wait out the clock tick of a fresh change, so that any change after the reading gives a new stamp."""
    for moment in file.stamp[1:] if file.stamp else ():
        tick = _FINE_TICK if moment % 10**9 else _COARSE_TICK
        if abs(age := time.time_ns() - moment) < tick:
            time.sleep((tick - age) / 1e9)


def _keeps_old_version(outcome: Outcome) -> bool:
    """A file that is locked or half written does. One whose text was removed does not."""
    if outcome.error is None:
        return False
    if outcome.file.reason(outcome.error) == UNSUPPORTED:  # some types are told by their content
        return not os.access(outcome.file.path, os.R_OK)
    return not isinstance(outcome.error, NoTextError)


class _Run:
    def __init__(self, sources: Sources, on_progress: Progress | None) -> None:
        self._sources, self._on_progress = sources, on_progress
        self._options = repr(astuple(replace(sources.options, on_bad_record=None)))
        self._attempted: set[str] = set()
        self._bytes_done = self._bytes_total = 0
        self._changes = Changes()
        self._piped: list[Skipped] = []
        self.is_atomic = False

    def has_work(self, state: State) -> bool:
        if all(self._is_as_recorded(listing, state) for listing in self._sources.listings):
            return False
        return bool(self._pending(state) or new_roots(state, self._sources))

    def _is_as_recorded(self, listing: Listing, state: State) -> bool:
        """The quick test. Where it fails, there may still be nothing to do."""
        known = state.sources.get(listing.root)
        if known is None or known.digest != digest(listing.files, [self._options]):
            return False
        if any(self._must_fail(not listing.is_folder, entry) for entry in known.faults.values()):
            return False
        inner = (root for root in state.sources if is_within(root, listing.root)) if listing.is_folder else ()
        return all(map(os.path.exists, inner))

    def _pending(self, state: State) -> list[File]:
        known, options, attempted = state.files, self._options, self._attempted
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
        """Whether a fault that an earlier run let pass is one to stop at now."""
        return self._sources.options.on_bad_record is None if entry.bad_records else is_named

    def step(self, change: "Writer", state: State) -> bool:
        """The work of one commit. Returns whether there is anything to commit."""
        removed = [path for path, roots in new_roots(state, self._sources).items() if not roots]
        pending = self._pending(state)
        self._bytes_total = self._bytes_done + sum(file.size for file in pending)
        added = self._read(change, state, self._in_time(pending), removed)
        changes = change.changes
        if changes.replaced or changes.deleted:
            changes = self._restore_order(change, state, added)
        for path, roots in new_roots(state, self._sources).items():
            state.files[path] = state.files[path]._replace(roots=roots)
        self._changes = Changes(*map(sum, zip(self._changes, changes, strict=True)))
        if state.has_changed:
            state.save(change)
        return state.has_changed or any(changes)

    def _restore_order(self, change: "Writer", state: State, added: dict[str, bytes]) -> Changes:
        """Of several files with one id the last must win, as in a fresh index."""
        first = change.changes
        later = overshadowed(state, self._sources.files.values(), added)
        if again := [file for file in later if file.stamp and self._has_records(file)]:
            self._read(change, state, again, [])
        back = min(first.deleted, change.changes.added - first.added - change.changes.deleted + first.deleted)
        return Changes(first.added, first.replaced + back, first.deleted - back)

    def _has_records(self, file: File) -> bool:
        format = self._sources.format(file)
        return format is not None and format.has_records

    def _in_time(self, pending: list[File]) -> Iterator[File]:
        """The files of one commit. All that can stop the run are in the first, so that it changes nothing."""
        is_first, deadline = not self._attempted, time.monotonic() + COMMIT_SECONDS
        for number, file in enumerate(pending):
            is_in_time = self.is_atomic or not number or time.monotonic() < deadline
            if is_in_time or (is_first and (file.is_named or self._has_records(file))):
                yield file

    def _read(
        self, change: "Writer", state: State, files: Iterable[File], removed: list[str]
    ) -> dict[str, bytes]:
        """Index these files in place of their old versions. Returns the ids that each gave."""
        sources = self._sources
        with sources.locating_errors():
            documents = sources.stream(self._settled(files), self._advance)
            lists = change.add_runs(documents, (outcome.documents for outcome in sources.outcomes))
        self._bytes_done += sum(outcome.file.size for outcome in sources.outcomes)
        entries: dict[str, Entry | None] = dict.fromkeys(removed)
        added = {}
        for outcome, ids in zip(sources.outcomes, lists, strict=True):
            file, old = outcome.file, state.files.get(outcome.file.path)
            entry = self._entry(outcome, old)
            if old and _keeps_old_version(outcome):
                if not ids:
                    state.files[file.path] = entry._replace(ids=old.ids)
                    continue
                ids = joined_ids(state.ids(old), ids)
            if old and old.ids and not ids and file.is_named and not entry.bad_records:
                raise InputError(f"{file.shown}: it is empty now; {_HOW_TO_FORGET}")
            added[file.path] = ids
            if file.stamp:
                entries[file.path] = entry._replace(ids=state.stored(ids))
            elif entry.bad_records:
                self._piped.append(Skipped(str(file.shown), entry.fault, entry.bad_records, is_new=True))
        replace_entries(change, state, entries, added)
        return added

    def _settled(self, files: Iterable[File]) -> Iterator[File]:
        for file in files:
            self._attempted.add(file.path)
            _settle(file)
            yield file

    def _advance(self, position: int) -> None:
        if self._on_progress:
            self._on_progress(self._bytes_done + position, self._bytes_total)

    def _entry(self, outcome: Outcome, old: Entry | None) -> Entry:
        file, error = outcome.file, outcome.error
        roots = old.roots if old else (file.listing.root,)
        entry = Entry(None if error and is_passing(error) else file.stamp, self._options, roots)
        if error:
            return entry._replace(fault=file.reason(error))
        if outcome.first_bad_record:
            return entry._replace(
                fault=file.reason(outcome.first_bad_record), bad_records=outcome.bad_records
            )
        return entry

    def summary(self, index: Index, state: State) -> Synced:
        faulty: dict[str, Skipped] = {}
        paths: set[str] = set()
        for listing in self._sources.listings:
            paths.update(listing.files)
            for path, entry in state.sources.get(listing.root, Overview(0, {})).faults.items():
                is_kept, is_new = bool(entry.ids) and not entry.bad_records, path in self._attempted
                faulty[path] = Skipped(listing.shown(path), entry.fault, entry.bad_records, is_kept, is_new)
        is_first = self._attempted >= paths
        others = [Skipped(path, reason, is_new=is_first) for path, reason in self._sources.passed_over]
        unchanged = len(paths.difference(faulty, self._attempted))
        return Synced(index, self._changes, unchanged, [*self._piped, *faulty.values(), *others])
