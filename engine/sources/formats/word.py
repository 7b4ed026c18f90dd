"""DOCX: paragraphs, tables, text boxes, equations and notes, with tracked changes accepted."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from ...errors import InputError, NoTextError
from ..options import ReadOptions
from .packages import Package, open_package
from .streams import RecordBatch, place
from .whole import file_batch

_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_IN_EQUATIONS = {"den": "/", "sup": "^", "sub": "_", "lim": " ", "e": " ", "fName": " ", "oMath": " "}
# Ruby's readings would split the words that they stand over.
_UNSEEN = ("pPr", "del", "moveFrom", "rt")
_HEADING_STYLE = re.compile(r"title|heading \d")


def read_docx(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    with open_package(path, "DOCX") as package:
        main, document = package.main("document")
        if document.find(".//altChunk") is not None:
            raise InputError(
                f"{place(path)}: its text lies in an embedded file; open it in Word and save it again"
            )
        others = [
            package.xml(part)
            for kind in ("footnotes", "endnotes", "diagramData")
            for part in package.related(main, kind)
        ]
        text = "".join(piece for root in (document, *others) for piece in _pieces(root)).strip()
        styles = _heading_styles(package, main)
        top = {id for id, name in styles.items() if name in ("title", "heading 1")}
        title = package.stated_title() or next(_styled(islice(document.iter("p"), 20), top), "")
    if not text:
        raise NoTextError(f"{place(path)}: the document holds no text")
    yield file_batch(path, "docx", title, text, headings=list(_styled(document.iter("p"), set(styles))))


def ooxml_text(element: Element) -> str:
    """Slides and drawings mark their paragraphs as Word does."""
    return "".join(_pieces(element)).strip()


def _heading_styles(package: Package, main: str) -> dict[str, str]:
    """Their names by their ids. Only the names are the same in every language."""
    names = (
        (style.get("styleId", ""), name.get("val", "").lower())
        for part in package.related(main, "styles")
        for style in package.xml(part).iter("style")
        for name in style.findall("name")
    )
    return {id: name for id, name in names if _HEADING_STYLE.fullmatch(name)}


def _styled(paragraphs: Iterator[Element], styles: set[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        is_styled = any(style.get("val") in styles for style in paragraph.findall("pPr/pStyle"))
        if is_styled and (text := ooxml_text(paragraph)):
            yield text


def _pieces(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "t" and not len(child):  # in a diagram it holds paragraphs
            yield child.text or ""
        elif child.tag in _MARKS:
            yield _MARKS[child.tag]
        elif child.tag == "p":
            if text := "".join(_pieces(child)).strip():
                yield f"\n\n{text}" if element.tag != "txbxContent" else f"\n{text}\n"
        elif child.tag == "AlternateContent":  # the same thing for newer and older programs
            yield next(filter(None, ("".join(_pieces(choice)) for choice in child)), "")
        elif child.tag in _IN_EQUATIONS:
            if text := "".join(_pieces(child)).strip():
                is_base = child.tag == "e" and element.tag in ("sSub", "sSup", "sSubSup")
                yield text if is_base else _IN_EQUATIONS[child.tag] + text
                yield " " if child.tag == "oMath" or (child.tag == "e" and not is_base) else ""
        elif child.tag not in _UNSEEN:
            yield from _pieces(child)
