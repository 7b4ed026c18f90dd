"""EPUB: the chapters, in the order of reading."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError

from ...errors import InputError, NoTextError
from ..options import ReadOptions
from .packages import Package, linked_part, open_package, paragraphs
from .streams import RecordBatch, place
from .webpages import html_text
from .whole import file_batch

_ENCRYPTION = "meta-inf/encryption.xml"


def read_epub(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    import webencodings

    with open_package(path, "EPUB") as package:
        title, parts = _title_and_chapters(package)
        chapters = [html_text(webencodings.decode(package.read(own), "utf-8")[0], path) for own in parts]
    text = paragraphs(text for text, _ in chapters)
    if not text:
        raise NoTextError(f"{place(path)}: the book holds no text")
    yield file_batch(path, "epub", title, text, headings=[own for _, all in chapters for own in all])


def _title_and_chapters(package: Package) -> tuple[str, list[str]]:
    root = package.xml("meta-inf/container.xml").find("rootfiles/rootfile")
    if root is None:
        raise ParseError("it holds no book")
    main = linked_part("", root.get("full-path", ""))
    book = package.xml(main)
    pages = {
        item.get("id"): linked_part(main, item.get("href", ""))
        for item in book.findall("manifest/item")
        if item.get("media-type", "").endswith(("html", "xml"))
    }
    parts = [part for entry in book.findall("spine/itemref") if (part := pages.get(entry.get("idref")))]
    locked = package.xml(_ENCRYPTION).iter("CipherReference") if _ENCRYPTION in package else ()
    if {linked_part("", own.get("URI", "")) for own in locked} & set(parts):  # often only the fonts are
        raise InputError(f"{place(package.path)}: the book is encrypted")
    return book.findtext("metadata//title", "").strip(), parts
