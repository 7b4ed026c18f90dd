"""RTF: paragraphs, tables and footnotes."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError, NoTextError
from ..options import ReadOptions
from .charsets import is_utf8
from .streams import MAX_RECORD_BYTES, RecordBatch, open_bytes, place, read_whole
from .whole import file_batch

_LONGEST_FONT = 2000  # characters of one entry in the table of fonts
_PICTURE_DATA = re.compile(r"(?<=[\s}])[0-9a-fA-F]{64}[0-9a-fA-F\s]{200,}+(?=\})")
_FOOTNOTE = re.compile(r"(?<!\\)\{(?:\\\*)?\\footnote\b")
# A line end means nothing in RTF. It keeps the library's search for links and fonts from running on.
_STOPS = re.compile(r"(?i)\\field(?=\{)|;")
_RAW_BYTE = re.compile("[\x80-\xff]")


def read_rtf(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    from striprtf import striprtf

    with open_bytes(path) as (stream, _):
        data = read_whole(stream, path, MAX_RECORD_BYTES)
    is_unicode = is_utf8(data)  # as scripts write it, though RTF has escapes for that
    source = data.decode("utf-8-sig" if is_unicode else "latin-1")
    damaged = InputError(f"{place(path)}: damaged or not RTF")
    if not source.lstrip().startswith("{\\rtf"):
        raise damaged
    try:
        source = _PICTURE_DATA.sub("", striprtf.remove_pict_groups(source))
        source = _STOPS.sub("\\g<0>\n", _FOOTNOTE.sub("{ ", source))
        if not is_unicode:  # the bytes are in the encoding of their font
            source = _RAW_BYTE.sub(lambda byte: f"\\'{ord(byte[0]):x}", source)
        if any(len(font) > _LONGEST_FONT for font in striprtf.font_table_group(source).split("\n")):
            raise damaged
        text = striprtf.rtf_to_text(source, errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise damaged from error
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "").strip()
    if not text:
        raise NoTextError(f"{place(path)}: the document holds no text")
    yield file_batch(path, "rtf", "", text)
