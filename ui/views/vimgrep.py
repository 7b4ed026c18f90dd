"""Hits as `path:line:column:text`, which editors read."""

import os
from contextlib import suppress
from pathlib import Path

from axiomsearch.engine import AxiomSearchError, Hit
from axiomsearch.engine.documents import field_text
from axiomsearch.engine.results.locations import VERBATIM_TYPES, file_of, first_line

from ..terminal import flowing, visible, visible_line
from .results import SNIPPET_CHARACTERS, path_of, short_id


def vimgrep_line(hit: Hit) -> str | None:
    """The column counts bytes of UTF-8. A file without lines is at 1:1. None if there is no file."""
    if not (path := path_of(hit)):
        return None
    location = hit.location(SNIPPET_CHARACTERS)
    document = hit.document
    file = file_of(document)
    if location.line and file["type"] in VERBATIM_TYPES:
        row = location.line - first_line(file)
        text = field_text(document, "text").split("\n", row + 1)[row]
        before = (location.column or _column_in_passage(hit)) - 1
        if "line" in file:
            text, shift = _whole_line(path, location.line, text)
            before += shift
        column = len(text[:before].encode(errors="replace")) + 1
        shown = visible_line(text)
    else:
        column = 1
        shown = flowing(hit.excerpt(SNIPPET_CHARACTERS).text).strip()
        shown = f"{visible(str(location))}: {shown}" if str(location) and not location.line else shown
    return f"{visible(short_id(path, hit))}:{location.line or 1}:{column}:{shown}"


def _column_in_passage(hit: Hit) -> int:
    """Of the first match, when the best one is on the passage's first line."""
    snippet = hit.snippet(SNIPPET_CHARACTERS)
    return snippet.start + snippet.spans[0][0] + 1 if snippet.spans and snippet.field == "text" else 1


def _whole_line(path: str, number: int, part: str) -> tuple[str, int]:
    """The line of which a passage holds `part`, and where that starts. Only the file knows the rest."""
    from axiomsearch.engine.sources.formats.whole import whole_text
    from axiomsearch.engine.sources.options import DEFAULTS

    if os.path.isfile(path):
        with suppress(AxiomSearchError, IndexError, ValueError):  # it has changed since it was indexed
            line = whole_text(Path(path), DEFAULTS).split("\n", number)[number - 1]
            return line, 0 if line.startswith(part) else line.rindex(part)
    return part, 0
