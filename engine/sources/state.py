"""What an index remembers of its source files. It is committed with the documents."""

import os
from typing import TYPE_CHECKING, NamedTuple

import msgpack
import zstandard

from ..api import Index
from .folders import Stamp

if TYPE_CHECKING:
    from ..index.writer import Writer

_ATTACHMENT = "sources"
_INLINE_BYTES = 4096  # longer lists of ids lie apart, so that other changes neither read nor write them
_ANY_NAME = "surrogatepass"  # a file's name need not be valid Unicode


class Entry(NamedTuple):
    stamp: Stamp | None  # None: read it again
    options: str
    roots: tuple[str, ...]  # the sources that list it
    ids: bytes | str = b""  # each followed by a NUL; or the name of the attachment that holds them
    fault: str = ""  # why it, or its latest version, was left out; or else its first bad record
    bad_records: int = 0


class State:
    def __init__(self, index: Index | None) -> None:
        self._index = index
        data = index.attachment(_ATTACHMENT) if index is not None else None
        rows = (
            msgpack.unpackb(zstandard.decompress(data), use_list=False, unicode_errors=_ANY_NAME)
            if data
            else {}
        )
        # In the order of reading, so that of two files with one id the later holds the live document.
        self.files: dict[str, Entry] = dict(zip(rows, map(Entry._make, rows.values()), strict=True))
        self._saved = self.files.copy()
        self._new_lists: dict[str, bytes] = {}

    @property
    def has_changed(self) -> bool:
        return self.files != self._saved

    @property
    def roots(self) -> list[str]:
        return sorted({root for entry in self.files.values() for root in entry.roots})

    def ids(self, entry: Entry) -> bytes:
        if isinstance(entry.ids, bytes):
            return entry.ids
        data = self._new_lists.get(entry.ids) or (
            self._index is not None and self._index.attachment(entry.ids)
        )
        return zstandard.decompress(data) if data else b""

    def stored(self, ids: bytes) -> bytes | str:
        """The value of `Entry.ids` for these."""
        if len(ids) <= _INLINE_BYTES:
            return ids
        name = f"ids-{os.urandom(8).hex()}"
        self._new_lists[name] = zstandard.compress(ids, 1)
        return name

    def save(self, change: "Writer") -> None:
        from .commits import detach

        before, after = (
            {entry.ids for entry in files.values() if isinstance(entry.ids, str)}
            for files in (self._saved, self.files)
        )
        for name in before - after:
            detach(change, name)
        for name in after - before:
            change.attach(name, self._new_lists[name])
        change.attach(_ATTACHMENT, zstandard.compress(msgpack.packb(self.files, unicode_errors=_ANY_NAME), 1))


def id_set(ids: bytes) -> set[bytes]:
    return set(ids.split(b"\0")[:-1])


def joined_ids(old: bytes, new: bytes) -> bytes:
    return old + b"".join(id + b"\0" for id in sorted(id_set(new) - id_set(old)))


def synced_sources(index: Index) -> list[str]:
    """The real paths of the files and folders that were synced into an index."""
    return State(index).roots
