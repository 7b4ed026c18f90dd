"""Brings an index up to date with files and folders, touching only what changed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ...api import Index, Location
from ...errors import InputError, StorageError, UsageError
from ...index.schema import Schema
from ...index.source_files import SOURCE_FILES, SourceFile, SourceFiles, is_veiled
from ...index.storage import is_index
from ..formats.streams import place
from ..sources import FileOutcome, Sources
from .reading import SyncJob
from .report import NO_DOCUMENT, Progress, Synced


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
    job = SyncJob(sources, on_progress)
    if isinstance(target, Index) or (is_index(target) and not overwrite):
        index = target if isinstance(target, Index) else Index.open(target)
        index.refresh()
        _check_settings(index, analyzer, fields)
        if index.id_field and sources.options.id_field is None:
            sources.options = replace(sources.options, id_field=index.id_field)
        if index.path:
            sources.match_rights(index.path)
    else:
        index = _create(job, target, sources, analyzer or "english", fields, overwrite)
    while job.survey.has_work(state := source_files(index)):
        with suppress(_NothingToCommit), index.transaction() as change:
            if not job.step(change):
                raise _NothingToCommit
    return job.summary(index, state)


def _create(
    job: SyncJob,
    path: Location,
    sources: Sources,
    analyzer: str,
    fields: Sequence[str] | None,
    overwrite: bool,
) -> Index:
    job.is_atomic = is_index(path)  # the old index stands until the new one is whole
    before: dict[str, SourceFile] = {}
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


def _check_can_replace(sources: Sources, before: dict[str, SourceFile]) -> None:
    """A failed download or an empty pipe is not a new collection."""

    def should_hold_records(outcome: FileOutcome) -> bool:
        file = outcome.file
        format = sources.format(file)
        had_documents = file.path in before and before[file.path].documents
        return not file.stamp or bool(format and format.has_records and (file.is_named or had_documents))

    empty = [outcome for outcome in sources.outcomes if not outcome.has_text or outcome.may_be_an_error]
    if len(empty) < len(sources.outcomes):
        empty = list(filter(should_hold_records, empty))
    if empty:
        first = empty[0]
        cause = NO_DOCUMENT if first.may_be_an_error else "it holds no document"
        fault = first.first_bad_record or first.error or f"{place(first.file.shown)}: {cause}"
        raise InputError(f"{fault}; the index is left as it was")


def source_files(index: Index) -> SourceFiles:
    return SourceFiles(index.attachment(SOURCE_FILES))


def synced_sources(index: Index) -> list[str]:
    """The real paths of the files and folders that were synced into an index."""
    return sorted(root for root in source_files(index).roots if not is_veiled(root))


def if_current(index: Index, sources: Sources) -> Synced | None:
    """What `sync` would return, if it would have nothing to do."""
    job = SyncJob(sources, None)
    state = source_files(index)
    return None if job.survey.has_work(state) else job.summary(index, state)


def _check_settings(index: Index, analyzer: str | None, fields: Sequence[str] | None) -> None:
    advice = "to change that, index all sources again with --overwrite"
    if analyzer and analyzer != index.analyzer.name:
        raise UsageError(f"this index uses the analyzer {index.analyzer.name}; {advice}")
    if fields and set(Schema.of(fields).fields) != set(index.fields):
        raise UsageError(f"this index searches the fields {', '.join(index.fields)}; {advice}")
