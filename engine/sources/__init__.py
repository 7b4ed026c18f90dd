"""Files and folders to documents."""

from .jsonl import read_jsonl
from .sources import Sources
from .streams import Batch, decode, format_suffix, line_chunks, place

__all__ = ["Batch", "Sources", "decode", "format_suffix", "line_chunks", "place", "read_jsonl"]
