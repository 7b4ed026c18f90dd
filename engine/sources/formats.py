"""Which reader takes which file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from .jsonl import read_jsonl
from .streams import Batch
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
