"""The settings under which documents are indexed, and the tally of a change."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..documents import in_field_order
from ..errors import InputError, UsageError
from .layout import MAX_WINDOW

MAX_FIELDS = 1024
GENERATED_PREFIX = "auto:"


def is_generated(id: str) -> bool:
    return id.startswith(GENERATED_PREFIX) and id.removeprefix(GENERATED_PREFIX).isdecimal()


@dataclass
class Schema:
    """What an index remembers about reading documents."""

    fields: list[str] = field(default_factory=list)
    is_fixed: bool = False  # otherwise every top-level string joins `fields`
    generated_ids: int = 0

    @classmethod
    def of(cls, fields: Sequence[str] | str | None) -> "Schema":
        if fields is None:
            return cls()
        names = [fields] if isinstance(fields, str) else list(dict.fromkeys(fields))
        if not 0 < len(names) <= MAX_FIELDS or not all(isinstance(name, str) for name in names):
            raise UsageError(f"fields must be between 1 and {MAX_FIELDS} names, not {fields!r:.60}")
        return cls(names, is_fixed=True)

    def admit(self, name: str) -> None:
        if name not in self.fields:
            if len(self.fields) == MAX_FIELDS:
                raise InputError(f"the documents have over {MAX_FIELDS} text fields; name the ones to search")
            self.fields = in_field_order([*self.fields, name])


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
