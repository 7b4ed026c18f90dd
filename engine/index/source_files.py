"""What an index remembers of its source files. It is committed with the documents."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import msgpack
import xxhash

from ..documents import PASSAGE_COUNT, Document, parent_id
from .format.store import compress, decompress
from .format.versions import VERSIONS, check_version
from .tombstones import Tombstone, content_digest, keyed_hash, own_id, whole_documents

SOURCE_FILES = "source-files"  # the attachment

_ANY_NAME = "surrogatepass"  # a file's name need not be valid Unicode
_VEIL = "?"  # opens the hash that stands for the path of a deleted file; real paths are absolute

# Size, and the times of the last change to content and to status. Programs can forge only the first time.
Stamp = tuple[int, int, int]


class SourceFile(NamedTuple):
    stamp: Stamp | None  # None: read it again
    options: str
    roots: tuple[str, ...]  # the sources that list it
    documents: int = 0  # that its indexed version gave
    fault: str = ""  # why it, or its latest version, was left out; or else its first bad record
    bad_records: int = 0
    origin: int = 0
    group: int = 0  # the same for all files that have had ids in common
    may_hold_records: bool = True  # False if its indexed version is known to be of another format


class FolderIdentity(NamedTuple):
    device: int
    inode: int
    is_mount: bool


class Overview(NamedTuple):
    """Enough of one source to tell that nothing in it changed, without a look at each file's entry."""

    digest: int
    faults: dict[str, SourceFile]


class _Saved(NamedTuple):
    """All but the overviews is compressed, and unpacked only if it is needed."""

    overviews: Any = ()
    files: bytes = b""
    folders: bytes = b""
    tombstones: bytes = b""
    salt: bytes = b""
    origins: int = 0


def stamps_digest(stamps: Mapping[str, Stamp | None], options: Iterable[str]) -> int:
    paths = sorted(stamps)
    return xxhash.xxh3_64_intdigest(_packed([sorted(options), paths, list(map(stamps.get, paths))]))


def is_veiled(path: str) -> bool:
    return path.startswith(_VEIL)


def _packed(value: Any) -> bytes:
    return bytes(msgpack.packb(value, unicode_errors=_ANY_NAME))


def _unpacked(data: bytes) -> Any:
    return msgpack.unpackb(data, use_list=False, unicode_errors=_ANY_NAME)


def _table(data: bytes, kind: Any) -> dict[Any, Any]:
    return {key: kind(*row) for key, row in _unpacked(decompress(data)).items()} if data else {}


def _saved(data: bytes) -> _Saved:
    values = _unpacked(data)
    if not isinstance(values[0], int):  # format 1 has no version
        return _Saved(*values)
    check_version("the index's record of its source files", "source files", values[0])
    return _Saved(*values[1:])


class SourceFiles:
    def __init__(self, data: bytes | None) -> None:
        self._saved = _saved(data) if data else _Saved()
        self._salt = self._saved.salt or os.urandom(16)
        self._origins = self._saved.origins
        # As of the last commit.
        self.overviews = {
            root: Overview(digest, {path: SourceFile(*row) for path, row in faults.items()})
            for root, (digest, faults) in dict(self._saved.overviews).items()
        }
        self.roots = set(self.overviews)
        self._twins: Counter[tuple[int, bytes]] = Counter()

    @cached_property
    def _before(self) -> tuple[dict[str, SourceFile], dict[str, FolderIdentity], dict[bytes, Tombstone]]:
        saved = self._saved
        return (
            _table(saved.files, SourceFile),
            _table(saved.folders, FolderIdentity),
            _table(saved.tombstones, Tombstone),
        )

    @cached_property
    def files(self) -> dict[str, SourceFile]:
        """By real path. That of a file whose own document was deleted is veiled until it is revealed."""
        return self._before[0].copy()

    @cached_property
    def folders(self) -> dict[str, FolderIdentity]:
        return self._before[1].copy()

    @cached_property
    def tombstones(self) -> dict[bytes, Tombstone]:
        """Of the records that were deleted by id, or replaced from elsewhere, under a hash of the id."""
        return self._before[2].copy()

    def new_origin(self) -> int:
        self._origins += 1
        return self._origins

    def join(self, rivals: Iterable[tuple[int, int]]) -> None:
        """Put the files of each pair of origins, and all in their groups, into one group."""
        paths = {entry.origin: path for path, entry in self.files.items()}
        leaders = {origin: self.files[path].group or origin for origin, path in paths.items()}
        joined: dict[int, int] = {}

        def leader(group: int) -> int:
            while (above := joined.setdefault(group, group)) != group:
                joined[group] = group = joined[above]
            return group

        for pair in rivals:
            if pair[0] != pair[1] and paths.keys() >= set(pair):
                joined[leader(leaders[pair[1]])] = leader(leaders[pair[0]])
        for origin, path in paths.items():
            if leaders[origin] in joined:
                self.files[path] = self.files[path]._replace(group=leader(leaders[origin]))

    def _key(self, text: str) -> bytes:
        return keyed_hash(self._salt, text)

    def _veil(self, path: str) -> str:
        key = self._key(path)
        return _VEIL + key.hex() if key in self.tombstones else path

    def reveal(self, paths: Iterable[str]) -> None:
        """Put those of these files that are veiled under their paths."""
        for path in paths if self.tombstones else ():
            if (veiled := self._veil(path)) != path and veiled in self.files:
                self.files[path] = _renamed(self.files.pop(veiled), veiled, path)
                self.roots = {path if root == veiled else root for root in self.roots}

    def move(self, old: str, new: str) -> None:
        """The file keeps its origin, and is to be read again."""
        self.files[new] = self.files.pop(old)._replace(stamp=None)
        if self._key(old) in self.tombstones:
            self.tombstones[self._key(new)] = self.tombstones.pop(self._key(old))

    def remember_deleted(self, ids: set[str], deleted: Iterable[tuple[str, Document, int]]) -> None:
        """`ids` were asked for. `deleted` has each id, document and origin that went for them."""
        groups: dict[int, list[int]] = {}
        for entry in self.files.values():
            groups.setdefault(entry.group or entry.origin, []).append(entry.origin)
        rivals = {origin: tuple(group) for group in groups.values() for origin in group}
        wholes: dict[tuple[str, int], list[Document]] = {}

        def bury(id: str | None, documents: list[Document], origin: int, is_cut: bool = False) -> None:
            digest = content_digest(self._salt, id, documents, is_cut)
            keys = (self._key(f"\0{digest.hex()} {twin}") for twin in count())
            key = self._key(id) if id else next(key for key in keys if key not in self.tombstones)
            others = tuple(other for other in rivals.get(origin, ()) if other != origin)
            self.tombstones[key] = Tombstone(origin, digest, others)

        for id, document, origin in deleted:
            parent = parent_id(id, document)
            if parent in ids and own_id(document):
                wholes.setdefault((parent, origin), []).append(document)
            else:
                bury(own_id(document), [document], origin)
        for (parent, origin), passages in wholes.items():
            if len(passages) == passages[0].get(PASSAGE_COUNT, len(passages)):
                bury(parent, passages, origin, is_cut=True)
            else:  # some went before, so the whole cannot be told
                for passage in passages:
                    bury(own_id(passage), [passage], origin)

    def begin_reading(self) -> None:
        self._twins.clear()

    def undeleted_rows(self, documents: Sequence[Document], origin: int) -> list[int]:
        """Those of a file's documents that were not deleted, or have changed since."""
        kept = []
        for id, rows, own, is_cut in whole_documents(documents):
            if self._is_deleted(id, own, origin, is_cut):
                continue
            pairs = zip(rows, own, strict=True)
            kept += [r for r, d in pairs if not (is_cut and self._is_deleted(own_id(d), [d], origin, False))]
        return kept

    def _is_deleted(self, id: str | None, documents: list[Document], origin: int, is_cut: bool) -> bool:
        if id is None:  # a record without an id is known by its content, and by how many like it came before
            digest = content_digest(self._salt, id, documents, is_cut)
            key = self._key(f"\0{digest.hex()} {self._twins[origin, digest]}")
            if key in self.tombstones:
                self._twins[origin, digest] += 1
        else:
            key = self._key(id)
        tombstone = self.tombstones.get(key)
        if tombstone is None or origin in tombstone.rivals:
            return tombstone is not None
        digest = content_digest(self._salt, id, documents, is_cut)
        if digest == tombstone.digest or (origin == tombstone.origin and not tombstone.digest):
            self.tombstones[key] = tombstone._replace(origin=origin, digest=digest)
            return True
        if origin == tombstone.origin:
            del self.tombstones[key]
        return False

    def remember_missing(self, id: str, origin: int) -> None:
        """A record that was deleted, and whose content is not known. It is taken to be the next one met."""
        self.tombstones[self._key(id)] = Tombstone(origin, b"", ())

    def forget_deleted(self, origins: set[int]) -> None:
        for key in [key for key, tombstone in self.tombstones.items() if tombstone.origin in origins]:
            del self.tombstones[key]

    def _to_save(self) -> tuple[dict[str, SourceFile], dict[str, FolderIdentity], dict[bytes, Tombstone]]:
        """The path of a file that is one document is its id, and must go with it."""
        files = self.files
        if self.tombstones:
            names = {path: self._veil(path) for path in files}
            files = {names[path]: _renamed(entry, path, names[path]) for path, entry in files.items()}
        in_use: set[str] = set()
        for path in set(map(os.path.dirname, files)):
            while path not in in_use:
                in_use.add(path)
                path = os.path.dirname(path)
        in_use |= self.roots
        return files, {path: own for path, own in self.folders.items() if path in in_use}, self.tombstones

    @property
    def has_changed(self) -> bool:
        return self._to_save() != self._before or not self.roots >= self.overviews.keys()

    def packed(self) -> bytes:
        tables = files, folders, _ = self._to_save()
        members: dict[str, dict[str, SourceFile]] = {root: {} for root in self.roots if root in folders}
        for path, entry in files.items():
            for root in entry.roots:
                members.setdefault(root, {})[path] = entry
        overviews = {
            root: Overview(
                stamps_digest({path: e.stamp for path, e in own.items()}, {e.options for e in own.values()}),
                {path: entry for path, entry in own.items() if entry.fault and not is_veiled(path)},
            )
            for root, own in members.items()
        }
        compressed = (compress(_packed(table)) for table in tables)
        return _packed([VERSIONS["source files"], overviews, *compressed, self._salt, self._origins])


def _renamed(entry: SourceFile, old: str, new: str) -> SourceFile:
    """A file that was named as a source is its own root."""
    if old == new or old not in entry.roots:
        return entry
    return entry._replace(roots=tuple(new if root == old else root for root in entry.roots))
