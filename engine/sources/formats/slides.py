"""PPTX: each slide's text and notes, with a form feed between slides."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ..options import ReadOptions
from .packages import Package, open_package, paragraphs
from .streams import RecordBatch
from .whole import file_batch
from .word import ooxml_text

_TITLES = ("title", "ctrTitle")
_MARGINS = ("sldNum", "dt", "hdr", "ftr")


def read_pptx(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    with open_package(path, "PPTX") as package:
        main, presentation = package.main("presentation")
        parts = package.links(main, "slide")
        slides = [_slide(package, parts[id.attrib["id"]]) for id in presentation.findall("sldIdLst/sldId")]
        titles = [title for title, _ in slides if title]
        title = package.stated_title() or next(iter(titles), "")
    text = "\f".join(text for _, text in slides)
    yield file_batch(path, "pptx", title, text, headings=titles, pages=len(slides))


def _slide(package: Package, part: str) -> tuple[str, str]:
    """Its title, and all its text."""
    roots = [package.xml(own) for own in (part, *package.related(part, "diagramData", "notesSlide"))]
    for shape in [shape for root in roots for shape in _placeholders(root, _MARGINS)]:
        shape.clear()
    title = next(map(ooxml_text, _placeholders(roots[0], _TITLES)), "")
    return title, paragraphs(map(ooxml_text, roots))


def _placeholders(root: Element, types: tuple[str, ...]) -> Iterator[Element]:
    for shape in root.iter("sp"):
        if any(own.get("type") in types for own in shape.findall("nvSpPr/nvPr/ph")):
            yield shape
