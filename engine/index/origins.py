"""Where documents came from. An origin is the number of a synced file, and 0 for any other document."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

NO_ORIGIN = 0


class Located(NamedTuple):
    """Neighbouring documents of one file."""

    documents: Iterable[Any]
    origin: int = NO_ORIGIN
    place: Callable[[int], str] | None = None  # the file and line of the Nth document, for an error


class Locatable(ABC):
    """Documents from files."""

    @abstractmethod
    def located(self) -> Iterator[Located]: ...

    @abstractmethod
    def match_rights(self, index: Path) -> None:
        """Make this folder no more readable than the documents' files."""
