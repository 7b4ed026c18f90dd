"""CSV and TSV: a document for each row."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from ...documents import Document
from ...errors import InputError
from ..options import ReadOptions
from .layouts import Layout, Row, find_layout
from .records import Line, Lines, Reject
from .streams import MAX_RECORD_BYTES, RecordBatch, place, too_large

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 1 << 20


def read_csv(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    return _read_table(path, options, ",;\t|")


def read_tsv(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    return _read_table(path, options, "\t,;")


def _read_table(path: Path, options: ReadOptions, delimiters: str) -> Iterator[RecordBatch]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    with closing(Lines(path, options)) as source:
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
        self._lines = lines
        self._layout = layout
        self._path = path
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
            self._taken = []
            self._size = 0
            try:
                cells = next(reader, None)
            except csv.Error:
                cells = self._recover(reject)
            if cells is None:
                return
            if self._layout.delimiter == "\t" and cells and self._fits_unquoted():
                cells = self._checked(cells, reject)
            yield self._taken[0][0], cells

    def _fits_unquoted(self) -> bool:
        tabs = len(self._layout.names) - 1
        return tabs > 0 and all(text.count("\t") == tabs for _, text in self._taken if text)

    def _checked(self, cells: list[str], reject: Reject) -> list[str]:
        """Many programs write TSV without quoting, so that two marks may pair up by chance."""
        first = self._taken[0][0]
        last = self._taken[-1][0]
        if first == last:
            return cells if len(cells) == len(self._layout.names) else self._taken[0][1].split("\t")
        reject(
            InputError(
                f"{place(self._path, first)}: a quotation mark opens a cell that runs to line {last}, though "
                "each of these lines is a whole row; quote the cell and double the mark"
            )
        )
        self._again.extendleft(reversed(self._taken[1:]))
        return []

    def _recover(self, reject: Reject) -> list[str]:
        (number, text), *later = self._taken
        error = InputError(f"{place(self._path, number)}: a quotation mark is not closed, or not doubled")
        self._repeats += bool(self._again)
        if self._repeats > 20:  # the same lines again and again would take quadratic time
            raise error
        self._again.extendleft(reversed(later))
        del self._taken[1:]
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
        yield line, {name: cell for name, cell in zip(names, cells, strict=False) if cell and cell != "NaN"}
