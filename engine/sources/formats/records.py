"""What the readers of records share: numbered lines, named pieces, and batches."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ...documents import Document
from ...errors import InputError
from ..options import DEFAULTS, ReadOptions
from .streams import MAX_RECORD_BYTES, TOO_LARGE, RecordBatch, as_text, place, text_chunks

Line = tuple[int, str]  # its number, from 1, and its text
Reject = Callable[[InputError], None]


_BATCH_DOCUMENTS = 256
_BATCH_CHARACTERS = 1 << 20


class Lines(Iterable[Line]):
    """A file's lines, blank ones too, which end at LF, CRLF or CR. `position` follows the one reading."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path = path
        self.options = options
        self.position = 0
        self._chunks = text_chunks(path, options.encoding)

    def __iter__(self) -> Iterator[Line]:
        number = 1
        for chunk in self._chunks:
            self.position = chunk.position
            lines = b"\n".join([*chunk.lines, b""]).splitlines()
            try:  # joined files repeat their byte-order mark
                text = as_text(b"\n".join(lines), self.path).replace("\n\ufeff", "\n")
            except InputError:
                yield from self._readable(lines, number)
            else:
                yield from enumerate(text.split("\n"), number)
            number += len(lines)

    def _readable(self, lines: list[bytes], first: int) -> Iterator[Line]:
        for number, data in enumerate(lines, first):
            try:
                yield number, as_text(data, self.path, number)
            except InputError as error:
                self.options.reject(error)

    def close(self) -> None:
        """An error that is kept for a report would otherwise keep the file open."""
        self._chunks.close()

    def batches(self, documents: Iterable[tuple[int, Document]]) -> Iterator[RecordBatch]:
        """Gathers the documents that are made of these lines."""
        held: list[Document] = []
        numbers: list[int] = []
        size = 0
        with closing(self):
            for number, document in documents:
                held.append(document)
                numbers.append(number)
                size += sum(len(value) for value in document.values() if isinstance(value, str))
                if len(held) == _BATCH_DOCUMENTS or size > _BATCH_CHARACTERS:
                    yield RecordBatch(held, numbers, self.position)
                    held = []
                    numbers = []
                    size = 0
        yield RecordBatch(held, numbers, self.position)


def text_lines(path: Path) -> Iterator[Line]:
    """The lines that are not blank, without their line ends."""
    return (line for line in Lines(path, DEFAULTS) if line[1].strip())


@dataclass
class Record:
    """Pieces of text in the order of the file, each under the name of its field."""

    path: Path
    line: int
    pieces: list[tuple[str, str]] = field(default_factory=list)
    _size: int = 0

    def add(self, name: str, text: str) -> None:
        self._size += len(text)
        if self._size > MAX_RECORD_BYTES:
            raise InputError(f"{place(self.path, self.line)}: the record is {TOO_LARGE}")
        if text := text.strip():
            self.pieces.append((name, text))

    def text(self, name: str) -> str:
        """All of one field, or "" if the record lacks it."""
        return "\n".join(text for owner, text in self.pieces if owner == name)


def unpadded(id: str) -> str:
    """`007` is `7`. Old collections pad a number in one file and not in the next."""
    return id.lstrip("0") or "0" if id.isdecimal() else id


def one_line(text: str) -> str:
    return " ".join(text.split())
