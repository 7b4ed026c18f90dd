"""SVG: the words in a drawing, without the numbers that draw it."""

from collections.abc import Iterator
from pathlib import Path

from ..options import ReadOptions
from .streams import RecordBatch
from .webpages import html_text
from .whole import file_batch, whole_text


def read_svg(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    yield file_batch(path, "svg", "", html_text(whole_text(path, options), path)[0])
