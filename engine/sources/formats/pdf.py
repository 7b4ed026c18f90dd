"""PDF: the text of each page, with a form feed between pages."""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from ...errors import InputError, NoTextError
from ..options import ReadOptions
from .hyphens import BREAK, rejoined
from .rtl import RIGHT_TO_LEFT, in_reading_order
from .streams import MAX_FILE_BYTES, MAX_RECORD_BYTES, TOO_LARGE, RecordBatch, open_bytes, place, read_whole
from .whole import file_batch

_PDFIUM = threading.Lock()  # the library must not run in two threads at once
_NO_TITLE = re.compile(r"(?i)|untitled.*|microsoft \w+ - .*|.*\.(?:docx?|dvi|tex|pdf|indd|odt|e?ps)")
# PDFium marks a hyphen that it found at the end of a line.
_TIDY = str.maketrans({"\ufffe": BREAK, "\x02": BREAK, "\r": "", "\0": "", "\f": "\n"})
_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # and the shaped forms of Arabic and Hebrew letters
_UNMARKED_BREAK = re.compile(r"(?<=\w)[-\u2010\u2011]\n(?=\w)")
_HIDDEN = 2 | 32  # an annotation's flags


def read_pdf(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    import pypdfium2

    with open_bytes(path) as (stream, _):
        data = read_whole(stream, path, MAX_FILE_BYTES)
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = list(_pages(pdf, path))
            title = _stated_title(pdf)
            bookmarks = _bookmarks(pdf)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        cause = (
            "the PDF is encrypted; save a copy without a password" if is_locked else "damaged or not a PDF"
        )
        raise InputError(f"{place(path)}: {cause}") from error
    text = rejoined("\f".join(pages))
    if not text.strip():
        raise NoTextError(f"{place(path)}: the PDF holds no text; a scan needs OCR first")
    yield file_batch(path, "pdf", title or _first_line(text), text, headings=bookmarks, pages=len(pages))


def _pages(pdf: Any, path: Path) -> Iterator[str]:
    size = 0
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as characters:
            text = characters.get_text_range()
            if RIGHT_TO_LEFT.search(text):
                text = in_reading_order(characters)
            text = "\n".join([text, *_typed_in(page)]).translate(_TIDY)
        text = _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = _UNMARKED_BREAK.sub(BREAK, text)
        if (size := size + len(text)) > MAX_RECORD_BYTES:
            raise InputError(f"{place(path)}: its text is {TOO_LARGE}")
        yield text


def _typed_in(page: Any) -> Iterator[str]:
    """Comments, text boxes and filled fields are no part of a page's content."""
    from pypdfium2 import raw

    # A pop-up repeats its comment, and a link's contents only describe it.
    keys = {raw.FPDF_ANNOT_POPUP: None, raw.FPDF_ANNOT_LINK: None, raw.FPDF_ANNOT_WIDGET: b"V"}
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        key = keys.get(raw.FPDFAnnot_GetSubtype(note), b"Contents")
        text = ""
        if key and raw.FPDFAnnot_GetValueType(note, key) == raw.FPDF_OBJECT_STRING:
            size = raw.FPDFAnnot_GetStringValue(note, key, None, 0)
            buffer = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(note, key, buffer, size)
            text = bytes(buffer).decode("utf-16-le", "replace").strip("\0").replace("\r", "\n")
        is_hidden = raw.FPDFAnnot_GetFlags(note) & _HIDDEN
        raw.FPDFPage_CloseAnnot(note)
        if text and not is_hidden:
            yield text


def _bookmarks(pdf: Any) -> list[str]:
    try:
        return [bookmark.get_title() for bookmark in pdf.get_toc()]
    except UnicodeError:
        return []


def _stated_title(pdf: Any) -> str:
    try:
        title = pdf.get_metadata_value("Title").strip()
    except UnicodeError:
        return ""
    return "" if _NO_TITLE.fullmatch(title) else str(title)


def _first_line(text: str) -> str:
    lines = text.lstrip()[:1000].splitlines()[:5]
    return next((line for line in lines if sum(map(str.isalpha, line)) > 3), "")
