"""The keys in YAML or TOML at the head of a Markdown file."""

import datetime
import re
from typing import Any

from ...documents import Document

_REACH = 1 << 16
_MOST_VALUES = 10_000  # aliases can make a short YAML text huge
_DEEPEST = 20
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_PLAIN_LINE = re.compile(r"^(\w[\w -]*?) *[:=](?! *[>|])(.+)", re.MULTILINE)
_BOOLEANS = {"true": True, "false": False}


def read_front_matter(text: str) -> tuple[Document, int]:
    """Its keys, and where the note's own text starts. YAML's values stay as typed, but for true and false."""
    front = _FRONT_MATTER.match(text, endpos=_REACH)
    if not front:
        return {}, 0
    import tomllib

    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # it makes nothing but strings, lists and dicts
    try:
        is_shallow = front[2].count("[") + front[2].count("{") + front[2].count("- -") < 1000
        parsed = tomllib.loads(front[2]) if front[1] == "+++" else is_shallow and yaml.load(front[2], loader)
        keys = _plain(parsed, [_MOST_VALUES], 0)
    except (yaml.YAMLError, ValueError, RecursionError):
        keys = None
    if not isinstance(keys, dict):  # as in `title: Kites: a guide`
        keys = {key: value.strip(" \t\"'") for key, value in _PLAIN_LINE.findall(front[2])}
    return keys, front.end()


def _plain(value: Any, budget: list[int], depth: int) -> Any:
    budget[0] -= 1
    if budget[0] < 0 or depth > _DEEPEST:
        raise ValueError("too large")
    if isinstance(value, dict):
        return {str(key): _plain(item, budget, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, budget, depth + 1) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, str):
        return _BOOLEANS.get(value, value.encode(errors="replace").decode())
    return str(value) if isinstance(value, int) and value.bit_length() > 63 else value


def tags_of(keys: Document) -> list[str]:
    """People write a list, or words parted by commas or spaces, with or without #."""
    given: Any = next((value for key, value in keys.items() if key.lower() in ("tags", "tag")), [])
    if isinstance(given, str):
        given = given.split("," if "," in given else None)
    tags = (str(tag).strip().removeprefix("#") for tag in given) if isinstance(given, list) else ()
    return list(filter(None, tags))
