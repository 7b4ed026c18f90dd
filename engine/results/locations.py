"""Where a place in a document's stored text lies in the file that it was read from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..documents import PAGED_TYPES, Document

# The types whose stored text has the file's own lines. That of the others was extracted.
VERBATIM_TYPES = ("text", "markdown", "rst", "code")
# The types whose records become documents, when a folder is searched.
RECORD_TYPES = ("json", "jsonl", "csv", "tsv", "parquet", "trec", "smart")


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


def outline(file: Mapping[str, Any], kind: str) -> list[tuple[int, str]]:
    """Each "heading" or "definition", after where it starts in the text."""
    names = file.get(f"{kind}s")
    starts = file.get(f"{kind}_starts")
    if not isinstance(names, list) or not isinstance(starts, list):
        return []
    pairs = zip(starts, names, strict=False)
    return [(at, name) for at, name in pairs if type(name) is str and type(at) is int and 0 <= at < 2**31]


def anchors(file: Mapping[str, Any]) -> list[tuple[int, int]]:
    """The start and end of each heading and each defined name in the text, in order."""
    return sorted(
        (at, at + len(name)) for kind in ("heading", "definition") for at, name in outline(file, kind)
    )


def first_line(file: Mapping[str, Any]) -> int:
    """The line of the file on which the document's text starts."""
    return _number(file, "line") or 1


def locate(file: Mapping[str, Any], text: str, offset: int) -> Location:
    """Of the character at `offset` in the text of a file, or of one of its passages or records."""
    kind = file.get("type")
    if kind in VERBATIM_TYPES:
        breaks = text.count("\n", 0, offset)
        is_known = breaks or "line" not in file  # a passage may start anywhere in its first line
        column = offset - text.rfind("\n", 0, offset) if is_known else None
        return Location(first_line(file) + breaks, column)
    if kind in RECORD_TYPES:
        return Location(_number(file, "line"))
    if kind not in PAGED_TYPES:
        return Location()
    number = (_number(file, "page") or 1) + text.count("\f", 0, offset)
    if PAGED_TYPES[kind] == "sheet":
        names = file.get("sheets")
        return Location(
            sheet=str(names[number - 1] if type(names) is list and number <= len(names) else number)
        )
    return Location(page=number) if PAGED_TYPES[kind] == "page" else Location(slide=number)


def _number(file: Mapping[str, Any], key: str) -> int | None:
    value = file.get(key)
    return value if type(value) is int and value > 0 else None
