"""What the readers share for which a file is one document."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..options import ReadOptions
from .outlines import Outline, located
from .records import one_line
from .streams import (
    MAX_RECORD_BYTES,
    STDIN,
    Declared,
    RecordBatch,
    as_text,
    open_text,
    plain_name,
    read_whole,
    without_surrogates,
)

_TITLE_CHARACTERS = 300


def whole_text(path: Path, options: ReadOptions, declared: Declared | None = None) -> str:
    """With line feeds alone as line ends. Among those, a stray carriage return ends no line for an editor."""
    with open_text(path, options.encoding, declared) as (stream, _):
        data = read_whole(stream, path, MAX_RECORD_BYTES)
    data = data.replace(b"\r\n", b"\n")
    return as_text(data.replace(b"\r", b"\n" if data.count(b"\r") >= data.count(b"\n") else b" "), path)


def file_batch(
    path: Path,
    type: str,
    title: str,
    text: str,
    *,
    headings: Sequence[str] | Outline = (),
    definitions: Sequence[str] | Outline = (),
    **facts: Any,
) -> RecordBatch:
    """`facts` go under `file`. Headings and definitions without their places are sought in the text."""
    facts["folders"] = []
    for name, given in ("heading", headings), ("definition", definitions):
        own: Any = given
        if outline := located(text, map(without_surrogates, own)) if own and isinstance(own[0], str) else own:
            facts[f"{name}s"] = [entry for _, entry in outline]
            facts[f"{name}_starts"] = [start for start, _ in outline]
    title = without_surrogates(one_line(title)[:_TITLE_CHARACTERS])
    if path == STDIN:  # without an id, so that the next input does not replace this one
        return RecordBatch(
            [{"title": title, "text": text, "file": {"path": "-", "type": type, **facts}}], (), 0
        )
    try:
        id = str(path.resolve())
        status = path.stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if re.search("[\ud800-\udfff]", id + path.name):
        raise InputError(f"{path}: its name is not valid Unicode")
    file = {"path": id, "type": type, "name": path.name, "bytes": status.st_size, "modified": status.st_mtime}
    document = {"id": id, "title": title or plain_name(path).stem, "text": text, "file": file | facts}
    return RecordBatch([document], (), status.st_size)
