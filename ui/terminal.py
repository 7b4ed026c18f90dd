"""Text on its way to a terminal. Whatever users wrote passes through here, and stays text."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

# Control characters, line separators, and the marks that reverse the direction of the text after them.
_CONTROL = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_JSON_DEPTH = 250  # the encoder stops at 255
ERASE_LINE = "\r\x1b[K"


def visible(text: str) -> str:
    r"""For ids, paths and messages: a control character is spelled out, as `\x1b`."""
    return re.sub(_CONTROL, lambda match: ascii(match[0])[1:-1], text)


def flowing(text: str) -> str:
    """For prose: each run of blanks and control characters becomes one space."""
    return re.sub(rf"(?:\s|{_CONTROL})+", " ", text)


def linked(label: str, path: str) -> str:
    """A link to a file (OSC 8). Terminals that have no links pass over it, except the two named here."""
    has_links = sys.stdout.isatty() and os.environ.get("TERM") not in ("dumb", "linux")
    if not has_links or os.environ.get("NO_COLOR") or not Path(path).is_absolute():
        return label
    return f"\x1b]8;;{Path(path).as_uri()}\x1b\\{label}\x1b]8;;\x1b\\"


def visible_line(text: str) -> str:
    """For a line of code, whose tabs are its indentation."""
    return "\t".join(map(visible, text.split("\t")))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def notice(message: str) -> None:
    click.echo(ERASE_LINE * sys.stderr.isatty() + visible(message), err=True)  # a progress bar may be there


def to_json(value: Any) -> bytes:
    """A stored document may hold what JSON cannot: bytes, NaN, and keys that are not strings."""
    import orjson

    options = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY
    try:
        return orjson.dumps(value, default=str, option=options)
    except orjson.JSONEncodeError:
        return orjson.dumps(_with_text_keys(value), default=str, option=options)


def _with_text_keys(value: Any, depth: int = 0) -> Any:
    if depth > _JSON_DEPTH:
        return "…"
    if isinstance(value, dict):
        return {str(key): _with_text_keys(inner, depth + 1) for key, inner in value.items()}
    return [_with_text_keys(inner, depth + 1) for inner in value] if isinstance(value, list) else value


def print_json(record: Mapping[str, Any]) -> None:
    """One line, in UTF-8. JSON itself lets some control characters through, so those are escaped too."""
    line = to_json(record)
    click.echo(re.sub(_CONTROL, lambda match: f"\\u{ord(match[0]):04x}", line.decode()).encode())
