"""A `.json` file: an array of records, an object around one, a single record, or several in a row."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from ...documents import Document, id_key_of, key_of
from ...errors import InputError
from ..keys import TEXT_KEYS
from ..options import ReadOptions
from .jsonl import LENIENT, parse_chunks, parse_json, without_halves
from .streams import MAX_FILE_BYTES, LineChunk, RecordBatch, as_text, place, text_chunks, too_large

_WRAPPER_KEYS = ("documents", "docs", "corpus", "data", "records", "items", "results", "rows")
_NO_LINES = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:\[\s*+(?:\{|$)|\{(?:\s*+$|[^\r]*+\r\s*+\S))")
_BETWEEN = re.compile(r"[\s,:]*")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


def read_json(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    with closing(text_chunks(path, options.encoding, MAX_FILE_BYTES)) as chunks:
        yield from _read(chunks, path, options)


def read_lines_or_array(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    """Some programs save an array, indented objects or lines that end in CR under the name `.jsonl`."""
    with closing(text_chunks(path, options.encoding)) as chunks:
        if first := next(chunks, None):
            line = next(filter(bytes.strip, first.lines), b"")
            read = _read if _NO_LINES.match(line) else parse_chunks
            yield from read(chain([first], chunks), path, options)


def _read(chunks: Iterator[LineChunk], path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    head: list[LineChunk] = []
    filled: list[bytes] = []
    size = 0
    for chunk in chunks:
        head.append(chunk)
        if len(filled) < 2:
            filled += filter(bytes.strip, chunk.lines)
            if len(filled) > 1 and _are_json_lines(filled[0], filled[1]):
                yield from parse_chunks(chain(head, chunks), path, options)
                return
        if (size := size + sum(map(len, chunk.lines)) + len(chunk.lines)) > MAX_FILE_BYTES:
            raise InputError(f"{too_large(path, MAX_FILE_BYTES)}; save it as JSON Lines")
    text = as_text(b"\n".join(line for chunk in head for line in chunk.lines), path)
    if text.strip():
        yield _parse_whole(without_halves(text), head[-1].position, path, options)


def _are_json_lines(first: bytes, second: bytes) -> bool:
    first = first.strip().removeprefix(b"\xef\xbb\xbf")
    if first.endswith(b"}"):
        return first.startswith(b"{") and not second.lstrip().startswith((b",", b"]", b"}"))
    return first.startswith(b"{") and second.startswith(b"{") and not first.endswith((b"[", b",", b":"))


def _parse_whole(text: str, position: int, path: Path, options: ReadOptions) -> RecordBatch:
    documents, lines = [], []
    line = 1
    done = 0
    try:
        for offset, value in _all_records(text, path, options):
            line = line + text.count("\n", done, offset)
            done = offset
            if isinstance(value, dict):
                documents.append(value)
                lines.append(line)
            else:
                options.reject(
                    InputError(f"{place(path, line)}: expected a JSON object, found {value!r:.40}")
                )
    except json.JSONDecodeError as error:
        cause = f"not JSON ({error.msg}, at column {error.colno})"
        raise InputError(f"{place(path, error.lineno)}: {cause}") from error
    except RecursionError:
        raise InputError(f"{place(path)}: nested too deeply") from None
    return RecordBatch(documents, lines, position)


def _all_records(text: str, path: Path, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    """Each record, after its offset in the text."""
    start = len(text) - len(text.lstrip())
    try:
        values = [(start, parse_json(text))]
    except json.JSONDecodeError:
        values = list(_values_in_a_row(text))
    for start, value in values:
        is_page = isinstance(value, list) or (
            isinstance(value, dict) and _is_records(value.get(key_of(value, *_WRAPPER_KEYS) or ""))
        )
        if is_page or len(values) == 1:
            yield from _records(value, text, start, path, options)
        else:
            yield start, value


def _values_in_a_row(text: str) -> Iterator[tuple[int, Any]]:
    """As `jq` and `cat` write them."""
    end = 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        value, end = LENIENT.raw_decode(text, gap.end())
        yield gap.end(), value


def _records(
    value: Any, text: str, start: int, path: Path, options: ReadOptions
) -> Iterator[tuple[int, Any]]:
    if isinstance(value, list):
        yield from zip(_offsets(text, start), value, strict=True)
    elif not isinstance(value, dict) or _is_record(value, options):
        yield start, value
    elif key := _wrapped_key(value, path):
        yield from zip(_offsets(text, _members(text, start)[key]), value[key], strict=True)
    elif value and all(isinstance(inner, dict) for inner in value.values()):  # records by their ids
        for id, offset in sorted(_members(text, start).items(), key=lambda member: member[1]):
            if any(map(_is_records, value[id].values())) and not _is_record(value[id], options):
                raise InputError(f"{place(path)}: the records lie inside {id!r:.40}; save their array alone")
            yield offset, value[id] if id_key_of(value[id]) else {"_id": id, **value[id]}
    else:
        yield start, value


def _is_record(value: Document, options: ReadOptions) -> bool:
    """Rather than an object around records."""
    if any(isinstance(value.get(key_of(value, name) or ""), str) for name in TEXT_KEYS):
        return True
    has_id = key_of(value, options.id_field) if options.id_field else id_key_of(value)
    return bool(has_id) and not _is_records(value.get(key_of(value, *_WRAPPER_KEYS) or ""))


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _wrapped_key(wrapper: Document, path: Path) -> str | None:
    keys = [key for key, value in wrapper.items() if _is_records(value)]
    usual = [
        key for key, value in wrapper.items() if key.lower() in _WRAPPER_KEYS and isinstance(value, list)
    ]
    keys = [key for key in keys if key in usual] or keys or usual
    if len(keys) > 1:
        raise InputError(f"{place(path)}: records stand under each of {keys!r:.80}; save one array alone")
    return keys[0] if keys else None


def _offsets(text: str, opening: int) -> Iterator[int]:
    """Where the items of a well-formed array start, or the keys and values of an object."""
    offset = opening + 1
    while (gap := _BETWEEN.match(text, offset)) and text[gap.end()] not in "]}":
        yield gap.end()
        offset = LENIENT.raw_decode(text, gap.end())[1]


def _members(text: str, opening: int) -> dict[str, int]:
    offsets = _offsets(text, opening)
    return {LENIENT.raw_decode(text, key)[0]: value for key, value in zip(offsets, offsets, strict=True)}
