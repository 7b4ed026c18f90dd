"""JSON Lines: one object on each line."""

from array import array
from collections.abc import Iterator
from pathlib import Path

import orjson

from ..documents import Document
from ..errors import InputError
from .streams import Batch, Chunk, decode, line_chunks, place


def read_jsonl(path: Path) -> Iterator[Batch]:
    for chunk in line_chunks(path):
        yield _parse_clean(chunk) or _parse_each(chunk, path)


def _parse_clean(chunk: Chunk) -> Batch | None:
    """The usual case, in which no Python code runs for a line."""
    try:
        documents = list(map(orjson.loads, chunk.lines))
    except orjson.JSONDecodeError:
        return None
    return Batch(documents, chunk.numbers, chunk.position) if set(map(type, documents)) == {dict} else None


def _parse_each(chunk: Chunk, path: Path) -> Batch:
    """Pass over blank lines and byte-order marks, and find the line that is at fault."""
    documents, numbers = [], array("q")
    for number, line in zip(chunk.numbers, chunk.lines, strict=True):
        if line and (text := decode(line, path, number).rstrip()):
            documents.append(_parse_line(text, path, number))
            numbers.append(number)
    return Batch(documents, numbers, chunk.position)


def _parse_line(text: str, path: Path, number: int) -> Document:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        cause = f"not one JSON object on a line ({error.msg}, at column {error.colno})"
        raise InputError(f"{place(path, number)}: {cause}") from error
    if not isinstance(value, dict):
        raise InputError(f"{place(path, number)}: expected a JSON object, found {text[:40]}")
    return value
