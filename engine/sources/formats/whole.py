"""What the readers share for which a file is one document."""

import re
from pathlib import Path

from ...errors import InputError
from ..options import ReadOptions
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
    """With line feeds alone as line ends."""
    with open_text(path, options.encoding, declared) as (stream, _):
        data = read_whole(stream, path, MAX_RECORD_BYTES)
    return as_text(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), path)


def file_batch(path: Path, type: str, title: str, text: str, **facts: int) -> RecordBatch:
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
