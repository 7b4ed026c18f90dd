"""ODT, ODP and ODS, with tracked changes accepted, and a form feed between slides or sheets."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from ...errors import InputError, NoTextError
from ..options import ReadOptions
from .number_formats import with_iso_date
from .packages import Folds, open_package, paragraphs
from .sheets import sheets_batch
from .streams import RecordBatch, place
from .whole import file_batch

_MANIFEST = "meta-inf/manifest.xml"
_MARKS = {"s": " ", "tab": "\t", "line-break": "\n"}
_UNSEEN = ("tracked-changes", "ruby-text", "note-citation", "page-number", "binary-data", "forms")
_INSETS = ("note", "annotation", "frame", "custom-shape", "g")  # they hold paragraphs inside a paragraph
_MARGINS = ("page-number", "date-time", "header", "footer")


def read_odt(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    title, body = _title_and_body(path, "ODT", "text")
    text = paragraphs(_blocks(body))
    if not text:
        raise NoTextError(f"{place(path)}: the document holds no text")
    headings = [_line(heading, []) for heading in body.iter("h")]
    yield file_batch(path, "odt", title or next(iter(headings), ""), text, headings=headings)


def read_odp(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    title, body = _title_and_body(path, "ODP", "presentation")
    slides = [paragraphs(_blocks(slide)) for slide in body.findall("page")]
    titles = [" ".join(_blocks(frame)) for frame in body.findall("page/frame[@class='title']")]
    title = title or next(filter(None, titles), "")
    yield file_batch(path, "odp", title, "\f".join(slides), headings=titles, pages=len(slides))


def read_ods(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    title, body = _title_and_body(path, "ODS", "spreadsheet", {"table-row": _row})
    sheets = []
    for table in body.findall("table"):
        rows = "\n".join(row.text for row in table.iter("table-row") if row.text)
        sheets.append((table.get("name", ""), paragraphs([rows, *_blocks(table)])))
    yield sheets_batch(path, "ods", title, sheets)


def _title_and_body(path: Path, kind: str, tag: str, folds: Folds | None = None) -> tuple[str, Element]:
    with open_package(path, kind) as package:
        if _MANIFEST in package and b":encryption-data" in package.read(_MANIFEST):
            raise InputError(f"{place(path)}: encrypted; save a copy without a password")
        body = package.xml("content.xml", folds).find(f"body/{tag}")
        if body is None:
            raise ParseError(f"it holds no {tag}")
        title = package.xml("meta.xml").findtext("meta/title", "") if "meta.xml" in package else ""
    return title.strip(), body


def _row(row: Element) -> str:
    """A repeated cell or row is given once, since its count may run to the end of the sheet."""
    texts = ((" ".join(_blocks(cell)), cell.get("date-value", "")[:10]) for cell in row)
    return "\t".join(with_iso_date(text, date) for text, date in texts if text)


def _blocks(element: Element) -> Iterator[str]:
    """The paragraphs. A footnote, comment or text box follows the one that it stands in."""
    for child in element:
        if child.tag in ("p", "h"):
            insets: list[Element] = []
            yield _line(child, insets).strip()
            for inset in insets:
                yield from _blocks(inset)
        elif child.tag not in _UNSEEN and child.get("class") not in _MARGINS:
            yield from _blocks(child)


def _line(element: Element, insets: list[Element]) -> str:
    pieces = [element.text or ""]
    for child in element:
        if child.tag in _INSETS:
            insets.append(child)
        elif child.tag not in _UNSEEN:
            pieces.append(_MARKS.get(child.tag) or _line(child, insets))
        pieces.append(child.tail or "")
    return "".join(pieces)
