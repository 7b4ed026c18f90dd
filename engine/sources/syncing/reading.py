"""Reads the files that changed into an index, one commit at a time."""

import os
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ...api import Index
from ...errors import InputError, NoTextError
from ...index.origins import NO_ORIGIN, Located
from ...index.schema import Changes
from ...index.source_files import Overview, SourceFile, SourceFiles
from ..formats.sniffing import LOCK_FILE, MINIFIED
from ..sources import File, FileOutcome, Sources, is_transient
from .forgetting import drop_old_versions
from .ownership import new_roots
from .report import HOW_TO_FORGET, NO_DOCUMENT, UNMOUNTED, Progress, Skipped, Synced
from .survey import Survey

if TYPE_CHECKING:
    from ...index.write.writer import Rivals, Writer

COMMIT_SECONDS = 10.0  # of reading, which is the most that an interruption loses

# Nanoseconds in which a file may change again under the same time. FAT counts in two seconds.
_FINE_TICK = 25_000_000
_COARSE_TICK = 2_025_000_000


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


class SyncJob:
    def __init__(self, sources: Sources, on_progress: Progress | None) -> None:
        self._sources = sources
        self._on_progress = on_progress
        self.survey = Survey(sources)
        self._bytes_done = self._bytes_total = 0
        self._changes = Changes()
        self._piped: list[Skipped] = []
        self.is_atomic = False

    def step(self, change: "Writer") -> bool:
        """The work of one commit. Returns whether there is anything to commit."""
        state = change.sources
        self.survey.reconcile(state)
        removed = [path for path, roots in new_roots(state, self._sources).items() if not roots]
        pending = self.survey.pending(state)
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
        is_first = not self.survey.attempted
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
        if not sources.is_mirrored:
            sources.had_records = {
                p for p, old in state.files.items() if old.documents and old.may_hold_records
            }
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
                state.files[file.path] = entry._replace(
                    documents=old.documents, fault=fault, bad_records=0, may_hold_records=old.may_hold_records
                )
            else:
                state.files[file.path] = entry
                replaced.append(file.path)
        state.join(rivals)
        drop_old_versions(change, segments, replaced, removed)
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

    def _reason_to_keep(self, outcome: FileOutcome, old: SourceFile) -> str | None:
        """Why a file's indexed version stays, as that of one that is locked or half written does."""
        file, error = outcome.file, outcome.error
        if isinstance(error, NoTextError):
            return None
        if error and outcome.format:
            return file.reason(error)
        if error and not os.access(file.path, os.R_OK):  # some types are told by their content
            return "it cannot be read"
        if error and (not old.may_hold_records or file.reason(error) in (LOCK_FILE, MINIFIED)):
            return None
        has_records = outcome.documents and not (outcome.may_be_an_error and old.documents > 1)
        if has_records or self._sources.is_mirrored or (error and old.options != self.survey.options):
            return None
        first = outcome.first_bad_record
        cause = (
            f"none of its records can be read ({file.reason(first)})" if first else "it holds no record now"
        )
        if outcome.documents:  # its one object is in this commit already
            raise InputError(f"{file.shown}: {NO_DOCUMENT}; {HOW_TO_FORGET}")
        if file.is_named:
            raise InputError(f"{file.shown}: {cause}; {HOW_TO_FORGET}")
        return f"{cause}; {HOW_TO_FORGET}"

    def _settled(self, files: Iterable[File]) -> Iterator[File]:
        for file in files:
            self.survey.attempted.add(file.path)
            _settle(file)
            yield file

    def _advance(self, position: int) -> None:
        if self._on_progress:
            self._on_progress(self._bytes_done + position, self._bytes_total)

    def _entry(self, outcome: FileOutcome, old: SourceFile | None, origin: int) -> SourceFile:
        file, error = outcome.file, outcome.error
        roots = old.roots if old else (file.listing.root,)
        stamp = None if error and is_transient(error) else file.stamp
        entry = SourceFile(stamp, self.survey.options, roots, outcome.documents, origin=origin)
        entry = entry._replace(may_hold_records=bool(outcome.format and outcome.format.has_records))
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
                is_new = path in self.survey.attempted
                faulty[path] = Skipped(listing.shown(path), entry.fault, entry.bad_records, is_kept, is_new)
        is_first = self.survey.attempted >= paths
        others = [
            Skipped(path, reason, is_kept=reason == UNMOUNTED, is_new=is_first)
            for path, reason in self._sources.passed_over
        ]
        unchanged = len(paths.difference(faulty, self.survey.attempted))
        return Synced(index, self._changes, unchanged, [*self._piped, *faulty.values(), *others])
