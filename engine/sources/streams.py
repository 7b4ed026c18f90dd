"""What all readers share: opening and decompressing, cutting into lines, decoding, and the size limits."""

import codecs
import importlib
import io
import json
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..documents import Document
from ..errors import InputError

MAX_RECORD_BYTES = 128 << 20  # of one line or one text file, after decompression
MAX_FILE_BYTES = 1 << 30  # of a file that must be held whole: JSON, PDF, DOCX
MAX_EXPANSION = 500  # times its compressed size, for content over MAX_RECORD_BYTES
TOO_LARGE = f"larger than the limit of {MAX_RECORD_BYTES >> 20} MiB"

# Parsing a chunk holds the GIL, so chunks are small enough not to starve the indexing threads.
CHUNK_BYTES = 256 << 10

STDIN = Path("-")


class _Compression(NamedTuple):
    name: str
    module: str
    magic: bytes


_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
COMPRESSIONS = {
    ".gz": _Compression("gzip", "gzip", b"\x1f\x8b"),
    ".bz2": _Compression("bzip2", "bz2", b"BZh91AY"),
    ".xz": _Compression("xz", "lzma", b"\xfd7zXZ"),
    ".zst": _Compression("zstd", _ZSTD, b"\x28\xb5\x2f\xfd"),
}


class Batch(NamedTuple):
    """Documents that follow one another in a file."""

    documents: list[Document]
    lines: Sequence[int]  # where each one stands, from 1; empty if the file has no lines of records
    position: int  # the bytes of the file on disk that have been read so far


class Chunk(NamedTuple):
    lines: list[bytes]  # without their line feeds
    numbers: range
    position: int


def place(path: Path, line: int | None = None) -> str:
    name = "standard input" if path == STDIN else str(path)
    return name if line is None else f"{name}, line {line}"


def plain_name(path: Path) -> Path:
    """The file's name without the suffix of its compression."""
    return Path(path.stem if path.suffix.lower() in COMPRESSIONS else path.name)


def format_suffix(path: Path) -> str:
    """The suffix that names the format: `.jsonl` for `corpus.JSONL.gz`."""
    return plain_name(path).suffix.lower()


def too_large(path: Path, limit: int, line: int | None = None) -> InputError:
    return InputError(f"{place(path, line)}: larger than the limit of {limit >> 20} MiB")


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(MAX_RECORD_BYTES, MAX_EXPANSION * packed):
        raise InputError(f"{place(path)}: expands past the limit of {MAX_EXPANSION} times its size")


class _Blocks(io.RawIOBase):
    """A stream of what an iterator yields, which counts the bytes that it has given."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest, self._given = filter(None, blocks), memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        self._given += size
        return size

    def tell(self) -> int:
        return self._given


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(1 << 16), b"")


def _decompressed(file: IO[bytes], compression: _Compression, path: Path) -> Iterator[bytes]:
    module, size = importlib.import_module(compression.module), 0
    try:
        with module.open(file) as stream:
            for block in _blocks(stream):
                size += len(block)
                check_expansion(path, file.tell(), size)
                yield block
    except (OSError, EOFError, zlib.error, lzma.LZMAError, getattr(module, "ZstdError", EOFError)) as error:
        raise InputError(f"{place(path)}: damaged or not {compression.name} ({error})") from error


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
    """The file's content, decompressed, and a function that tells how far into the file reading has come."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as source:
            file: Any = source
            compression = COMPRESSIONS.get(path.suffix.lower())
            if path == STDIN or not file.seekable():
                file = io.BufferedReader(_Blocks(_blocks(source)))
                head = file.peek()
                compression = next((c for c in COMPRESSIONS.values() if head.startswith(c.magic)), None)
            stream = (
                io.BufferedReader(_Blocks(_decompressed(file, compression, path))) if compression else file
            )
            yield stream, file.tell
    except OSError as error:
        raise InputError(f"{place(path)}: {error.strerror or error}") from error


def _transcoded(stream: IO[bytes], encoding: str, path: Path) -> Iterator[bytes]:
    line = 1
    try:
        for text in codecs.iterdecode(_blocks(stream), encoding):
            line += text.count("\n")
            yield text.encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise InputError(f"{place(path, line)}: binary, or not {encoding} text") from error


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
    """As `open_bytes`, but a line feed is one byte: UTF-16, UTF-32 or a named encoding arrives as UTF-8."""
    with open_bytes(path) as (stream, position):
        name = encoding or json.detect_encoding(stream.peek(4)[:4])
        is_ready = encoding is None and name.startswith("utf-8")
        yield stream if is_ready else io.BufferedReader(_Blocks(_transcoded(stream, name, path))), position


def read_whole(stream: IO[bytes], path: Path, limit: int) -> bytes:
    """In blocks, because one large read would reserve the whole limit."""
    data = io.BytesIO()
    for block in _blocks(stream):
        if data.tell() + len(block) > limit:
            raise too_large(path, limit)
        data.write(block)
    return data.getvalue()


def line_chunks(path: Path) -> Iterator[Chunk]:
    """The file's bytes as they are."""
    with open_bytes(path) as (stream, position):
        yield from _chunks(stream, position, path, MAX_RECORD_BYTES)


def text_chunks(path: Path, encoding: str | None, limit: int | None = None) -> Iterator[Chunk]:
    """Lines for `as_text`, of at most `limit` bytes each."""
    with open_text(path, encoding) as (stream, position):
        yield from _chunks(stream, position, path, limit or MAX_RECORD_BYTES)


def _chunks(stream: IO[bytes], position: Callable[[], int], path: Path, limit: int) -> Iterator[Chunk]:
    first = 1
    while data := stream.read(CHUNK_BYTES):
        lines = data.split(b"\n")
        if unfinished := lines.pop():
            lines.append(unfinished + stream.readline(limit + 1).removesuffix(b"\n"))
        if len(lines[-1]) > limit:
            raise too_large(path, limit, first + len(lines) - 1)
        yield Chunk(lines, range(first, first + len(lines)), position())
        first += len(lines)


def as_text(data: bytes, path: Path, line: int | None = None, legacy: str = "windows-1252") -> str:
    """UTF-8 wherever the bytes are valid as such, and otherwise the `legacy` encoding."""
    if not data:
        return ""
    # Latin-1 takes any bytes, which keeps the library from guessing.
    decoded = _dammit()(data, user_encodings=["utf-8", legacy, "l1"])
    if "\0" in decoded.unicode_markup:
        raise InputError(f"{place(path, line)}: holds NUL bytes, so it is binary and not text")
    if decoded.original_encoding == "l1":
        raise InputError(f"{place(path, line)}: binary, or neither UTF-8 nor {legacy}; name its --encoding")
    return str(decoded.unicode_markup)


@cache
def _dammit() -> Any:
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit


def decode(data: bytes, path: Path, line: int | None = None) -> str:
    """For formats that allow UTF-8 alone."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{place(path, line)}: not UTF-8 text; save the file as UTF-8") from error
