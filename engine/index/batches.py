"""Cuts a stream of documents into batches of ids, stored bytes and field texts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any, NamedTuple

import msgpack
import numpy as np

from ..documents import Document, field_text, id_keys, id_text
from ..errors import DocumentError, InputError
from .schema import GENERATED_PREFIX, Schema

MAX_DOCUMENT_BYTES = 128 << 20

_BATCH_BYTES = 2 << 20
_BATCH_DOCUMENTS = 4096  # an even share of a window
_SHORT_BYTES = 64  # on average; or an eighth of the document
_SAMPLE_STEP = 16
_GENERATED = re.compile(rf"\0{GENERATED_PREFIX}([0-9]+)(?=\0)")


class Batch(NamedTuple):
    ids: list[str]
    stored: list[bytes]
    fields: list[str]
    texts: list[bytes]  # for each document, one for each of `fields`
    columns: dict[str, bytes | None]  # each top-level key's values, packed; None where they are long


def batches(
    documents: Iterable[Any], schema: Schema, most: int, ids: Iterator[str] | None = None
) -> Iterator[Batch]:
    """Batches of at most `most` documents. `ids` overrides the documents' own."""
    pack, most = msgpack.Packer(default=_plain).pack, min(most, _BATCH_DOCUMENTS)
    chunk: list[Document] = []
    stored: list[bytes] = []
    first = size = 0
    for document in documents:
        try:
            # A copy, because a generator may fill one dict again and again.
            copy = document.copy() if type(document) is dict else _as_dict(document)
            packed = pack(copy)
        except (TypeError, ValueError, OverflowError) as error:
            raise DocumentError(first + len(chunk), f"it cannot be stored: {error}") from None
        chunk.append(copy)
        stored.append(packed)
        size += len(packed)
        if size >= _BATCH_BYTES or len(chunk) == most:
            yield _batch(chunk, stored, first, schema, ids)
            first, size, chunk, stored = first + len(chunk), 0, [], []
    if chunk:
        yield _batch(chunk, stored, first, schema, ids)


def _plain(value: Any) -> Any:
    """NumPy's numbers, as a data frame's rows hold them, are stored as Python's."""
    if isinstance(value, np.integer | np.floating | np.bool_):
        return value.item()
    if isinstance(value, int):
        raise TypeError("it holds a whole number of over 64 bits; make that a string")
    raise TypeError(f"it holds a value of type {type(value).__name__} that MessagePack has no form for")


def _as_dict(document: Any) -> Document:
    if not isinstance(document, Mapping):
        raise TypeError(f"a document is a dict, not {type(document).__name__}")
    return dict(document)


def _batch(
    chunk: list[Document], stored: list[bytes], first: int, schema: Schema, given: Iterator[str] | None
) -> Batch:
    if len(stored[-1]) > MAX_DOCUMENT_BYTES:  # such a document ends its batch
        raise DocumentError(first + len(chunk) - 1, f"it is over the limit of {MAX_DOCUMENT_BYTES >> 20} MB")
    keys = [key for key in dict.fromkeys(chain.from_iterable(chunk)) if isinstance(key, str)]
    columns = {key: list(map(dict.get, chunk, repeat(key))) for key in keys}
    copies = _short_columns(columns, sum(map(len, stored)))
    own_ids = _take_ids(columns, len(chunk))
    ids = [next(given) for _ in chunk] if given else _complete_ids(own_ids, first, schema)
    if schema.is_fixed:
        columns = {name: [field_text(document, name) for document in chunk] for name in schema.fields}
    encoded = {name: texts for name, values in columns.items() if (texts := _encoded(values))}
    for name in encoded:
        schema.admit(name)
    fields = [name for name in schema.fields if name in encoded]
    texts = [b""] * (len(chunk) * len(fields))
    for place, name in enumerate(fields):
        texts[place :: len(fields)] = encoded[name]
    return Batch(ids, stored, fields, texts, copies)


def _short_columns(columns: dict[str, list[Any]], total: int) -> dict[str, bytes | None]:
    """Copies of the short fields, so that a filter need not unpack whole documents."""
    copies: dict[str, bytes | None] = {}
    for key, values in columns.items():
        sample = values[::_SAMPLE_STEP]
        size = len(msgpack.packb(sample, default=_plain)) / len(sample)
        copies[key] = (
            msgpack.packb(values, default=_plain)
            if size < max(_SHORT_BYTES, total / len(values) / 8)
            else None
        )
    return copies


def _encoded(values: list[Any]) -> list[bytes] | None:
    """The strings of a column as UTF-8, or None if it holds none."""
    try:
        return list(map(str.encode, values))
    except TypeError:
        if not any(isinstance(value, str) for value in values):
            return None
        return [value.encode() if isinstance(value, str) else b"" for value in values]


def _take_ids(columns: dict[str, list[Any]], size: int) -> list[Any]:
    """Each document's id or None. It is taken out of its column, so that it is not searched."""
    preferred, *others = id_keys(list(columns)) or [""]
    ids = columns.pop(preferred) if preferred else [None] * size
    for key in others:
        for row, value in enumerate(columns[key]):
            if ids[row] in (None, ""):
                ids[row], columns[key][row] = value, None
    return ids


def _complete_ids(ids: list[Any], first: int, schema: Schema) -> list[str]:
    are_strings = set(map(type, ids)) == {str}
    if not are_strings or "\0" in "".join(ids):
        for row, value in enumerate(ids):
            try:
                ids[row] = "" if value is None else id_text(value)
            except InputError as error:
                raise DocumentError(first + row, str(error)) from None
    # Count past every id that looks generated, so that a generated one never replaces a document.
    taken = _GENERATED.findall("\0".join(["", *ids, ""]))
    schema.generated_ids = max([schema.generated_ids, *(int(number) for number in taken if len(number) < 19)])
    if "" in ids:
        for row in [row for row, id in enumerate(ids) if not id]:
            schema.generated_ids += 1
            ids[row] = f"{GENERATED_PREFIX}{schema.generated_ids}"
    return ids
