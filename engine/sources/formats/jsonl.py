"""JSON Lines: one object on each line."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from ...documents import Document
from ...errors import InputError
from ..options import ReadOptions
from .streams import LineChunk, RecordBatch, as_text, place

# Python and pandas write NaN for a missing value, though JSON has no such word.
LENIENT = json.JSONDecoder(parse_constant=lambda _: None, parse_int=lambda digits: _whole_number(digits))
_IS_DIGIT = bytes(chr(byte) in "0123456789" for byte in range(256))
_LONG_NUMBER = re.compile(r"(?:[:,\[]\s?|\s\s)-?[0-9]{19}")  # as a value, rather than inside most strings
_HALF = re.compile(r"(?i)\\ud[89a-f]")
_ESCAPE = re.compile(r"(?i)\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2}))")


def _whole_number(digits: str) -> int | str:
    """Past 64 bits it is kept as its digits, where the quick parser would round it."""
    return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**64 else digits


def _may_hold_long_number(data: bytes) -> bool:
    """19 digits cover four of every fourth byte, which is far quicker to test than to search for."""
    flags = data[::4].translate(_IS_DIGIT)
    runs = re.finditer(rb"\x01\x01\x01\x01+", flags)
    near = (data[max(4 * run.start() - 16, 0) : 4 * run.start() + 20] for run in runs)
    return any(_LONG_NUMBER.search(piece.decode("latin-1")) for piece in near)


def parse_chunks(chunks: Iterable[LineChunk], path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    for chunk in chunks:
        yield _parse_clean(chunk) or _parse_each(chunk, path, options)


def without_halves(text: str) -> str:
    """Half of a surrogate pair, left where a program cut a text short, becomes U+FFFD. Offsets stay."""
    return (
        _ESCAPE.sub(lambda match: r"\ufffd" if match[1] else match[0], text) if _HALF.search(text) else text
    )


def parse_json(text: str) -> Any:
    try:
        if not _LONG_NUMBER.search(text):
            return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if not text.startswith(("NaN", "Infinity", "-Infinity"), error.pos):
            raise
    try:
        return LENIENT.decode(text)
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise json.JSONDecodeError("nested too deeply, or a number too long", text, 0) from None


def _parse_clean(chunk: LineChunk) -> RecordBatch | None:
    """The usual case, in which no Python code runs for a line."""
    if _may_hold_long_number(b"".join(chunk.lines)):
        return None
    try:
        documents = list(map(orjson.loads, chunk.lines))
    except orjson.JSONDecodeError:
        return None
    return (
        RecordBatch(documents, chunk.numbers, chunk.position) if set(map(type, documents)) == {dict} else None
    )


def _parse_each(chunk: LineChunk, path: Path, options: ReadOptions) -> RecordBatch:
    """Pass over blank lines and byte-order marks, and find the line that is at fault."""
    documents = []
    numbers = array("q")
    for number, line in zip(chunk.numbers, chunk.lines, strict=True):
        try:
            if text := as_text(line, path, number).rstrip():
                documents.append(_parse_line(text, path, number))
                numbers.append(number)
        except InputError as error:
            options.reject(error)
    return RecordBatch(documents, numbers, chunk.position)


def _parse_line(text: str, path: Path, number: int) -> Document:
    try:
        value = parse_json(without_halves(text))
    except json.JSONDecodeError as error:
        cause = f"not one JSON object on a line ({error.msg}, at column {error.colno})"
        raise InputError(f"{place(path, number)}: {cause}") from error
    if not isinstance(value, dict):
        raise InputError(f"{place(path, number)}: expected a JSON object, found {text!r:.40}")
    return value
