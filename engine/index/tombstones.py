"""What tells that a record is the one that was deleted, without keeping anything of it."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..documents import PASSAGE_COUNT, Document, id_key_of, id_text, parent_id
from ..errors import InputError

_DIGEST_BYTES = 12


class Tombstone(NamedTuple):
    origin: int
    digest: bytes  # of the record's content
    rivals: tuple[int, ...]  # the files that may hold an older record with the same id


class WholeDocument(NamedTuple):
    """A document, or the passages that were cut from one."""

    id: str | None
    rows: list[int]
    documents: list[Document]
    is_cut: bool


def own_id(document: Document) -> str | None:
    key = id_key_of(document)
    try:
        return id_text(document[key]) if key else None
    except InputError:
        return None  # the index refuses it, with its place


def whole_documents(documents: Sequence[Document]) -> Iterator[WholeDocument]:
    """Neighbouring passages of one parent are one record."""
    ids = list(map(own_id, documents))
    parents = [id and parent_id(id, document) for id, document in zip(ids, documents, strict=True)]
    for _, group in groupby(range(len(ids)), lambda row: parents[row] or row):
        rows = list(group)
        parent = parents[rows[0]]
        yield WholeDocument(parent or ids[rows[0]], rows, [documents[row] for row in rows], bool(parent))


def keyed_hash(salt: bytes, text: str) -> bytes:
    data = text.encode(errors="surrogatepass")
    return hashlib.blake2b(data, digest_size=_DIGEST_BYTES, key=salt).digest()


def content_digest(salt: bytes, id: str | None, documents: Sequence[Document], is_cut: bool) -> bytes:
    """The same for a record and for all its passages, of any size, wherever and whenever its file lies."""
    first = documents[0]
    if is_cut:
        text = "".join(str(passage.get("text", "")) for passage in documents)
        first = {"title": first.get("title"), "text": text, "parent": first.get("parent", {})}
    content = {key: value for key, value in first.items() if key != PASSAGE_COUNT}
    if isinstance(content.get("file"), Mapping) and "path" in content["file"]:
        del content["file"]
    values = {"".join(str(value).split()) for value in _leaves(content) if value is not None}
    return keyed_hash(salt, "\0".join(sorted(values - {"", "".join((id or "").split())})))


def _leaves(value: Any) -> Iterable[Any]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, Mapping):
            waiting += value.values()
        elif isinstance(value, list | tuple):
            waiting += value
        else:
            yield value
