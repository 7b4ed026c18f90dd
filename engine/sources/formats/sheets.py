"""XLSX: each sheet's cells as they are shown, a row to a line, with a form feed between sheets."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from ..options import ReadOptions
from .number_formats import BUILT_IN, shown
from .packages import Package, open_package, paragraphs
from .streams import MAX_RECORD_BYTES, RecordBatch, too_large
from .whole import file_batch
from .word import ooxml_text

_ESCAPED_CONTROL = re.compile("_x00[01][0-9A-Fa-f]_")


def read_xlsx(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    with open_package(path, "XLSX") as package:
        main, workbook = package.main("workbook")
        cells = _Cells(package, main, workbook)
        parts = package.links(main, "worksheet")  # a chart's sheet has no cells
        sheets = [
            (sheet.get("name", ""), cells.sheet(part) if (part := parts.get(sheet.get("id", ""))) else "")
            for sheet in workbook.findall("sheets/sheet")
        ]
        title = package.stated_title()
    yield sheets_batch(path, "xlsx", title, sheets)


def sheets_batch(path: Path, type: str, title: str, sheets: Sequence[tuple[str, str]]) -> RecordBatch:
    """Each sheet is its name and its text."""
    names = [name for name, _ in sheets]
    texts = [text for _, text in sheets]
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    headings = list(zip(starts, names, strict=False))
    return file_batch(path, type, title, "\f".join(texts), headings=headings, sheets=names)


class _Cells:
    def __init__(self, package: Package, main: str, workbook: Element) -> None:
        self._package = package
        self._from_1904 = any(own.get("date1904") in ("1", "true") for own in workbook.iter("workbookPr"))
        self._strings = [
            item.text or ""
            for part in package.related(main, "sharedStrings")
            for item in package.xml(part, {"si": _string}).iter("si")
        ]
        self._codes: dict[int, str] = {}  # by the number of the style
        for styles in map(package.xml, package.related(main, "styles")):
            own = styles.findall("numFmts/numFmt")
            codes = BUILT_IN | {int(code.attrib["numFmtId"]): code.get("formatCode", "") for code in own}
            used = (codes.get(int(style.get("numFmtId", 0)), "") for style in styles.findall("cellXfs/xf"))
            self._codes = dict(enumerate(used))
        self._size = 0

    def sheet(self, part: str) -> str:
        """Its rows, comments and text boxes."""
        package = self._package
        rows = (row.text for row in package.xml(part, {"row": self._row}).iter("row"))
        comments = (
            text for own in package.related(part, "comments") for text in package.xml(own).iter("text")
        )
        drawings = map(package.xml, package.related(part, "drawing"))
        return paragraphs(
            ["\n".join(filter(None, rows)), *map(_string, comments), *map(ooxml_text, drawings)]
        )

    def _row(self, row: Element) -> str:
        texts = list(filter(None, map(self._cell, row)))
        self._size += sum(map(len, texts))  # any number of cells can share one long string
        if self._size > MAX_RECORD_BYTES:
            raise too_large(self._package.path, MAX_RECORD_BYTES)
        return "\t".join(texts)

    def _cell(self, cell: Element) -> str:
        value = cell.findtext("v", "").strip()
        type = cell.get("t", "n")
        if not value:
            return "".join(map(_string, cell.findall("is")))
        if type == "s":
            return self._strings[int(value)]
        if type == "b":
            return "FALSE" if value == "0" else "TRUE"
        if type == "n":
            return shown(float(value), self._codes.get(int(cell.get("s", 0)), ""), self._from_1904)
        return value


def _string(item: Element) -> str:
    """Without the readings of Japanese words."""
    text = "".join(run.text or "" for run in (*item.findall("t"), *item.findall("r/t")))
    return _ESCAPED_CONTROL.sub(" ", text).strip()
