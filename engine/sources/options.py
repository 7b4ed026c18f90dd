"""How files are read."""

from collections.abc import Callable
from dataclasses import dataclass

from ..errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # a name in `FORMAT_NAMES`; by default the file's name tells
    encoding: str | None = None
    id_field: str | None = None  # the key or column of a record that holds its id
    passage_words: int | None = None  # cut documents into passages of at most this many words
    on_bad_record: Callable[[InputError], None] | None = None  # told of each record that is skipped

    def reject(self, error: InputError) -> None:
        """A malformed record stops the reading, unless such records are to be skipped."""
        if self.on_bad_record is None:
            raise error
        self.on_bad_record(error)
