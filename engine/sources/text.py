"""Plain text and Markdown: a file is one document."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ..errors import InputError
from .streams import MAX_RECORD_BYTES, TOO_LARGE, Batch, decode, open_bytes

_TITLE_REACH = 4096  # characters at the start of a file in which its title is sought
_FRONT_MATTER = re.compile(r"---\n(.*?)^(?:---|\.\.\.)$", re.DOTALL | re.MULTILINE)
_TITLE_KEY = re.compile(r"^title:(.+)", re.MULTILINE)
_FENCED_CODE = re.compile(r"^(```|~~~).*?(^\1|\Z)", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"^#{1,6}[ \t](.+)|^(\S.*)\n=+ *$", re.MULTILINE)


def read_text(path: Path) -> Iterator[Batch]:
    yield _whole_file(path, lambda text: "")


def read_markdown(path: Path) -> Iterator[Batch]:
    yield _whole_file(path, _markdown_title)


def _markdown_title(text: str) -> str:
    """The title in the front matter, or else the first heading."""
    if front := _FRONT_MATTER.match(text):
        if key := _TITLE_KEY.search(front[1]):
            return key[1].strip(" \t\"'")
        text = text[front.end() :]
    heading = _HEADING.search(_FENCED_CODE.sub("", text))
    return re.sub(r" #+$", "", (heading[1] or heading[2]).strip()) if heading else ""


def _whole_file(path: Path, find_title: Callable[[str], str]) -> Batch:
    with open_bytes(path) as (stream, _):
        data, status = stream.read(MAX_RECORD_BYTES + 1), path.stat()
    if len(data) > MAX_RECORD_BYTES:
        raise InputError(f"{path}: {TOO_LARGE}")
    text = decode(data, path).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise InputError(f"{path}: holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")
    id = str(path.resolve())
    if re.search("[\ud800-\udfff]", id + path.name):
        raise InputError(f"{path}: its name is not valid Unicode")
    document = {
        "id": id,
        "title": find_title(text[:_TITLE_REACH]) or Path(path.name.removesuffix(".gz")).stem,
        "text": text,
        "file": {"name": path.name, "bytes": status.st_size, "modified": status.st_mtime},
    }
    return Batch([document], (), status.st_size)
