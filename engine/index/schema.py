"""The settings under which documents are indexed, and the tally of a change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..documents import in_field_order
from ..errors import InputError, UsageError
from .format.postings import (
    MAX_WINDOW,
)

MAX_FIELDS = 1024
GENERATED_PREFIX = "auto:"

# Sections are addressed by 32 bits. This leaves room for the batches under way.
_MAX_SEGMENT_BYTES = 1 << 30
# Of the budget, for the segment itself. The rest is scratch, batches under way, and what malloc keeps.
_SEGMENT_SHARE = 0.47
# Scratch space for inverting is about 40 bytes a token.
_BUDGET_PER_TOKEN = 160


def check_id_field(id_field: str | None) -> None:
    if id_field is not None and not (isinstance(id_field, str) and id_field):
        raise UsageError(f"id_field is the name of a key, not {id_field!r:.60}")


def is_generated(id: str) -> bool:
    return id.startswith(GENERATED_PREFIX) and id.removeprefix(GENERATED_PREFIX).isdecimal()


@dataclass
class Schema:
    """What an index remembers about reading documents."""

    fields: list[str] = field(default_factory=list)  # those of text
    is_fixed: bool = False  # otherwise every top-level field of text joins `fields`
    generated_ids: int = 0
    id_field: str | None = None
    weight_fields: list[str] = field(default_factory=list)  # each maps terms to weights
    vector_fields: dict[str, int | None] = field(default_factory=dict)  # with their sizes, once known

    @classmethod
    def of(cls, fields: Sequence[str] | str | None, id_field: str | None = None) -> "Schema":
        check_id_field(id_field)
        if fields is None:
            return cls(id_field=id_field)
        if not isinstance(fields, Iterable) or isinstance(fields, Mapping):
            raise UsageError(f"fields is a list of names, not {fields!r:.60}")
        names = [fields] if isinstance(fields, str) else list(fields)
        if not 0 < len(names) <= MAX_FIELDS or not all(isinstance(name, str) for name in names):
            raise UsageError(f"fields must be between 1 and {MAX_FIELDS} names, not {fields!r:.60}")
        return cls(list(dict.fromkeys(names)), is_fixed=True, id_field=id_field)

    def admit(self, names: Iterable[str]) -> None:
        if new := set(names).difference(self.fields):
            if len(self.fields) + len(new) > MAX_FIELDS:
                raise InputError(f"the documents have over {MAX_FIELDS} text fields; name the ones to search")
            self.fields = in_field_order([*self.fields, *new])


class Changes(NamedTuple):
    added: int = 0  # documents under a new id
    replaced: int = 0
    deleted: int = 0


@dataclass(frozen=True)
class Budget:
    memory_mb: int = 768
    window: int = MAX_WINDOW  # documents; smaller windows serve only to test many of them

    def __post_init__(self) -> None:
        if not isinstance(self.memory_mb, int) or self.memory_mb < 16:
            raise UsageError(f"memory_mb must be a whole number of at least 16, not {self.memory_mb!r}")

    @property
    def segment_bytes(self) -> float:
        """How much a segment may hold in memory while it is built: all but its stored documents."""
        return min((self.memory_mb << 20) * _SEGMENT_SHARE, _MAX_SEGMENT_BYTES)

    @property
    def window_tokens(self) -> int:
        return (self.memory_mb << 20) // _BUDGET_PER_TOKEN
