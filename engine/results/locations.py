"""Where a place in a document's stored text lies in the file that it was read from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..documents import Document

# The types whose stored text has the file's own lines. That of the others was extracted.
VERBATIM_TYPES = ("text", "markdown", "rst", "code")
# The types whose records become documents, when a folder is searched.
RECORD_TYPES = ("json", "jsonl", "csv", "tsv", "parquet", "trec", "smart")
_UNITS = {"pdf": "page", "pptx": "slide", "odp": "slide", "xlsx": "sheet", "ods": "sheet"}
PAGED_TYPES = tuple(_UNITS)


class Location(NamedTuple):
    """Numbers count from 1. What a file does not have is None."""

    line: int | None = None
    column: int | None = None  # in characters
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None  # its name

    def known(self) -> dict[str, int | str]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def __str__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.known().items() if name != "column")


def file_of(document: Document) -> Mapping[str, Any]:
    """What a reader noted of the document's file. Empty for a record, even one with a `file` of its own."""
    file = document.get("file")
    is_ours = type(file) is dict and type(file.get("path")) is str and type(file.get("type")) is str
    return file if file and is_ours else {}


def anchors(file: Mapping[str, Any]) -> list[tuple[int, int]]:
    """The start and end of each heading and each defined name in the text, in order."""
    found = []
    for kind in "heading", "definition":
        names = file.get(f"{kind}s")
        starts = file.get(f"{kind}_starts")
        if isinstance(names, list) and isinstance(starts, list):
            found += [
                (start, start + len(name))
                for name, start in zip(names, starts, strict=False)
                if type(name) is str and type(start) is int and 0 <= start < 2**31
            ]
    return sorted(found)


def locate(file: Mapping[str, Any], text: str, offset: int) -> Location:
    """Of the character at `offset` in the text of a file, or of one of its passages or records."""
    kind = file.get("type")
    if kind in VERBATIM_TYPES:
        breaks = text.count("\n", 0, offset)
        is_known = breaks or "line" not in file  # a passage may start anywhere in its first line
        column = offset - text.rfind("\n", 0, offset) if is_known else None
        return Location((_number(file, "line") or 1) + breaks, column)
    if kind in RECORD_TYPES:
        return Location(_number(file, "line"))
    if kind not in _UNITS:
        return Location()
    number = (_number(file, "page") or 1) + text.count("\f", 0, offset)
    if _UNITS[kind] == "sheet":
        names = file.get("sheets")
        return Location(
            sheet=str(names[number - 1] if type(names) is list and number <= len(names) else number)
        )
    return Location(page=number) if _UNITS[kind] == "page" else Location(slide=number)


def _number(file: Mapping[str, Any], key: str) -> int | None:
    value = file.get(key)
    return value if type(value) is int and value > 0 else None
