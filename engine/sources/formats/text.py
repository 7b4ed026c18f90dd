"""Plain text, Markdown, reStructuredText and source code, which are indexed as they are written."""

from collections.abc import Iterator
from pathlib import Path

from ...documents import FRONT_MATTER, title_key
from ..options import ReadOptions
from . import outlines
from .front_matter import read_front_matter, tags_of
from .streams import RecordBatch, plain_name
from .whole import file_batch, whole_text

_TITLE_REACH = 4096  # characters at the start of a file in which its title is sought


def read_text(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    text = whole_text(path, options)
    yield file_batch(path, "text", "", text, headings=outlines.text_headings(text))


def read_code(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    text = whole_text(path, options)
    yield file_batch(path, "code", plain_name(path).name, text, definitions=outlines.definitions(text))


def read_markdown(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    text = whole_text(path, options)
    keys, start = read_front_matter(text)
    headings = outlines.markdown_headings(text, start)
    stated = keys.get(title_key(keys) or "", "")
    title = "" if isinstance(stated, list | dict) else str(stated).strip()
    batch = file_batch(path, "markdown", title or _first(headings, start), text, headings=headings)
    batch.documents[0] |= {
        key: value for key, value in (("tags", tags_of(keys)), (FRONT_MATTER, keys)) if value
    }
    yield batch


def read_rst(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    text = whole_text(path, options)
    headings = outlines.underlined_headings(text)
    yield file_batch(path, "rst", _first(headings, 0), text, headings=headings)


def _first(headings: outlines.Outline, start: int) -> str:
    return headings[0][1] if headings and headings[0][0] < start + _TITLE_REACH else ""
