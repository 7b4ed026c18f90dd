"""The SMART form of Cranfield, CACM, CISI and Medline: `.I 1` opens a record, `.W` and the like a field."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from .records import Line, Record, unpadded
from .streams import place

RECORD_START = re.compile(r"\.I(?:\s+(\S+))?")
_FIELD_START = re.compile(r"\.([A-Z])")


def smart_records(lines: Iterable[Line], path: Path) -> Iterator[Record]:
    """Fields are named by their letter. The field `I` is the id, without leading zeros."""
    record, name = None, ""
    for number, line in lines:
        text = line.strip()
        if start := RECORD_START.fullmatch(text):
            if record:
                yield record
            if not start[1]:
                raise InputError(f"{place(path, number)}: .I must be followed by an id")
            record, name = Record(path, number), ""
            record.add("I", unpadded(start[1]))
        elif record is None:
            raise InputError(f"{place(path, number)}: expected .I and an id, found {text!r:.40}")
        elif marker := _FIELD_START.fullmatch(text):
            name = marker[1]
        elif name:
            record.add(name, text)
        else:
            raise InputError(f"{place(path, number)}: expected a field such as .W, found {text!r:.40}")
    if record:
        yield record
