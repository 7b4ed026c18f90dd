"""What a sync tells the user: its progress, and what it left out."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from pathlib import Path

from axiomsearch.engine import Index
from axiomsearch.engine.sources.folders import Include
from axiomsearch.engine.sources.formats.readers import ReadOptions
from axiomsearch.engine.sources.formats.sniffing import LEFT_OUT
from axiomsearch.engine.sources.syncing import Progress, Skipped

from ..progress import progress_bar
from ..terminal import counted, notice

_NAMED = 3  # files that are named for each reason
_REASONS = 10
_SUFFIXES = 6


@contextmanager
def sync_progress() -> Iterator[Progress]:
    """A bar that appears only once a file is read."""
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress_bar("Indexing", 0)))
        yield lambda done, total: bar()(done, total)


def open_folder(
    path: Path, passages: int | None, hidden: bool, no_ignore: bool, follow_links: bool, quiet: bool = False
) -> tuple[Index, list[str]]:
    """A folder's cached index. Files are named when first left out; lines on the rest are returned."""
    from axiomsearch.engine.sources.caches import open_index_or_folder

    options = ReadOptions(passage_words=passages)
    include = Include(hidden, no_ignore, follow_links)
    with nullcontext() if quiet else sync_progress() as progress:
        synced = open_index_or_folder(path, options=options, include=include, on_progress=progress)
    for line in skipped_lines([entry for entry in synced.skipped if entry.is_new]):
        notice(line)
    return synced.target, list(skipped_lines([entry for entry in synced.skipped if not entry.is_new]))


def skipped_lines(skipped: Sequence[Skipped], show_all: bool = False) -> Iterator[str]:
    """A few lines, however many files there are. Faults come before the kinds that are left out."""
    groups: dict[str, list[Skipped]] = {}
    for entry in sorted(skipped, key=lambda entry: entry.reason in LEFT_OUT):
        stands_alone = show_all or entry.bad_records or entry.is_kept
        groups.setdefault(entry.path if stands_alone else entry.reason, []).append(entry)
    left_out = [groups.pop(reason) for reason in LEFT_OUT if reason in groups]
    shown = list(groups.values())[: None if show_all else _REASONS]
    for group in shown + left_out:
        yield from map(_line, group) if len(group) <= _NAMED else [_group_line(group)]
    if rest := [entry for group in list(groups.values())[len(shown) :] for entry in group]:
        records = sum(entry.bad_records for entry in rest)
        also = f", with {counted(records, 'malformed record')}" if records else ""
        yield f"Skipped all or part of {counted(len(rest), 'more file')}{also}"
    if rest or any(len(group) > _NAMED for group in shown):
        yield "`axiomsearch index --verbose` names them all."


def _line(entry: Skipped) -> str:
    if entry.bad_records:
        records = counted(entry.bad_records, "malformed record")
        return f"Skipped {records} of {entry.path}{'; the first' * (entry.bad_records > 1)}: {entry.reason}"
    if entry.is_kept:
        return f"Kept the indexed version of {entry.path}: {entry.reason}"
    return f"Skipped {entry.path}: {entry.reason}"


def _group_line(group: list[Skipped]) -> str:
    if kind := LEFT_OUT.get(group[0].reason):
        suffixes = Counter(os.path.splitext(entry.path.lower().removesuffix(".gz"))[1] for entry in group)
        names = [f"{count:,} {suffix or 'without a suffix'}" for suffix, count in suffixes.most_common()]
        examples = ", ".join(names[:_SUFFIXES] + ["…"] * (len(names) > _SUFFIXES))
        return f"Skipped {len(group):,} {kind} ({examples}), such as {group[0].path}"
    examples = ", ".join(entry.path for entry in group[:_NAMED])
    return f"Skipped {counted(len(group), 'file')} ({examples}, …): {group[0].reason}"
