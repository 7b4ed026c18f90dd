"""What all readers share: opening and decompressing, cutting into lines, decoding, and the size limits."""

import codecs
import importlib
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ...documents import Document
from ...errors import InputError
from .charsets import SAMPLE_BYTES, detect, is_utf8, utf8_share
from .zstd import zstd_blocks

MAX_RECORD_BYTES = 128 << 20  # of one line or one text file, after decompression
MAX_FILE_BYTES = 1 << 30  # of a file that must be held whole: JSON, PDF, DOCX
MAX_EXPANSION = 500  # times its compressed size, for content over MAX_RECORD_BYTES
TOO_LARGE = f"larger than the limit of {MAX_RECORD_BYTES >> 20} MiB"

# Parsing a chunk holds the GIL, so chunks are small enough not to starve the indexing threads.
CHUNK_BYTES = 256 << 10

STDIN = Path("-")

_SAMPLE_CHUNKS = 32  # that are read ahead to tell an encoding
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_SURROGATE = re.compile("[\ud800-\udfff]")

Declared = Callable[[bytes], str | None]  # finds the encoding that a file states in its first bytes


class _Compression(NamedTuple):
    name: str
    blocks: Callable[[IO[bytes]], Iterator[bytes]]
    magic: bytes  # a pattern


def _standard_blocks(module: str, file: IO[bytes]) -> Iterator[bytes]:
    with importlib.import_module(module).open(file) as stream:
        yield from _blocks(stream)


COMPRESSIONS = {
    ".gz": _Compression("gzip", partial(_standard_blocks, "gzip"), rb"\x1f\x8b"),
    ".bz2": _Compression("bzip2", partial(_standard_blocks, "bz2"), rb"BZh[1-9](?:1AY&SY|\x17rE8P)"),
    ".xz": _Compression("xz", partial(_standard_blocks, "lzma"), rb"\xfd7zXZ"),
    ".zst": _Compression("zstd", zstd_blocks, rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}


class RecordBatch(NamedTuple):
    """Documents that follow one another in a file."""

    documents: list[Document]
    lines: Sequence[int]  # where each one stands, from 1; empty if the file has no lines of records
    position: int  # the bytes of the file on disk that have been read so far


class LineChunk(NamedTuple):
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
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")
        self._given = 0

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
    size = 0
    try:
        for block in compression.blocks(file):
            size += len(block)
            check_expansion(path, file.tell(), size)
            yield block
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{place(path)}: damaged or not {compression.name} ({error})") from error


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
    """The file's content, decompressed, and a function that tells how far into the file reading has come."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as source:
            file: Any = source
            if path == STDIN or not file.seekable():
                file = io.BufferedReader(_Blocks(_blocks(source)))
            head = file.peek()
            shown = (known for known in COMPRESSIONS.values() if re.match(known.magic, head))
            compression = next(shown, COMPRESSIONS.get(path.suffix.lower()))
            stream = (
                io.BufferedReader(_Blocks(_decompressed(file, compression, path))) if compression else file
            )
            yield stream, file.tell
    except OSError as error:
        raise InputError(f"{place(path)}: {error.strerror or error}") from error


def without_surrogates(text: str) -> str:
    """Half of a character, left where a program cut a text short, becomes U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)


def _transcoded(blocks: Iterable[bytes], encoding: str, path: Path, line: int = 1) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(blocks, encoding, "surrogatepass"):
            line += text.count("\n")
            yield without_surrogates(text).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise InputError(
            f"{place(path, line)}: binary, or not {encoding} text; name its --encoding"
        ) from error


def _in_utf8(
    stream: io.BufferedReader, path: Path, named: str | None, declared: Declared | None
) -> Iterator[bytes]:
    """A byte-order mark outranks a named encoding, so that one name serves a folder of mixed files."""
    head = stream.peek()
    if head.startswith(codecs.BOM_UTF8):
        return _blocks(stream)
    if head.startswith(_WIDE_MARKS) or (b"\0" in head and not named):
        named = detect(head)
        if not named or not named.startswith(("utf-16", "utf-32")):
            return _blocks(stream)  # `as_text` names the line of the NUL
    if named:
        return _transcoded(_blocks(stream), named, path)
    return _told_by_content(stream, path, declared)


def _told_by_content(stream: IO[bytes], path: Path, declared: Declared | None) -> Iterator[bytes]:
    """The first block of lines that is not ASCII settles the encoding of the rest."""
    blocks = iter(lambda: stream.read(CHUNK_BYTES) + stream.readline(MAX_RECORD_BYTES), b"")
    head = b""
    line = 1
    for block in blocks:
        head = head or block
        if not _is_ascii(block):
            break
        line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10))  # far quicker than `count`
        yield block
    else:
        return
    if not block.isascii() and is_utf8(block):
        yield block
        yield from _blocks(stream)
        return
    ahead = [block, *islice(blocks, _SAMPLE_CHUNKS)]
    telling = (text for part in ahead for text in part.splitlines(True) if not _is_ascii(text))
    sample = b"".join(telling)[:SAMPLE_BYTES]
    encoding = declared(head) if declared else None
    if b"\0" in sample or utf8_share(sample) > (0.5 if encoding else 0.1):
        yield from chain(ahead, blocks)  # `as_text` names each line with a stray byte
        return
    encoding = encoding or detect(sample)
    if encoding is None:
        line += next(row for row, text in enumerate(block.split(b"\n")) if not _is_ascii(text))
        raise InputError(
            f"{place(path, line)}: not UTF-8, and its encoding is unclear; name it with --encoding"
        )
    rest: Iterable[bytes] = chain(ahead, blocks)
    if encoding == "cp1252":  # other programs append lines in UTF-8, which Western text never is by chance
        yield from (b"".join(map(_western, part.splitlines(True))) for part in rest)
    else:
        yield from _transcoded(rest, encoding, path, line)


def _is_ascii(data: bytes) -> bool:
    """ISO 2022 uses the same bytes, after an escape."""
    return data.isascii() and not (b"\x1b" in data and b"\x1b$" in data)


def _western(line: bytes) -> bytes:
    """A line that is neither stays as it is, for `as_text` to name."""
    try:
        return line if is_utf8(line) else line.decode("cp1252").encode()
    except UnicodeDecodeError:
        return line


@contextmanager
def open_text(
    path: Path, encoding: str | None, declared: Declared | None = None
) -> Iterator[tuple[io.BufferedReader, Callable[[], int]]]:
    """As `open_bytes`, but text in any encoding arrives as UTF-8. Stray bytes are left for `as_text`."""
    with open_bytes(path) as (stream, position):
        yield io.BufferedReader(_Blocks(_in_utf8(stream, path, encoding, declared))), position


def read_whole(stream: IO[bytes], path: Path, limit: int) -> bytes:
    """In blocks, because one large read would reserve the whole limit."""
    data = io.BytesIO()
    for block in _blocks(stream):
        if data.tell() + len(block) > limit:
            raise too_large(path, limit)
        data.write(block)
    return data.getvalue()


def line_chunks(path: Path) -> Iterator[LineChunk]:
    """The file's bytes as they are."""
    with open_bytes(path) as (stream, position):
        yield from _chunks(stream, position, path, MAX_RECORD_BYTES)


def text_chunks(
    path: Path, encoding: str | None, limit: int | None = None
) -> Generator[LineChunk, None, None]:
    """Lines for `as_text`, of at most `limit` bytes each."""
    with open_text(path, encoding) as (stream, position):
        yield from _chunks(stream, position, path, limit or MAX_RECORD_BYTES)


def _chunks(stream: IO[bytes], position: Callable[[], int], path: Path, limit: int) -> Iterator[LineChunk]:
    first = 1
    while data := stream.read(CHUNK_BYTES):
        lines = data.split(b"\n")
        if unfinished := lines.pop():
            lines.append(unfinished + stream.readline(limit + 1).removesuffix(b"\n"))
        if len(lines[-1]) > limit:
            raise too_large(path, limit, first + len(lines) - 1)
        yield LineChunk(lines, range(first, first + len(lines)), position())
        first += len(lines)


def as_text(data: bytes, path: Path, line: int | None = None) -> str:
    """One line of what `open_text` gave, or all of it."""
    if 0 in data:
        raise InputError(
            f"{place(path, line)}: holds NUL bytes, so it is binary, or needs its --encoding named"
        )
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        where = place(path, line or 1 + data.count(b"\n", 0, error.start))
        cause = f"the byte {data[error.start]:#x} is not UTF-8; correct it, or name the file's --encoding"
        raise InputError(f"{where}: {cause}") from error


def decode(data: bytes, path: Path, line: int | None = None) -> str:
    """For formats that allow UTF-8 alone."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{place(path, line)}: not UTF-8 text; save the file as UTF-8") from error
