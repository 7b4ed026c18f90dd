"""Files and folders to documents."""

from typing import TYPE_CHECKING

from ..late import late_exports

if TYPE_CHECKING:
    from .formats import FORMAT_NAMES, read_file
    from .jsonl import read_jsonl
    from .options import ReadOptions
    from .passages import group_hits, split_passages
    from .sources import Sources
    from .streams import format_suffix, place

__getattr__ = late_exports(
    __name__,
    {
        "formats": "FORMAT_NAMES read_file",
        "jsonl": "read_jsonl",
        "options": "ReadOptions",
        "passages": "group_hits split_passages",
        "sources": "Sources",
        "streams": "format_suffix place",
    },
)

__all__ = [
    "FORMAT_NAMES",
    "ReadOptions",
    "Sources",
    "format_suffix",
    "group_hits",
    "place",
    "read_file",
    "read_jsonl",
    "split_passages",
]
