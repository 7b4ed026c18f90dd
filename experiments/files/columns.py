"""Files with one row on each line, as judgments and runs are."""

import csv
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from axiomsearch.engine.errors import InputError
from axiomsearch.engine.sources import place
from axiomsearch.engine.sources.formats.records import Line, text_lines

Row = tuple[int, list[str]]  # line, cells

LINES_ABOVE_HEADER = 5  # a title or notes

TOPIC_HEADINGS = ("qid", "queryid", "topicid", "query", "topic")
DOCUMENT_HEADINGS = ("docno", "corpusid", "pid", "docid", "doc", "document", "documentid")
GRADE_HEADINGS = ("label", "relevance", "rel", "grade", "judgment", "score")


def heading(cell: str) -> str:
    """`Query-ID` and `query_id` are the same heading."""
    return "".join(filter(str.isalnum, cell.lower()))


def named_columns(cells: Sequence[str], headings: Sequence[Sequence[str]]) -> list[int] | None:
    """Where a header puts each column, by the first of its headings that is there. None if one is not."""
    names = [heading(cell) for cell in cells]
    columns = [next((names.index(name) for name in known if name in names), -1) for known in headings]
    return None if -1 in columns or len(set(columns)) < len(columns) else columns


def read_table(
    path: Path, values: Sequence[str], widths: Collection[int], expected: str
) -> tuple[str | None, Iterator[Row]]:
    """The values' heading, and each row's topic, document and value. Without a header, None and all cells."""
    lines = (line for line in text_lines(path) if not _is_comment(line[1]) and line[1].strip(",; \t"))
    head = list(islice(lines, LINES_ABOVE_HEADER))
    for start, (_, text) in enumerate(head):
        for mark in "\t", ",", ";", None:
            header = _cells(text, mark)
            if columns := named_columns(header, (TOPIC_HEADINGS, DOCUMENT_HEADINGS, values)):
                rows = _named_rows(chain(head[start + 1 :], lines), header, columns, mark, path)
                return heading(header[columns[2]]), rows
        if any(
            cell[-1:].isdecimal() for mark in _delimiters(text, widths) for cell in _cells(text, mark)[2:]
        ):
            break  # a row of data
    return None, _rows(chain(head, lines), widths, expected, path)


def _named_rows(
    lines: Iterable[Line], header: list[str], columns: list[int], delimiter: str | None, path: Path
) -> Iterator[Row]:
    for line, text in lines:
        cells = _cells(text, delimiter)
        is_short = delimiter is not None and max(columns) < len(cells) < len(header)  # ends in empty cells
        if not is_short and len(cells) != len(header) and len(cells := text.split()) != len(header):
            raise InputError(
                f"{place(path, line)}: expected {len(header)} columns like the header, found {text!r:.60}"
            )
        if empty := [header[column] for column in columns if not cells[column]]:
            raise InputError(f"{place(path, line)}: the column {empty[0]!r:.40} is empty")
        if cells != header:  # joined files repeat it
            yield line, [cells[column] for column in columns]


def _delimiters(text: str, widths: Collection[int]) -> list[str | None]:
    return [mark for mark in ("\t", None, ",", ";") if _fits(_cells(text, mark), mark, widths)]


def _rows(lines: Iterable[Line], widths: Collection[int], expected: str, path: Path) -> Iterator[Row]:
    """Rows of one width, cut at blanks or, as spreadsheets save them, at tabs, commas or semicolons."""
    delimiter = None
    width = 0
    for line, text in lines:
        if not width:
            if not (fitting := _delimiters(text, widths)):
                raise InputError(f"{place(path, line)}: expected {expected}, found {text!r:.60}")
            delimiter = fitting[0]
            width = len(_cells(text, delimiter))
        cells = _cells(text, delimiter)
        if len(cells) != width and len(cells := text.split()) != width:
            raise InputError(
                f"{place(path, line)}: expected {width} columns like the first row, found {text!r:.60}"
            )
        if not all(cells):
            raise InputError(f"{place(path, line)}: column {cells.index('') + 1} is empty")
        yield line, cells


def _fits(cells: list[str], delimiter: str | None, widths: Collection[int]) -> bool:
    has_commas = delimiter is None and all(cell.endswith((",", ";")) for cell in cells[:-1])
    return len(cells) in widths and not has_commas


def _cells(text: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return text.split()
    try:
        cells = next(csv.reader([text.rstrip(f"{delimiter} ")], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def number(cell: str, what: str, path: Path, line: int) -> float:
    try:
        value = float(cell)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e38:  # evaluators read single precision
        raise InputError(f"{place(path, line)}: the {what} must be a number, not {cell!r:.40}")
    return value


def whole(cell: str, what: str, path: Path, line: int) -> int:
    value = number(cell, what, path, line)
    if not value.is_integer() or abs(value) >= 2**31:
        raise InputError(f"{place(path, line)}: the {what} must be a whole number, not {cell!r:.40}")
    return int(value)


def _is_comment(text: str) -> bool:
    return text.startswith("# ") and not text.startswith("# Q0 ")
