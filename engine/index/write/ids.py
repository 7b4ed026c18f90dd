"""Gives each document of a batch its id."""

import re
from collections.abc import Callable
from itertools import repeat
from typing import Any, NamedTuple

from ...documents import Document, field_value, id_key_of, id_keys, id_text, is_guess, named_id, parent_id
from ...errors import InputError
from ..schema import GENERATED_PREFIX, Schema

Fault = Callable[[int, str], InputError]  # the error for a row of the batch, from its cause

_GENERATED = re.compile(rf"\0{GENERATED_PREFIX}([0-9]+)(?=\0)")


class Identities(NamedTuple):
    ids: list[str]
    keys: list[str | None]  # under which each document holds its id
    are_named: bool  # by `id_field`

    def guesses(self) -> dict[int, str]:
        guessed = set() if self.are_named else {key for key in set(self.keys) if key and is_guess(key)}
        return {row: key for row, key in enumerate(self.keys) if key and key in guessed} if guessed else {}


def identify(
    documents: list[Document], keys: list[str], id_field: str | None, schema: Schema, fault: Fault
) -> Identities:
    """`keys` are those of all the documents together."""
    preferred = id_field or next(iter(id_keys(keys)), "")
    ids: list[Any] = list(map(dict.get, documents, repeat(preferred)))
    own_keys: list[str | None] = [preferred] * len(ids)
    is_plain = bool(preferred) and set(map(type, ids)) == {str} and "" not in ids and "\0" not in "".join(ids)
    for row, document in () if is_plain else enumerate(documents):
        try:
            if preferred and type(ids[row]) is int:
                ids[row] = str(ids[row])
            else:
                own_keys[row], ids[row] = _own_id(document, id_field) if preferred else (None, "")
        except InputError as error:
            raise fault(row, str(error)) from None
    _generate(ids, schema)
    return Identities(ids, own_keys, id_field is not None)


def _own_id(document: Document, id_field: str | None) -> tuple[str | None, str]:
    key = id_key_of(document)
    # A passage is named after its document, under `id`.
    if id_field and not (
        key and parent_id(str(document[key]), document) and not field_value(document, id_field)
    ):
        return named_id(document, id_field)
    return key, id_text(document[key]) if key else ""


def _generate(ids: list[str], schema: Schema) -> None:
    """Count past every id that looks generated, so that a generated one never replaces a document."""
    taken = _GENERATED.findall("\0".join(["", *ids, ""]))
    schema.generated_ids = max([schema.generated_ids, *(int(number) for number in taken if len(number) < 19)])
    if "" in ids:
        for row in [row for row, id in enumerate(ids) if not id]:
            schema.generated_ids += 1
            ids[row] = f"{GENERATED_PREFIX}{schema.generated_ids}"


def folding_cause(id: str, key: str) -> str:
    return (
        f"an earlier record has the id {id!r:.60} too, which was taken from {key!r:.40}. Name the key that "
        f"tells the records apart with id_field (--id-field); name {key!r:.40} to keep only the last of each"
    )
