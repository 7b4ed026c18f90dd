"""What an index remembers of its source files. It is committed with the documents."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import msgpack
import xxhash
import zstandard

from ..api import Index
from .folders import Stamp

if TYPE_CHECKING:
    from ..index.writer import Writer

_ATTACHMENT = "source-files"
_INLINE_BYTES = 4096  # longer lists of ids lie apart, so that other changes neither read nor write them
_ANY_NAME = "surrogatepass"  # a file's name need not be valid Unicode


class Entry(NamedTuple):
    stamp: Stamp | None  # None: read it again
    options: str
    roots: tuple[str, ...]  # the sources that list it
    ids: bytes | str = b""  # each followed by a NUL; or the name of the attachment that holds them
    fault: str = ""  # why it, or its latest version, was left out; or else its first bad record
    bad_records: int = 0


class Overview(NamedTuple):
    """Enough of one source to tell that nothing in it changed, without a look at each file's entry."""

    digest: int
    faults: dict[str, Entry]


def digest(stamps: Mapping[str, Stamp | None], options: Iterable[str]) -> int:
    paths = sorted(stamps)
    return xxhash.xxh3_64_intdigest(_packed([sorted(options), paths, list(map(stamps.get, paths))]))


def _packed(value: Any) -> bytes:
    return bytes(msgpack.packb(value, unicode_errors=_ANY_NAME))


def _unpacked(data: bytes) -> Any:
    return msgpack.unpackb(data, use_list=False, unicode_errors=_ANY_NAME)


def _entries(rows: dict[str, Any]) -> dict[str, Entry]:
    return dict(zip(rows, map(Entry._make, rows.values()), strict=True))


class State:
    def __init__(self, index: Index | None) -> None:
        self._index = index
        data = index.attachment(_ATTACHMENT) if index is not None else None
        self._rows: bytes  # the entries, unpacked only if they are needed
        overviews, self._rows = _unpacked(data) if data else ({}, b"")
        # As of the last commit.
        self.sources = {root: Overview(own, _entries(faults)) for root, (own, faults) in overviews.items()}
        self._new_lists: dict[str, bytes] = {}

    @cached_property
    def _saved(self) -> dict[str, Entry]:
        return _entries(_unpacked(zstandard.decompress(self._rows))) if self._rows else {}

    @cached_property
    def files(self) -> dict[str, Entry]:
        """In the order of reading, so that of two files with one id the later holds the live document."""
        return self._saved.copy()

    @property
    def has_changed(self) -> bool:
        return self.files != self._saved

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
        before, after = (
            {entry.ids for entry in files.values() if isinstance(entry.ids, str)}
            for files in (self._saved, self.files)
        )
        for name in before - after:
            change.detach(name)
        for name in after - before:
            change.attach(name, self._new_lists[name])
        change.attach(_ATTACHMENT, _packed([self._overviews(), zstandard.compress(_packed(self.files), 1)]))

    def _overviews(self) -> dict[str, Overview]:
        members: dict[str, dict[str, Entry]] = {}
        for path, entry in self.files.items():
            for root in entry.roots:
                members.setdefault(root, {})[path] = entry
        return {
            root: Overview(
                digest({path: entry.stamp for path, entry in own.items()}, {e.options for e in own.values()}),
                {path: entry for path, entry in own.items() if entry.fault},
            )
            for root, own in members.items()
        }


def id_set(ids: bytes) -> set[bytes]:
    return set(ids.split(b"\0")[:-1])


def joined_ids(old: bytes, new: bytes) -> bytes:
    return old + b"".join(id + b"\0" for id in sorted(id_set(new) - id_set(old)))


def synced_sources(index: Index) -> list[str]:
    """The real paths of the files and folders that were synced into an index."""
    return sorted(State(index).sources)
