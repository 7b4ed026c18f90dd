"""The documents of several files and folders, as one stream."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple

from ..documents import Document
from ..errors import DocumentError, InputError
from .folders import walk
from .formats import FORMATS, KNOWN_TYPES
from .streams import Batch, format_suffix, place

_REMEMBERED_BATCHES = 1 << 16  # far more than an index reads ahead, and a bound on memory


class _File(NamedTuple):
    path: Path
    size: int
    named: bool  # by the user, rather than found in a folder


class _Origin(NamedTuple):
    numbers: range  # of a batch's documents in the whole stream
    path: Path
    lines: Sequence[int]


class Sources(Iterable[Document]):
    """Streams the documents of JSON Lines, text and Markdown files, and of folders of them.

    `on_progress` is given the bytes read so far, of `size`. Folders in `exclude` are not entered.
    """

    def __init__(
        self,
        *paths: str | os.PathLike[str],
        exclude: Iterable[str | os.PathLike[str]] = (),
        on_progress: Callable[[int], None] | None = None,
    ) -> None:
        self.on_progress = on_progress
        self._exclude = {Path(path).resolve() for path in exclude}
        self._passed_over: list[str] = []
        self._unreadable: list[str] = []
        self._origins: deque[_Origin] = deque(maxlen=_REMEMBERED_BATCHES)
        self._files = [file for path in paths for file in self._find(Path(path))]
        self.size = sum(file.size for file in self._files)

    @property
    def skipped(self) -> list[str]:
        """The files of folders that were left out, each as `path: reason`. Whole once the stream ends."""
        return self._unreadable + self._passed_over

    def __iter__(self) -> Iterator[Document]:
        return chain.from_iterable(self._batches())

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Where an index refuses one of these documents, name its file and line in the error."""
        try:
            yield
        except DocumentError as error:
            for numbers, path, lines in reversed(self._origins):
                if error.number in numbers:
                    line = lines[error.number - numbers.start] if lines else None
                    raise InputError(f"{place(path, line)}: {error.cause}") from error
            raise

    def _find(self, path: Path) -> list[_File]:
        try:
            status = path.stat()
            if S_ISDIR(status.st_mode):
                return self._find_in(path)
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from error
        if format_suffix(path) not in FORMATS:
            raise InputError(f"{path}: unsupported type; these can be read: {KNOWN_TYPES}")
        return [_File(path, status.st_size, named=True)]

    def _find_in(self, folder: Path) -> list[_File]:
        paths = list(walk(folder, self._exclude, self._passed_over.append))
        if not paths:
            raise InputError(f"{folder}: found no file to index; these can be read: {KNOWN_TYPES}")
        return [_File(path, path.stat().st_size, named=False) for path in paths]

    def _batches(self) -> Iterator[list[Document]]:
        self._origins.clear()
        self._unreadable.clear()
        count = bytes_before = 0
        for file in self._files:
            for documents, lines, position in self._read(file):
                self._origins.append(_Origin(range(count, count + len(documents)), file.path, lines))
                count += len(documents)
                if self.on_progress:
                    self.on_progress(bytes_before + position)
                yield documents
            bytes_before += file.size
        if self._unreadable and not count:
            raise InputError(f"no file could be read; the first was {self._unreadable[0]}")

    def _read(self, file: _File) -> Iterator[Batch]:
        format = FORMATS[format_suffix(file.path)]
        try:
            yield from format.read(file.path)
        except InputError as error:
            if file.named or format.has_records:
                raise
            self._unreadable.append(str(error))
