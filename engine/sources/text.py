"""Plain text, Markdown, reStructuredText and source code, which are indexed as they are written."""

import re
from collections.abc import Iterator
from pathlib import Path

from .options import ReadOptions
from .streams import Batch, as_text, plain_name
from .whole import file_batch, text_bytes

_TITLE_REACH = 4096  # characters at the start of a file in which its title is sought
_FRONT_MATTER = re.compile(r"\s*(?:---|\+\+\+) *\n(.*?)^(?:---|\+\+\+|\.\.\.) *$", re.DOTALL | re.MULTILINE)
_TITLE_KEY = re.compile(r"^title *[:=](.+)", re.MULTILINE | re.IGNORECASE)
_FENCED_CODE = re.compile(r"^(```|~~~).*?(^\1|\Z)", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t](.+)|^(\S.*)\n=+[ \t]*$", re.MULTILINE)
_LINK = re.compile(r"!\[[^][]*\]\([^()]*\)|\[([^][]*)\]\([^()]*\)")
_UNDERLINED = re.compile(r"^(?!\.\. )(?=.*\w)(.+)\n([-=~^*#+%_`'\"])\2{2,}[ \t]*$", re.MULTILINE)
_ROLE = re.compile(r":[\w:]+:(?=`)|`[!~]?")


def read_text(path: Path, options: ReadOptions) -> Iterator[Batch]:
    yield file_batch(path, "text", "", _text(path, options))


def read_code(path: Path, options: ReadOptions) -> Iterator[Batch]:
    yield file_batch(path, "code", plain_name(path).name, _text(path, options))


def read_markdown(path: Path, options: ReadOptions) -> Iterator[Batch]:
    text = _text(path, options)
    yield file_batch(path, "markdown", _markdown_title(text[:_TITLE_REACH]), text)


def read_rst(path: Path, options: ReadOptions) -> Iterator[Batch]:
    text = _text(path, options)
    heading = _UNDERLINED.search(text[:_TITLE_REACH])
    yield file_batch(path, "rst", _ROLE.sub("", heading[1]) if heading else "", text)


def _text(path: Path, options: ReadOptions) -> str:
    return as_text(text_bytes(path, options), path)


def _markdown_title(text: str) -> str:
    """The title in the front matter, or else the first heading."""
    if front := _FRONT_MATTER.match(text):
        if key := _TITLE_KEY.search(front[1]):
            return key[1].strip(" \t\"'")
        text = text[front.end() :]
    heading = _HEADING.search(_FENCED_CODE.sub("", text))
    return _LINK.sub(r"\1", re.sub(r" #+$", "", (heading[1] or heading[2]).strip())) if heading else ""
