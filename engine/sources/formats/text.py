"""Plain text, Markdown, reStructuredText and source code, which are indexed as they are written."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..options import ReadOptions
from .streams import RecordBatch, plain_name
from .whole import file_batch, whole_text

_TITLE_REACH = 4096  # characters at the start of a file in which its title is sought
_FRONT_MATTER_REACH = 1 << 16
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_PLAIN_TITLE = re.compile(r"^title: +(\w[^#\n]*)\n(?!\s)", re.MULTILINE)
_TITLE_LINE = re.compile(r"^title *[:=](?! *[>|])(.+)", re.MULTILINE | re.IGNORECASE)
_FENCED_CODE = re.compile(r"^(```|~~~).*?(^\1|\Z)", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t](.+)|^(\S.*)\n=+[ \t]*$", re.MULTILINE)
_LINK = re.compile(r"!\[[^][]*\]\([^()]*\)|\[([^][]*)\]\([^()]*\)")
_UNDERLINED = re.compile(r"^(?!\.\. )(?=.*\w)(.+)\n([-=~^*#+%_`'\"])\2{2,}[ \t]*$", re.MULTILINE)
_ROLE = re.compile(r":[\w:]+:(?=`)|`[!~]?")


def read_text(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    yield file_batch(path, "text", "", whole_text(path, options))


def read_code(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    yield file_batch(path, "code", plain_name(path).name, whole_text(path, options))


def read_markdown(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    text = whole_text(path, options)
    yield file_batch(path, "markdown", _markdown_title(text), text)


def read_rst(path: Path, options: ReadOptions) -> Iterator[RecordBatch]:
    text = whole_text(path, options)
    heading = _UNDERLINED.search(text[:_TITLE_REACH])
    yield file_batch(path, "rst", _ROLE.sub("", heading[1]) if heading else "", text)


def _markdown_title(text: str) -> str:
    """The title in the front matter, or else the first heading."""
    if front := _FRONT_MATTER.match(text, endpos=_FRONT_MATTER_REACH):
        if title := _stated_title(front[2], is_toml=front[1] == "+++").strip():
            return title
        text = text[front.end() :]
    heading = _HEADING.search(_FENCED_CODE.sub("", text[:_TITLE_REACH]))
    return _LINK.sub(r"\1", re.sub(r" #+$", "", (heading[1] or heading[2]).strip())) if heading else ""


def _stated_title(front: str, is_toml: bool) -> str:
    if plain := _PLAIN_TITLE.search(front):  # most are, and the parser is slow
        return plain[1]
    import tomllib

    import yaml

    try:  # the base loader makes nothing but strings, lists and dicts
        keys = tomllib.loads(front) if is_toml else yaml.load(front, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        keys = None
    if not isinstance(keys, dict):  # as in `title: Kites: a guide`
        return line[1].strip(" \t\"'") if (line := _TITLE_LINE.search(front)) else ""
    title = next((value for key, value in keys.items() if key.lower() == "title"), "")
    return "" if isinstance(title, list | dict) else str(title)
