"""What the readers of marked-up text share: numbered lines, and records of named pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from .streams import MAX_RECORD_BYTES, TOO_LARGE, decode, line_chunks, place

Line = tuple[int, str]  # its number, from 1, and its text


def text_lines(path: Path) -> Iterator[Line]:
    """The lines that are not blank, without their line ends."""
    for chunk in line_chunks(path):
        for number, data in zip(chunk.numbers, chunk.lines, strict=True):
            text = decode(data, path, number).rstrip("\r")
            if not text.strip():
                continue
            if "\r" in text:
                raise InputError(f"{place(path, number)}: a bare carriage return; end lines with LF or CRLF")
            yield number, text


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
