"""Tells a table's delimiter and header from its first lines."""

import csv
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...documents import ID_KEYS
from ...errors import InputError
from ..keys import TEXT_KEYS
from .records import Line
from .streams import place

Row = tuple[int, list[str]]  # its first line, and its cells

_USUAL_NAMES = {*ID_KEYS, *TEXT_KEYS, "title", "url"}
_TITLE_ROWS = 12  # that may stand above a header


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    header_line: int  # the last line before the records; 0 if the file has no header


def find_layout(sample: list[Line], delimiters: str, path: Path) -> Layout | None:
    """None for a table without cells. Of delimiters that fit equally well, the first is taken."""
    if sample and re.match(r"(?i)\s*<(?:!doctype|html|\?xml)\b", sample[0][1]):
        raise InputError(f"{place(path, sample[0][0])}: this is a web page or XML, not a table")
    if sample and (hint := re.fullmatch(r'"?sep=(.)"?', sample[0][1].strip(" "))):  # Excel's
        sample = sample[1:]
        delimiters = hint[1]
    tables = {mark: _rows(sample, mark) for mark in delimiters}
    delimiter = max(tables, key=lambda mark: _fit(tables[mark]))
    if not (rows := tables[delimiter]):
        return None
    line, cells = _header(rows)
    first = next(text for _, text in sample if text.strip()).rstrip("\t").split("\t")
    if len(first) == 4 and first[1].startswith(("http://", "https://")):  # MS MARCO's documents
        return Layout("\t", ["id", "url", "title", "text"], 0)
    if not _usual(cells):
        for mark, row in ("\t", first), (delimiter, rows[0][1]):
            if _is_id_and_text(row, mark):
                return Layout(mark, ["id", "text"], 0)
    if not _usual(cells) and cells[0].strip().isdecimal():
        raise InputError(f"{place(path, line)}: the table has no header; add a row that names the columns")
    names = [" ".join(cell.split()) for cell in cells]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"{place(path, line)}: {count} columns are named {name!r:.40}")
    return Layout(delimiter, names, line + "".join(cells).count("\n"))


def _rows(sample: list[Line], delimiter: str) -> list[Row]:
    reader = csv.reader((f"{text}\n" for _, text in sample), delimiter=delimiter, skipinitialspace=True)
    rows = []
    done = 0
    with suppress(csv.Error):  # it is met again, with its line, when the records are read
        for cells in reader:
            if any(cell.strip(",; \t\n") for cell in cells):
                rows.append((sample[done][0], cells))
            done = reader.line_num
    return rows


def _usual(cells: list[str]) -> int:
    return len(_USUAL_NAMES.intersection(cell.strip().lower() for cell in cells))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _fit(rows: list[Row]) -> tuple[int, float]:
    """How many usual names the header shows, and the share of rows that are as wide."""
    if not rows:
        return 0, 0
    header = _header(rows)[1]
    share = sum(len(cells) == len(header) for _, cells in rows) / len(rows)
    if len(header) > 1:
        return _usual(header), share
    return _usual(header), share / 2


def _header(rows: list[Row]) -> Row:
    """The first row that is no title or note. Those fill few of the table's columns."""
    width = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    top = rows[:_TITLE_ROWS]
    for row in top:
        if _usual(row[1]) > 1:
            return row
    most = min(width, max(_filled(cells) for _, cells in top))
    for rank, row in enumerate(top):
        cells = row[1]
        if _groups_columns(cells, rows[rank + 1 : rank + 3]):
            continue
        if (_usual(cells) and (_filled(cells) > 1 or row is top[0])) or (
            len(cells) >= width and 2 * _filled(cells) > most
        ):
            return row
    return rows[0]


def _groups_columns(cells: list[str], below: list[Row]) -> bool:
    """The upper row of a header of two: it has gaps, over a full row of words, over numbers."""
    if len(below) < 2 or _usual(cells) or _filled(cells[1:]) == len(cells) - 1:
        return False
    (_, names), (_, values) = below
    are_names = _filled(names) == len(cells) and not re.search(r"\d", "".join(names))
    return are_names and any(re.fullmatch(r"[-\d.,]+", value) for value in values)


def _is_id_and_text(cells: list[str], delimiter: str) -> bool:
    """As in MS MARCO's passages, which have no header. `q1` beside `q2` is a header."""
    if len(cells) != 2 or len(cells[0].split()) != 1 or not cells[1].strip():
        return False
    is_id = re.search(r"\d", cells[0]) and not re.fullmatch(r"\w+\d", cells[1].strip())
    return bool(is_id) or (len(cells[1].split()) > 4 and delimiter == "\t")
