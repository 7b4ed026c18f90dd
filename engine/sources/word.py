"""DOCX: paragraphs, tables, text boxes and notes, with tracked changes accepted."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError, NoTextError
from .options import ReadOptions
from .streams import (
    MAX_FILE_BYTES,
    MAX_RECORD_BYTES,
    Batch,
    check_expansion,
    open_bytes,
    place,
    read_whole,
    too_large,
)
from .whole import file_batch

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MARKS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# A fallback repeats a text box for older programs.
_UNSEEN = (
    f"{_W}pPr",
    f"{_W}del",
    f"{_W}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    SyntaxError,
    RuntimeError,
    AttributeError,
    TypeError,
)


def read_docx(path: Path, options: ReadOptions) -> Iterator[Batch]:
    with open_bytes(path) as (stream, _):
        data = read_whole(stream, path, MAX_FILE_BYTES)
    if data.startswith(_OLE_MAGIC):
        raise InputError(f"{place(path)}: encrypted, or an old .doc file; save it as DOCX without a password")
    try:
        _check_sizes(data, path)
        title, text = _title_and_text(data)
    except InputError:
        raise
    except _FAULTS as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{place(path)}: damaged or not DOCX ({cause:.100})") from error
    if not text:
        raise NoTextError(f"{place(path)}: the document holds no text")
    yield file_batch(path, "docx", title, text)


def _check_sizes(data: bytes, path: Path) -> None:
    """Before anything is unpacked. `zipfile` gives no more of a member than its stated size."""
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    unpacked = sum(member.file_size for member in members)
    check_expansion(path, len(data), unpacked)
    if unpacked > MAX_FILE_BYTES:
        raise too_large(path, MAX_FILE_BYTES)
    if sum(member.file_size for member in members if member.filename.endswith(".xml")) > MAX_RECORD_BYTES:
        raise too_large(path, MAX_RECORD_BYTES)


def _title_and_text(data: bytes) -> tuple[str, str]:
    import docx
    from docx.oxml.parser import parse_xml

    document = docx.Document(io.BytesIO(data))
    links = document.part.rels.values()
    notes = [
        parse_xml(link.target_part.blob)
        for link in links
        if link.reltype.endswith(("/footnotes", "/endnotes"))
    ]
    text = "".join(piece for root in (document.element.body, *notes) for piece in _pieces(root))
    headings = (
        paragraph.text
        for paragraph in document.paragraphs[:20]
        if paragraph.style is not None and paragraph.style.name in ("Title", "Heading 1")
    )
    stated = document.core_properties.title.strip()
    title = "" if stated == "Word Document" else stated  # the library's own, for a file that states none
    return title or next(filter(str.strip, headings), ""), text.strip()


def _pieces(element: Any) -> Iterator[str]:
    """The XML parser bounds the depth."""
    for child in element:
        if child.tag == f"{_W}t":
            yield child.text or ""
        elif child.tag in _MARKS:
            yield _MARKS[child.tag]
        elif child.tag == f"{_W}p":
            if text := "".join(_pieces(child)).strip():
                yield f"\n\n{text}" if element.tag != f"{_W}txbxContent" else f"\n{text}\n"
        elif child.tag not in _UNSEEN:
            yield from _pieces(child)
