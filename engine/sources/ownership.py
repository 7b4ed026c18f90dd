"""Which source holds a file, and which file a document. Sources may overlap, and so may files' ids."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import dropwhile
from typing import TYPE_CHECKING

from .folders import is_within
from .sources import File, Sources
from .state import Entry, State, id_set

if TYPE_CHECKING:
    from ..index.writer import Writer


def new_roots(state: State, sources: Sources) -> dict[str, tuple[str, ...]]:
    """The known files that joined or left a source, each with the sources that now list it."""
    known = state.files
    changed: dict[str, tuple[str, ...]] = {}
    folders = [listing.root for listing in sources.listings if listing.is_folder]
    listings = {listing.root: listing for listing in sources.listings}
    for path, entry in known.items():
        for root in entry.roots:
            if listing := listings.get(root):
                if path in listing.files or any(is_within(path, place) for place in listing.unreachable):
                    continue
                others = tuple(other for other in changed.get(path, entry.roots) if other != root)
                changed[path] = () if _is_gone(path) else others
            elif root == path and any(is_within(path, own) for own in folders) and _is_gone(path):
                changed[path] = ()  # it was named once, and lay in a folder that is named now
    for root, listing in listings.items():
        for path in listing.files:
            if path in known and root not in known[path].roots:
                changed[path] = (*changed.get(path, known[path].roots), root)
    return {path: roots for path, roots in changed.items() if roots or path not in sources.files}


def _is_gone(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def overshadowed(state: State, files: Iterable[File], added: Mapping[str, bytes]) -> Iterator[File]:
    """The files from the first one that lost a document to an earlier file, or to a deletion."""
    earlier: list[bytes] = []
    taken: set[bytes] = set()

    def is_intact(file: File) -> bool:
        entry = state.files.get(file.path)
        if file.path in added:
            earlier.append(added[file.path])
        if file.path in added or not entry or not entry.ids or (entry.fault and not entry.bad_records):
            return True
        while earlier:
            taken.update(id_set(earlier.pop()))
        return entry.stamp is not None and (not taken or taken.isdisjoint(state.ids(entry).split(b"\0")))

    return dropwhile(is_intact, files)


def replace_entries(
    change: "Writer", state: State, entries: Mapping[str, Entry | None], added: Mapping[str, bytes]
) -> None:
    """Put these entries in place of the old ones, and delete the documents that no file gave again.

    `added` has the ids that each file just gave. A file whose own version of a deleted document had
    been replaced is marked, to be read again.
    """
    gone = _given_up(state, entries, added)
    for path, entry in entries.items():
        state.files.pop(path, None)
        if entry:
            state.files[path] = entry
    if gone:
        change.delete([id.decode() for id in gone])
        for path, entry in state.files.items():
            if path not in entries and not gone.isdisjoint(state.ids(entry).split(b"\0")):
                state.files[path] = entry._replace(stamp=None)


def _given_up(state: State, leaving: Mapping[str, object], added: Mapping[str, bytes]) -> set[bytes]:
    gone: set[bytes] = set()
    for path, entry in state.files.items():
        if path in leaving:
            old, new = state.ids(entry), added.get(path, b"")
            if not new.startswith(old):  # a file that only grew is the usual case
                gone |= id_set(old) - id_set(new)
        elif gone:
            gone -= id_set(state.ids(entry))  # it was read later, so the live version is its own
    return gone - id_set(b"".join(added.values())) if gone else gone
