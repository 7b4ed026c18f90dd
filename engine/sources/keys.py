"""Which keys of a record hold its id and its text."""

from ..documents import Document, id_key_of, id_text, named_id

TEXT_KEYS = ("text", "contents", "content", "body", "passage", "abstract")


def with_checked_id(document: Document, id_field: str | None) -> Document:
    """The record, with the value of `id_field` under `_id`, which outranks every other key."""
    if id_field is None:
        if key := id_key_of(document):
            id_text(document[key])
        return document
    key, id = named_id(document, id_field)
    return {"_id": id} | {name: value for name, value in document.items() if name not in (key, "_id")}
