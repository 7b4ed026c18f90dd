"""Reads a Zstandard stream of any number of frames, a bounded block at a time."""

from collections.abc import Iterator
from typing import IO, Any

import zstandard

_BLOCK = 1 << 16
_MOST_WINDOW = 1 << 31  # by default the library refuses what `zstd --long` writes
_END = b"the end, " * 8  # it repeats, so that its frame does not hold it as it is


class _WithLastFrame:
    """The library takes a truncated stream for a whole one. But only after a whole one can a frame follow."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._is_empty = True
        self.has_ended = False

    def read(self, size: int) -> bytes:
        if self.has_ended:
            return b""
        if data := self._file.read(size):
            self._is_empty = False
            return data
        self.has_ended = True
        return b"" if self._is_empty else zstandard.ZstdCompressor(write_checksum=True).compress(_END)


def zstd_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Raises as the standard library's decompressors do: EOFError if truncated, OSError if damaged."""
    source: Any = _WithLastFrame(file)
    decompressor = zstandard.ZstdDecompressor(max_window_size=_MOST_WINDOW)
    reader = decompressor.stream_reader(source, _BLOCK, read_across_frames=True, closefd=False)
    last = b""
    try:
        while (block := reader.read1(_BLOCK)) or not source.has_ended:
            if source.has_ended:
                last += block
            else:
                yield block
    except zstandard.ZstdError as error:
        if not source.has_ended:
            raise OSError(str(error)) from error
    if not last.endswith(_END):
        raise EOFError("Compressed file ended before the end-of-stream marker was reached")
    yield last.removesuffix(_END)
