"""Which reader takes which file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .jsonl import read_jsonl
from .options import ReadOptions as ReadOptions
from .streams import Batch, format_suffix
from .text import read_markdown, read_text


class Format(NamedTuple):
    read: Callable[[Path], Iterator[Batch]]
    # A fault in a file of records stops the run. A file that is one document can be left out whole.
    has_records: bool


FORMATS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), Format(read_jsonl, has_records=True)),
    **dict.fromkeys((".md", ".markdown"), Format(read_markdown, has_records=False)),
    **dict.fromkeys((".txt", ".text"), Format(read_text, has_records=False)),
}

KNOWN_TYPES = f"{', '.join(FORMATS)}, each also as .gz"
FORMAT_NAMES = ("jsonl", "markdown", "text")


def format_of(path: Path, options: ReadOptions, in_folder: bool = False) -> Format | None:
    """None if the file is of no type that can be read."""
    return FORMATS.get(format_suffix(path))


def read_file(path: Path, options: ReadOptions) -> Iterator[Batch]:
    """The documents of a file. The path `-` is standard input."""
    format = format_of(path, options)
    if format is None:
        raise InputError(f"{path}: unsupported type; these can be read: {KNOWN_TYPES}")
    return format.read(path)
