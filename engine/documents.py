"""What a document is: its id, and the text of its fields."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from .errors import InputError

Document = dict[str, Any]

# The first of these that a document holds is its id. Case does not matter.
ID_KEYS = ("_id", "id", "docid", "doc_id", "docno", "pid")


def id_keys(keys: list[str]) -> list[str]:
    """Those of `keys` that can hold an id, the preferred one first."""
    return sorted((key for key in keys if key.lower() in ID_KEYS), key=lambda key: ID_KEYS.index(key.lower()))


def id_text(value: Any) -> str:
    """An id as a string: 7, 7.0 and "7" name the same document."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | Integral):
        raise InputError(f"an id must be a string or a whole number, not {value!r:.60}")
    if "\0" in str(value):
        raise InputError(f"the id {value!r:.60} holds a NUL character")
    return str(value)


def id_texts(ids: Iterable[str | int] | str | int) -> list[str]:
    """One id is not taken for a list of letters."""
    return [id_text(id) for id in (ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids])]


def in_field_order(names: Iterable[str]) -> list[str]:
    """A title first, the others by name, so that positions do not depend on which came first."""
    return sorted(set(names), key=lambda name: (name.lower() != "title", name))


def field_value(document: Mapping[str, Any], name: str) -> Any:
    """The value under `name`, or else under its dotted path, such as `metadata.year`. None if absent."""
    if name in document or "." not in name:
        return document.get(name)
    head, rest = name.split(".", 1)
    inner = document.get(head)
    return field_value(inner, rest) if isinstance(inner, Mapping) else None


def field_text(document: Mapping[str, Any], name: str) -> str:
    """The searchable text of a field: a string, or the strings of a list, one on each line."""
    value = document.get(name)
    if type(value) is str:
        return value
    value = field_value(document, name)
    if isinstance(value, list | tuple):
        return "\n".join(item for item in value if isinstance(item, str))
    return value if isinstance(value, str) else ""
