"""Files and folders to documents."""

from .formats import FORMAT_NAMES, read_file
from .jsonl import read_jsonl
from .options import ReadOptions
from .passages import group_hits, split_passages
from .sources import Sources
from .streams import Batch, decode, format_suffix, line_chunks, place

__all__ = [
    "FORMAT_NAMES",
    "Batch",
    "ReadOptions",
    "Sources",
    "decode",
    "format_suffix",
    "group_hits",
    "line_chunks",
    "place",
    "read_file",
    "read_jsonl",
    "split_passages",
]
