"""What all readers share: opening and decompressing, cutting into lines, decoding, and the size limit."""

import gzip
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

from ..documents import Document
from ..errors import InputError

MAX_RECORD_BYTES = 128 << 20  # of one line or one text file, after decompression
TOO_LARGE = f"larger than the limit of {MAX_RECORD_BYTES >> 20} MiB"

# Parsing a chunk holds the GIL, so chunks are small enough not to starve the indexing threads.
CHUNK_BYTES = 256 << 10


class Batch(NamedTuple):
    """Documents that follow one another in a file."""

    documents: list[Document]
    lines: Sequence[int]  # where each one stands, from 1; empty if the whole file is one document
    position: int  # the bytes of the file on disk that have been read so far


class Chunk(NamedTuple):
    lines: list[bytes]  # without their line feeds
    numbers: range
    position: int


def place(path: Path, line: int | None = None) -> str:
    return str(path) if line is None else f"{path}, line {line}"


def format_suffix(path: Path) -> str:
    """The suffix that names the format: `.jsonl` for `corpus.JSONL.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[BufferedIOBase, Callable[[], int]]]:
    """The file's content, decompressed, and a function that tells how far into the file reading has come."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file
            yield stream, file.tell if file.seekable() else lambda: 0
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: damaged or not gzip ({error})") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error


def line_chunks(path: Path) -> Iterator[Chunk]:
    first = 1
    with open_bytes(path) as (stream, position):
        while data := stream.read(CHUNK_BYTES):
            lines = data.split(b"\n")
            if unfinished := lines.pop():
                lines.append(unfinished + stream.readline(MAX_RECORD_BYTES + 1).removesuffix(b"\n"))
            if len(lines[-1]) > MAX_RECORD_BYTES:
                raise InputError(f"{place(path, first + len(lines) - 1)}: {TOO_LARGE}")
            yield Chunk(lines, range(first, first + len(lines)), position())
            first += len(lines)


def decode(data: bytes, path: Path, line: int | None = None) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{place(path, line)}: not UTF-8 text; save the file as UTF-8") from error
