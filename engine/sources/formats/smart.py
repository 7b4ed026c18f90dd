"""The SMART form of Cranfield, CACM, CISI and Medline: `.I 1` opens a record, `.W` and the like a field."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...documents import Document
from ...errors import InputError
from ..options import DEFAULTS, ReadOptions
from .records import Line, Lines, Record, Reject, one_line, unpadded
from .streams import RecordBatch, place

RECORD_START = re.compile(r"\.I(?:\s+(\S+))?")
_FIELD_START = re.compile(r"\.([A-Z])")
_METADATA = {"A": "authors", "B": "source", "K": "keywords", "C": "categories", "N": "entry"}


def read_smart(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    lines = Lines(path, options)
    records = smart_records(lines, path, options.reject)
    return lines.batches((record.line, _document(record)) for record in records)


def _document(record: Record) -> Document:
    """A field that opens again inside the abstract is a stray mark, as in three of Cranfield's."""
    earlier: set[str] = set()
    fields: dict[str, list[str]] = {}
    for name, text in record.pieces:
        if "W" not in fields:
            earlier.add(name)
        fields.setdefault("W" if "W" in fields and name in earlier else name, []).append(text)
    texts = {name: one_line(" ".join(pieces)) for name, pieces in fields.items()}
    metadata = {key: texts[name] for name, key in _METADATA.items() if name in texts}
    return {"_id": texts["I"], "title": texts.get("T", ""), "text": texts.get("W", ""), "metadata": metadata}


def smart_records(lines: Iterable[Line], path: Path, reject: Reject = DEFAULTS.reject) -> Iterator[Record]:
    """Fields are named by their letter. The field `I` is the id, without leading zeros."""
    record = None
    name = ""
    is_skipping = False
    for number, line in lines:
        text = line.strip()
        fault = None
        if start := RECORD_START.fullmatch(text):
            if record:
                yield record
            record = Record(path, number)
            name = ""
            is_skipping = False
            record.add("I", unpadded(start[1] or ""))
            fault = None if start[1] else ".I must be followed by an id"
        elif is_skipping or not text:
            continue
        elif record is None:
            fault = f"expected .I and an id, found {text!r:.40}"
        elif marker := _FIELD_START.fullmatch(text):
            name = marker[1]
        elif name:
            record.add(name, text)
        else:
            fault = f"expected a field such as .W, found {text!r:.40}"
        if fault:
            reject(InputError(f"{place(path, number)}: {fault}"))
            record = None
            is_skipping = True
    if record:
        yield record
