"""Cuts a stream of documents into batches: what is stored of them, and the texts to analyse."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from ...documents import FILE_FIELDS, Document, field_text, field_value, is_text
from ...errors import DocumentError, InputError
from ...jit.arrays import F32, I64, joined
from ..format.layout import Vectors
from ..format.store import new_packer, unpack
from ..origins import NO_ORIGIN, Located
from ..schema import Schema
from .ids import Fault, Identities, identify
from .passages import Passage, find_passages
from .vectors import as_vector, stacked
from .weights import TermWeights, term_weights

MAX_DOCUMENT_BYTES = 128 << 20
BATCH_DOCUMENTS = 4096  # an even share of a window

_BATCH_BYTES = 2 << 20
_SHORT_BYTES = 64  # on average; or an eighth of the document
_SAMPLE_STEP = 16
_RARE = 16  # a key that fewer than one document in this many holds is not looked up in each
_UNSTORABLE = TypeError, ValueError, OverflowError
_SCALARS = {str, int, float, bool, bytes, type(None)}


class Values(NamedTuple):
    """What the documents in some rows hold under one key. The others hold nothing there."""

    rows: Sequence[int]
    values: list[Any]


class Stored(NamedTuple):
    """All that a segment keeps of a batch, apart from its terms."""

    ids: list[str]
    packed: list[bytes]
    origins: I64
    columns: dict[str, bytes | None]  # each top-level key's values, packed; None where long or rare
    passages: list[Passage]
    weights: Mapping[str, TermWeights] = {}
    vectors: Mapping[str, Vectors] = {}


class Texts(NamedTuple):
    """The searched text of a batch, by document and then by field."""

    fields: list[str]
    texts: list[bytes]
    rows: I64  # of each text's document
    text_fields: I64  # indexes into `fields`
    documents: int


class DocumentBatch(NamedTuple):
    stored: Stored
    texts: Texts
    guesses: dict[int, str]  # the rows whose id is under a key that was guessed, with that key
    fault: Fault


class _Chunk:
    """The documents of a batch as they arrive."""

    def __init__(self, first: int) -> None:
        self.first = first  # the number of its first document in the whole stream
        self.documents: list[Document] = []
        self.packed: list[bytes] = []
        self.size = 0  # in bytes
        self.vectors: dict[str, dict[int, F32]] = {}  # by field and row
        self._rows: list[int] = []  # where each group begins
        self._groups: list[tuple[int, Callable[[int], str] | None, int]] = []

    def begin(self, group: Located, skipped: int = 0) -> None:
        """The next documents are this group's. `skipped` of them went into earlier batches."""
        if self._rows and self._rows[-1] == len(self.documents):
            self._rows.pop()
            self._groups.pop()
        self._rows.append(len(self.documents))
        self._groups.append((group.origin, group.place, skipped))

    def take_all(self, documents: Any, pack: Callable[[Any], bytes], most: int) -> bool:
        """A reader's list at once, if it fits and all of it can be stored."""
        if type(documents) is not list or len(self.packed) + len(documents) > most:
            return False
        try:
            packed = list(map(pack, documents))
        except _UNSTORABLE:
            return False
        self.documents += documents
        self.packed += packed
        self.size += sum(map(len, packed))
        return True

    def is_full(self, most: int) -> bool:
        return self.size >= _BATCH_BYTES or len(self.packed) == most

    def next(self, group: Located) -> "_Chunk":
        chunk = _Chunk(self.first + len(self.documents))
        chunk.begin(group, self._groups[-1][2] + len(self.documents) - self._rows[-1])
        return chunk

    def origins(self) -> I64:
        origins = np.array([origin for origin, _, _ in self._groups] or [NO_ORIGIN], np.int64)
        return origins.repeat(np.diff([*self._rows, len(self.documents)]))

    def fault(self, row: int, cause: str) -> InputError:
        group = bisect_right(self._rows, row) - 1
        _, place, skipped = self._groups[group]
        if place is None:
            return DocumentError(self.first + row, cause)
        return InputError(f"{place(skipped + row - self._rows[group])}: {cause}")


def batches(
    groups: Iterable[Located], schema: Schema, id_field: str | None, most: int, seen: set[str]
) -> Iterator[DocumentBatch]:
    """Batches of at most `most` documents. `seen` gains the fields in which some document holds text."""
    for chunk in _chunks(groups, schema, min(most, BATCH_DOCUMENTS)):
        yield _batch(chunk, schema, id_field, seen)


def _chunks(groups: Iterable[Located], schema: Schema, most: int) -> Iterator[_Chunk]:
    pack = new_packer().pack
    chunk = _Chunk(0)
    for group in groups:
        chunk.begin(group)
        if group.place and not schema.vector_fields and chunk.take_all(group.documents, pack, most):
            if chunk.is_full(most):
                yield chunk
                chunk = chunk.next(group)
            continue
        for document in group.documents:
            try:
                # A copy, because a generator may fill one dict again and again.
                copy = document.copy() if type(document) is dict else _as_dict(document)
                if schema.vector_fields:
                    chunk.size += _take_vectors(copy, chunk, schema)
                packed = pack(copy)
            except _UNSTORABLE as error:
                raise chunk.fault(len(chunk.packed), f"it cannot be stored: {error}") from None
            chunk.documents.append(copy)
            chunk.packed.append(packed)
            chunk.size += len(packed)
            if chunk.size >= _BATCH_BYTES or len(chunk.packed) == most:
                yield chunk
                chunk = chunk.next(group)
    if chunk.packed:
        yield chunk


def _take_vectors(document: Document, chunk: _Chunk, schema: Schema) -> int:
    """Move them out of the document. Returns their size."""
    size = 0
    for name, dimensions in schema.vector_fields.items():
        if (value := document.pop(name, None)) is not None:
            vector = chunk.vectors.setdefault(name, {})[len(chunk.packed)] = as_vector(
                name, value, dimensions
            )
            schema.vector_fields[name] = len(vector)
            size += vector.nbytes
    return size


def _as_dict(document: Any) -> Document:
    if not isinstance(document, Mapping):
        raise TypeError(f"a document is a dict, not {type(document).__name__}")
    return dict(document)


def _batch(chunk: _Chunk, schema: Schema, id_field: str | None, seen: set[str]) -> DocumentBatch:
    documents, packed = chunk.documents, chunk.packed
    for row, own in enumerate(packed) if chunk.size > MAX_DOCUMENT_BYTES else ():
        if len(own) > MAX_DOCUMENT_BYTES:
            raise chunk.fault(row, f"it is over the limit of {MAX_DOCUMENT_BYTES >> 20} MB")
    by_key = values_by_key(documents)
    if any(not _SCALARS.issuperset(map(type, values)) for _, values in by_key.values()):
        documents = list(map(unpack, packed))  # the caller may have changed what is nested since
        by_key = values_by_key(documents)
    identities = identify(documents, list(by_key), id_field, schema, chunk.fault)
    stored = stored_form(documents, packed, by_key, identities.ids, chunk.origins())._replace(
        weights={name: term_weights(name, documents, chunk.fault) for name in schema.weight_fields},
        vectors={name: stacked(vectors) for name, vectors in chunk.vectors.items()},
    )
    if schema.is_fixed and "text" not in schema.fields and (cut := [p for p in stored.passages if p.total]):
        cause = f"a passage's words are under 'text', but the index searches {', '.join(schema.fields)}"
        raise chunk.fault(cut[0].row, cause)
    if schema.is_fixed:
        rows = range(len(documents))
        by_key = {name: Values(rows, [field_value(d, name) for d in documents]) for name in schema.fields}
        if set(FILE_FIELDS) <= by_key.keys():
            by_key |= _file_values(documents, FILE_FIELDS)
    else:
        by_key = _without_ids(by_key, identities) | (
            _file_values(documents, FILE_FIELDS) if "file" in by_key else {}
        )
    encoded = {name: texts for name, own in by_key.items() if (texts := _encoded(own))}
    seen.update(encoded)
    schema.admit(encoded)
    guesses = identities.guesses() | {p.row: p.guessed_key for p in stored.passages if p.guessed_key}
    return DocumentBatch(stored, _in_order(encoded, schema.fields, len(documents)), guesses, chunk.fault)


def values_by_key(documents: list[Document]) -> dict[str, Values]:
    """In time that follows the values present, however many keys there are."""
    keys = [key for key in dict.fromkeys(chain.from_iterable(documents)) if isinstance(key, str)]
    counts = Counter(chain.from_iterable(documents)) if len(keys) > _RARE else {}
    rare: dict[str, list[int]] = {key: [] for key in keys if counts and counts[key] * _RARE < len(documents)}
    for row, document in enumerate(documents) if rare else ():
        for key in document:
            if key in rare:
                rare[key].append(row)
    return {
        key: Values(rare[key], [documents[row][key] for row in rare[key]])
        if key in rare
        else Values(range(len(documents)), list(map(dict.get, documents, repeat(key))))
        for key in keys
    }


def stored_form(
    documents: list[Document], packed: list[bytes], by_key: dict[str, Values], ids: list[str], origins: I64
) -> Stored:
    """Short values are copied into columns, so that a filter need not unpack whole documents."""
    pack = new_packer().pack
    short = max(_SHORT_BYTES, sum(map(len, packed)) / len(packed) / 8)
    columns: dict[str, bytes | None] = {}
    for key, (rows, values) in by_key.items():
        sample = values[::_SAMPLE_STEP]
        is_copied = len(rows) == len(documents) and len(pack(sample)) / len(sample) < short
        columns[key] = pack(values) if is_copied else None
    passages = find_passages(ids, documents) if "parent" in by_key or "file" in by_key else []
    return Stored(ids, packed, origins, columns, passages)


def _file_values(documents: list[Document], names: Iterable[str]) -> dict[str, Values]:
    """Of files and their passages. A file of records is found by its name once, through the first."""
    files = enumerate(document.get("file") for document in documents)
    rows = [
        row
        for row, file in files
        if isinstance(file, dict) and "folders" in file and file.get("record", 1) == 1
    ]
    return {name: Values(rows, [field_value(documents[row], name) for row in rows]) for name in names}


def _without_ids(by_key: dict[str, Values], identities: Identities) -> dict[str, Values]:
    """An id is not searched."""
    searched = dict(by_key)
    for key in filter(set(identities.keys).__contains__, by_key):
        rows, values = searched.pop(key)
        if identities.keys.count(key) < len(rows):
            own = [None if identities.keys[row] == key else v for row, v in zip(rows, values, strict=True)]
            searched[key] = Values(rows, [value or None for value in own])
    return searched


def _encoded(own: Values) -> Values | None:
    """The text of each value as UTF-8, or None if no value is text."""
    try:
        return Values(own.rows, list(map(str.encode, own.values))) if own.values else None
    except TypeError:
        if not any(map(is_text, own.values)):
            return None
        return Values(own.rows, [field_text({"": value}, "").encode() for value in own.values])


def _in_order(encoded: dict[str, Values], order: Sequence[str], documents: int) -> Texts:
    fields = [name for name in order if name in encoded]
    pieces = [encoded[name] for name in fields]
    rows = joined([np.arange(documents) if len(r) == documents else np.array(r) for r, _ in pieces], np.int64)
    text_fields = np.arange(len(fields)).repeat([len(piece.rows) for piece in pieces])
    texts = list(chain.from_iterable(piece.values for piece in pieces))
    places = rows.argsort(kind="stable")
    ordered = list(map(texts.__getitem__, places.tolist()))
    return Texts(fields, ordered, rows[places], text_fields[places], documents)
