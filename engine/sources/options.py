"""How files are read."""

from collections.abc import Callable
from dataclasses import dataclass

from ..errors import InputError, UsageError


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # a name in `FORMAT_NAMES`; by default the file's name tells
    encoding: str | None = None
    id_field: str | None = None  # the key or column of a record that holds its id
    passage_words: int | None = None  # cut documents into passages of at most this many words
    on_bad_record: Callable[[InputError], None] | None = None  # told of each record that is skipped

    def __post_init__(self) -> None:
        if self.passage_words is not None:
            check_passage_words(self.passage_words)
        if self.id_field is not None and not (isinstance(self.id_field, str) and self.id_field):
            raise UsageError(f"an id field must be the name of a key or column, not {self.id_field!r:.40}")
        if self.on_bad_record is not None and not callable(self.on_bad_record):
            raise UsageError(f"on_bad_record must be a function, not {self.on_bad_record!r:.40}")
        try:
            "a".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise UsageError(f"unknown encoding {self.encoding!r:.40}; try one such as cp1251") from None

    def reject(self, error: InputError) -> None:
        """A malformed record stops the reading, unless such records are to be skipped."""
        if self.on_bad_record is None:
            raise error
        self.on_bad_record(error)


DEFAULTS = ReadOptions()


def check_passage_words(words: int) -> None:
    if isinstance(words, bool) or not isinstance(words, int) or words < 1:
        raise UsageError(f"a passage must hold at least 1 word, not {words!r:.40}")
