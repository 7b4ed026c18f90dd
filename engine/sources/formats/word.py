"""DOCX: paragraphs, tables, text boxes, equations and notes, with tracked changes accepted."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from ...errors import InputError, NoTextError
from ..options import ReadOptions
from .streams import (
    MAX_FILE_BYTES,
    MAX_RECORD_BYTES,
    TOO_LARGE,
    RecordBatch,
    check_expansion,
    open_bytes,
    place,
    read_whole,
    too_large,
)
from .whole import file_batch

MAX_DEPTH = 256

_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_IN_EQUATIONS = {"den": "/", "sup": "^", "sub": "_", "lim": " ", "e": " ", "fName": " ", "oMath": " "}
# Ruby's readings would split the words that they stand over.
_UNSEEN = ("pPr", "del", "moveFrom", "rt")
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
# `zipfile` raises RuntimeError for a password or an unknown compression, and ValueError for a wrong offset.
_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    LookupError,
    ParseError,
)


def read_docx(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    with open_bytes(path) as (stream, _):
        data = read_whole(stream, path, MAX_FILE_BYTES)
    if data.startswith(_OLE_MAGIC):
        raise InputError(f"{place(path)}: encrypted, or an old .doc file; save it as DOCX without a password")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_sizes(archive.infolist(), len(data), path)
            title, text = _title_and_text(_Package(archive), path)
    except InputError:
        raise
    except _FAULTS as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{place(path)}: damaged or not DOCX ({cause:.100})") from error
    if not text:
        raise NoTextError(f"{place(path)}: the document holds no text")
    yield file_batch(path, "docx", title, text)


def _check_sizes(members: list[zipfile.ZipInfo], size: int, path: Path) -> None:
    """Before anything is unpacked. `zipfile` gives no more of a member than its stated size."""
    unpacked = sum(member.file_size for member in members)
    check_expansion(path, size, unpacked)
    if unpacked > MAX_FILE_BYTES:
        raise too_large(path, MAX_FILE_BYTES)
    if (
        sum(member.file_size for member in members if member.filename.lower().endswith((".xml", ".rels")))
        > MAX_RECORD_BYTES
    ):
        raise too_large(path, MAX_RECORD_BYTES)


class _XmlBuilder(TreeBuilder):
    """Names lose their namespaces, which are all that tells Strict OOXML from the usual kind."""

    _depth = 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ParseError(f"past the depth of {MAX_DEPTH} levels")
        return super().start(_local(tag), {_local(key): value for key, value in attrs.items()})

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(_local(tag))

    def doctype(self, *_: str | None) -> None:
        raise ParseError("it declares a document type")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


class _Package:
    """Only the parts that hold text are opened, so a broken link to a picture does no harm."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {unquote(name).replace("\\", "/").lower(): name for name in archive.namelist()}

    def xml(self, part: str) -> Element:
        member = self._archive.getinfo(self._members[part])
        if member.file_size > MAX_RECORD_BYTES:
            raise ParseError(f"a part is {TOO_LARGE}")
        parser = XMLParser(target=_XmlBuilder())
        parser.feed(self._archive.read(member))
        root: Element = parser.close()
        return root

    def related(self, part: str, *kinds: str) -> list[str]:
        folder, name = posixpath.split(part)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        targets = (
            posixpath.join("/", folder, unquote(link.get("Target", "")).replace("\\", "/"))
            for link in (self.xml(links) if links in self._members else ())
            if link.get("Type", "").rpartition("/")[2] in kinds
        )
        parts = dict.fromkeys(posixpath.normpath(target).lstrip("/").lower() for target in targets)
        return [part for part in parts if part in self._members]


def _title_and_text(package: _Package, path: Path) -> tuple[str, str]:
    main = next(iter(package.related("", "officeDocument")), None)
    body = package.xml(main).find("body") if main else None
    if main is None or body is None:
        raise ParseError("it holds no Word document")
    if body.find(".//altChunk") is not None:
        raise InputError(
            f"{place(path)}: its text lies in an embedded file; open it in Word and save it again"
        )
    others = [
        package.xml(part)
        for kind in ("footnotes", "endnotes", "diagramData")
        for part in package.related(main, kind)
    ]
    text = "".join(piece for root in (body, *others) for piece in _pieces(root))
    return _stated_title(package) or _heading(package, main, body), text.strip()


def _stated_title(package: _Package) -> str:
    parts = package.related("", "core-properties")
    title = package.xml(parts[0]).findtext("title", "").strip() if parts else ""
    return "" if title == "Word Document" else title  # python-docx's own, for a file that states none


def _heading(package: _Package, main: str, body: Element) -> str:
    styles = {
        style.get("styleId")
        for part in package.related(main, "styles")
        for style in package.xml(part).iter("style")
        if any(name.get("val", "").lower() in ("title", "heading 1") for name in style.findall("name"))
    }
    headings = (
        "".join(_pieces(paragraph))
        for paragraph in islice(body.iter("p"), 20)
        if any(style.get("val") in styles for style in paragraph.findall("pPr/pStyle"))
    )
    return next(filter(str.strip, headings), "")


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
