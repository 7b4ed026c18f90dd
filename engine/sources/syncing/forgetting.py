"""Deletes the documents that came from certain files."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...api import Index, Location
from ...errors import UsageError
from ...index.schema import Changes
from ..folders.listing import is_within

if TYPE_CHECKING:
    from ...index.write.writer import Writer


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
        drop_old_versions(change, change.segments, [], leaving)
    return change.changes


def drop_old_versions(change: "Writer", segments: int, read: Iterable[str], gone: Iterable[str]) -> None:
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
