"""What a document is: its id, its title, and the text of its fields."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from .errors import InputError

Document = dict[str, Any]

# The first of these that a document holds is its id. Case does not matter.
ID_KEYS = ("_id", "id", "pid", "docid", "doc_id", "docno")
# What is searched of a file beside its title and its text.
FILE_FIELDS = ("file.name", "file.folders", "file.headings", "file.definitions")
# The types of file whose text has form feeds, and what those stand between.
PAGED_TYPES = {"pdf": "page", "pptx": "slide", "odp": "slide", "xlsx": "sheet", "ods": "sheet"}
# The keys of a note's front matter, which filters find under their own names.
FRONT_MATTER = "front_matter"
# How many passages were cut from a passage's document.
PASSAGE_COUNT = "passage_count"
# Starts the parent's id in the passages of a document that had none.
UNNAMED_PREFIX = "content:"


def id_keys(keys: Iterable[Any]) -> list[str]:
    """Those of `keys` that can hold an id, the preferred one first."""
    usable = (key for key in keys if isinstance(key, str) and key.lower() in ID_KEYS)
    return sorted(usable, key=lambda key: ID_KEYS.index(key.lower()))


def id_key_of(document: Mapping[str, Any]) -> str | None:
    """The key that holds the document's id."""
    return next((key for key in id_keys(document) if document[key] not in (None, "")), None)


def is_guess(id_key: str) -> bool:
    """A key such as `doc_id` may just as well name the larger document that a record is a part of."""
    return id_key.lower() not in ("_id", "id")


def key_of(document: Mapping[str, Any], *names: str) -> str | None:
    """The first of the names that has a value, as the document spells it."""
    keys = {str(key).lower(): key for key, value in document.items() if value not in (None, "")}
    return next((keys[name.lower()] for name in names if name.lower() in keys), None)


def named_id(document: Mapping[str, Any], id_field: str) -> tuple[str, str]:
    """The key that `id_field` means in this document, and the id under it."""
    key = id_field if field_value(document, id_field) not in (None, "") else key_of(document, id_field)
    if key is None:
        keys = ", ".join(map(str, document))
        raise InputError(f"no id under {id_field!r:.40}; the record has {keys!r:.100}")
    return key, id_text(field_value(document, key))


def parent_id(id: str, document: Mapping[str, Any]) -> str | None:
    """The id of the document or file that this passage was cut from. None if it is no passage."""
    whole, _, number = id.rpartition("#")
    parent = field_value(document, "parent.id")
    if isinstance(parent, str) and parent.startswith(UNNAMED_PREFIX):
        return parent
    is_numbered = bool(whole) and number.isdecimal() and len(number) < 10
    return whole if is_numbered and whole in (parent, field_value(document, "file.path")) else None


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


def is_title(name: object) -> bool:
    """Whether the field of this name is the title. Case does not matter."""
    return str(name).lower() == "title"


def title_key(names: Iterable[str]) -> str | None:
    """The first of a document's keys, or of an index's fields, that names the title."""
    return next(filter(is_title, names), None)


def title_number(fields: Sequence[str]) -> int | None:
    """The title's place among the fields."""
    key = title_key(fields)
    return None if key is None else fields.index(key)


def in_field_order(names: Iterable[str]) -> list[str]:
    """A title first and a file's fields last, else by name, so that positions follow no history."""
    return sorted(set(names), key=lambda name: (not is_title(name), name in FILE_FIELDS, name))


def field_value(document: Mapping[str, Any], name: str) -> Any:
    """The value under `name`, or else under its dotted path, such as `metadata.year`. None if absent."""
    if name in document or "." not in name:
        return document.get(name)
    head, rest = name.split(".", 1)
    inner = document.get(head)
    return field_value(inner, rest) if isinstance(inner, Mapping) else None


def is_text(value: Any) -> bool:
    """Whether a field with this value is searched: a string, or a list that holds one."""
    if isinstance(value, list | tuple):
        return any(isinstance(item, str) for item in value)
    return isinstance(value, str)


def field_text(document: Mapping[str, Any], name: str) -> str:
    """The searchable text of a field: a string, or the strings of a list, one on each line."""
    value = document.get(name)
    if type(value) is str:
        return value
    value = field_value(document, name)
    if isinstance(value, list | tuple):
        return "\n".join(item for item in value if isinstance(item, str))
    return value if isinstance(value, str) else ""
