"""Which stop word stands where. They have no postings, but a phrase must match them too.

Each takes one varint: its number in the segment, over two bits for how many positions lie between it and
the one before. If that is three or more, the rest follows.
"""

import zlib

from ...jit import step
from ...jit.arrays import U8
from .varints import read_varint, write_varint

MAX_STOP_WORDS = 1024  # no language's list is half as long
MOST_BYTES = 7

_FAR = 3


def stop_word_key(word: str) -> int:
    """The same in every segment."""
    return zlib.crc32(word.encode(errors="replace"))


@step
def write_stop_word(data: U8, at: int, number: int, gap: int) -> int:
    at = write_varint(data, at, number << 2 | min(gap, _FAR))
    return write_varint(data, at, gap - _FAR) if gap >= _FAR else at


@step
def read_stop_word(data: U8, at: int, previous: int) -> tuple[int, int, int]:
    """Its number and position, and where the next one is. A document's first follows position -1."""
    value, at = read_varint(data, at)
    position = previous + 1 + (value & _FAR)
    if value & _FAR == _FAR:
        rest, at = read_varint(data, at)
        position += rest
    return value >> 2, position, at
