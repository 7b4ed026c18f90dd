"""The cosine of word vectors, read from fastText's text format."""

import codecs
import os
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from axiomsearch.engine.analysis import get_analyzer
from axiomsearch.engine.errors import InputError
from axiomsearch.engine.jit.arrays import F32, F64
from axiomsearch.engine.sources.formats.streams import decode, line_chunks, place

_NUMBER = re.compile(rb"(?i)[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan$")


class WordVectors:
    """An optional line `count dimensions`, and then a word and its numbers on each line."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.words, self.matrix = _read(self.path)
        words = self.words
        self._rows: dict[str, int] = {}
        # Analysers fold case and accents, so `Zürich` stands in for `zurich` if the file lacks that.
        for spellings in words, map(str.lower, words), get_analyzer("standard").normalize(words):
            for row, word in enumerate(spellings):
                self._rows.setdefault(word, row)

    def between(self, words: Sequence[str], others: Sequence[str]) -> F64:
        return self._directions(words) @ self._directions(others).T

    def _directions(self, words: Sequence[str]) -> F64:
        rows = np.array([self._rows.get(word, -1) for word in words], np.int64)
        vectors = self.matrix[rows].astype(np.float64)
        vectors[rows < 0] = 0
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        directions: F64 = vectors / np.where(norms > 0, norms, 1)
        return directions

    def __repr__(self) -> str:
        return f"WordVectors({str(self.path)!r})"


def _read(path: Path) -> tuple[list[str], F32]:
    rows = _rows(path)
    line, first = next(rows, (1, []))
    has_header = len(first) == 2 and all(field.isdigit() and len(field) < 19 for field in first)
    width = int(first[1]) if has_header else _count_numbers(first)
    if width < 1:
        raise InputError(f"{place(path, line)}: expected the numbers of words and dimensions, or a vector")
    words = []
    values = array("f")
    for number, fields in rows if has_header else chain([(line, first)], rows):
        pieces = _word_pieces(fields, width)
        words.append(decode(b" ".join(fields[:pieces]), path, number))
        values.frombytes(_vector(fields[pieces:], width, path, number).tobytes())
    if has_header and int(first[0]) != len(words):
        raise InputError(
            f"{place(path, line)}: announces {int(first[0])} words, but {len(words)} follow; "
            "if the file was cut on purpose, delete this line"
        )
    if not words:
        raise InputError(f"{path}: holds no vectors")
    return words, np.frombuffer(values, np.float32).reshape(len(words), width)


def _count_numbers(fields: list[bytes]) -> int:
    """Of a first line, all that follow the word. It ends before the first field that starts as a number."""
    start = next((at for at, field in enumerate(fields) if at and _NUMBER.match(field)), 1)
    return len(fields) - start


def _word_pieces(fields: list[bytes], width: int) -> int:
    """A word may hold spaces, as `. . .` and `route 66` do. A piece like the numbers is a number too many."""
    pieces = len(fields) - width
    if pieces <= 1:
        return 1
    last = fields[pieces - 1]
    is_whole = last.isdigit() and all(b"." in field for field in fields[pieces:])
    return pieces if is_whole or not _NUMBER.fullmatch(last) else 1


def _rows(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    """Split as bytes, because fastText's words can hold Unicode spaces."""
    for chunk in line_chunks(path):
        for number, line in zip(chunk.numbers, chunk.lines, strict=True):
            if number == 1:
                decode(line, path, number)  # a wrong encoding is the cause to name
            for piece in line.removeprefix(codecs.BOM_UTF8).splitlines():
                if fields := piece.split():
                    yield number, fields


def _vector(fields: list[bytes], width: int, path: Path, line: int) -> F32:
    if len(fields) != width:
        raise InputError(f"{place(path, line)}: expected {width} numbers after the word, not {len(fields)}")
    try:
        with np.errstate(over="ignore"):
            vector = np.array(list(map(float, fields)), np.float32)
    except ValueError:
        raise InputError(f"{place(path, line)}: expected only numbers such as -0.25 after the word") from None
    if not np.isfinite(vector).all():
        raise InputError(f"{place(path, line)}: a number is NaN or too large")
    return vector
