"""CSV and TSV: a document for each row."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..documents import ID_KEYS, Document
from ..errors import InputError
from .layouts import Layout, Row, find_layout
from .options import ReadOptions
from .records import Line, Lines, Reject
from .streams import MAX_RECORD_BYTES, Batch, place, too_large

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 1 << 20
_WHOLE = re.compile(r"^(\d+)\.0$")
_DECIMAL_COMMA = re.compile(r"-?(?:\d+|\d{1,3}(?:[.\s]\d{3})+),\d+")
_THOUSANDS = re.compile(r"-?\d{1,3}(?:,\d{3})+\.\d+")
_DAY, _MONTH, _YEAR = r"(?P<day>[0-3]\d)", r"(?P<month>0[1-9]|1[0-2])", r"(?P<year>[12]\d{3})"
_DATES = re.compile(rf"{_DAY}\.{_MONTH}\.{_YEAR}"), re.compile(f"{_YEAR}/{_MONTH}/{_DAY}")


def read_csv(path: Path, options: ReadOptions) -> Iterator[Batch]:
    return _read_table(path, options, ",;\t|")


def read_tsv(path: Path, options: ReadOptions) -> Iterator[Batch]:
    return _read_table(path, options, "\t,;")


def _read_table(path: Path, options: ReadOptions, delimiters: str) -> Iterator[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    source = Lines(path, options)
    lines = iter(source)
    sample = _sample(lines)
    if layout := find_layout(sample, delimiters, path):
        body = chain((line for line in sample if line[0] > layout.header_line), lines)
        # In MS MARCO's form a quotation mark is text, unless a spreadsheet has quoted even the ids.
        if layout.delimiter == "\t" and not layout.header_line and not sample[0][1].startswith('"'):
            rows: Iterable[Row] = ((n, text.split("\t", len(layout.names) - 1)) for n, text in body)
        else:
            rows = _Rows(body, layout, path).read(options.reject)
        yield from source.batches(_documents(rows, layout, path, options.reject))


def _sample(lines: Iterator[Line]) -> list[Line]:
    sample: list[Line] = []
    size = 0
    for line in lines:
        if sample or line[1].strip():
            sample.append(line)
            size += len(line[1])
        if len(sample) == _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(sample) > 2):
            break
    return sample


class _Rows:
    """Rows whose cells may be quoted. After a stray quotation mark, reading goes on at the next line."""

    def __init__(self, lines: Iterator[Line], layout: Layout, path: Path) -> None:
        self._lines, self._layout, self._path = lines, layout, path
        self._taken: list[Line] = []  # by the row being read
        self._again: deque[Line] = deque()
        self._size = self._repeats = 0

    def __iter__(self) -> "_Rows":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self._taken.append(line)
        self._size += len(line[1]) + 1
        if self._size > MAX_RECORD_BYTES:
            raise too_large(self._path, MAX_RECORD_BYTES, self._taken[0][0])
        return f"{line[1]}\n"

    def read(self, reject: Reject) -> Iterator[Row]:
        reader = csv.reader(self, delimiter=self._layout.delimiter, skipinitialspace=True, strict=True)
        while True:
            self._taken, self._size = [], 0
            try:
                cells = next(reader, None)
            except csv.Error:
                cells = self._recover(reject)
            if cells is None:
                return
            yield self._taken[0][0], cells

    def _recover(self, reject: Reject) -> list[str]:
        (number, text), *later = self._taken
        error = InputError(f"{place(self._path, number)}: a quotation mark is not closed, or not doubled")
        self._repeats += bool(self._again)
        if self._repeats > 20:  # the same lines again and again would take quadratic time
            raise error
        self._again.extendleft(reversed(later))
        if self._layout.delimiter == "\t":  # many programs write TSV without quoting
            return text.split("\t")
        reject(error)
        return []


def _documents(
    rows: Iterable[Row], layout: Layout, path: Path, reject: Reject
) -> Iterator[tuple[int, Document]]:
    names = [name or f"column {number}" for number, name in enumerate(layout.names, 1)]
    least = max((number for number, name in enumerate(layout.names, 1) if name), default=0)
    for line, cells in rows:
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells == layout.names:  # joined files repeat their header
            continue
        if len(cells) < least or any(cells[len(names) :]):
            reject(InputError(f"{place(path, line)}: expected {least} columns, found {len(cells)}"))
            continue
        document = {name: cell for name, cell in zip(names, cells, strict=False) if cell and cell != "NaN"}
        for name, cell in document.items():
            if len(cell) < 40 and cell[-1].isdecimal():
                is_id = name.lower() in ID_KEYS
                document[name] = _WHOLE.sub(r"\1", cell) if is_id else _filterable(cell, layout.delimiter)
        yield line, document


def _filterable(cell: str, delimiter: str) -> str:
    """A number or date in the spelling that filters compare, where it has only one reading."""
    if delimiter == ";" and _DECIMAL_COMMA.fullmatch(cell):  # semicolons are the sign of such a locale
        return re.sub(r"[.\s]", "", cell).replace(",", ".")
    if _THOUSANDS.fullmatch(cell):
        return cell.replace(",", "")
    for pattern in _DATES:
        if date := pattern.fullmatch(cell):
            return date.expand(r"\g<year>-\g<month>-\g<day>")
    return cell
