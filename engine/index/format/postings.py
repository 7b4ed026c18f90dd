"""How postings and positions are encoded. The first three steps work on whole arrays too."""

from typing import Any

from ...jit import step
from ...jit.arrays import I32, U8, U32
from .layout import Partitions, Positions

# A posting is 16 bits of offset, its document counted from the window's first, under 16 bits of code.
MAX_WINDOW = 65_535
MAX_CODES = 65_535
_OFFSET_MASK = 0xFFFF
_CODE_SHIFT = 16

# Every 32nd posting has a skip pointer to its positions.
_SKIP_BITS = 5
# Each window's postings are padded to whole blocks, the unit of block-max WAND.
BLOCK_BITS = 6


@step
def posting_of(code: Any, offset: Any) -> Any:
    return code << _CODE_SHIFT | offset


@step
def offset_of(posting: Any) -> Any:
    return posting & _OFFSET_MASK


@step
def code_of(posting: Any) -> Any:
    """Counted from the first code of the window's codebook."""
    return posting >> _CODE_SHIFT


def padded_size(postings: int) -> int:
    return postings + -postings % (1 << BLOCK_BITS)


@step
def seek(postings: U32, start: int, end: int, offset: int) -> int:
    """The last posting of a partition whose document is not after `offset`, or else its first."""
    size = end - start
    while size > 1:
        half = size >> 1
        start += half * (offset_of(postings[start + half]) <= offset)
        size -= half
    return start


@step
def window_of(window_docs: I32, doc: int) -> int:
    window = 0
    size = len(window_docs) - 1
    while size > 1:
        half = size >> 1
        window += half * (window_docs[window + half] <= doc)
        size -= half
    return window


@step
def find_posting(lists: Partitions, term: int, window: int, doc: int) -> int:
    """Where the document's posting for this term is, or -1."""
    partition = lists.term_partitions[term]
    size = lists.term_partitions[term + 1] - partition
    while size > 1:
        half = size >> 1
        partition += half * (lists.partition_windows[partition + half] <= window)
        size -= half
    if lists.partition_windows[partition] != window:
        return -1
    offset = doc - lists.window_docs[window]
    start = lists.partition_starts[partition]
    place = seek(lists.postings, start, start + lists.partition_sizes[partition], offset)
    return place if offset_of(lists.postings[place]) == offset else -1


@step
def skip_before(place: int) -> int:
    """The skip pointer for the posting at this place. So many of them serve so many padded postings."""
    return place >> _SKIP_BITS


@step
def has_skip(place: int) -> bool:
    return place & ((1 << _SKIP_BITS) - 1) == 0


@step
def positions_start(positions: Positions, postings: U32, codebook: int, place: int) -> int:
    """Where the positions of the posting at this place begin. `codebook` is its window's first code."""
    at = positions.position_skips[skip_before(place)]
    for earlier in range(skip_before(place) << _SKIP_BITS, place):
        code = codebook + code_of(postings[earlier])
        at += positions.code_tf[code] * positions.code_width[code]
    return int(at)


@step
def position_width(positions: int) -> int:
    """The bytes that each position takes in a document with so many."""
    return 1 + (positions > 1 << 8) + (positions > 1 << 16) + (positions > 1 << 24)


@step
def read_position(data: U8, at: int, width: int) -> int:
    position = data[at]
    for byte in range(1, width):
        position |= data[at + byte] << (8 * byte)
    return int(position)


@step
def write_position(data: U8, at: int, width: int, position: int) -> None:
    data[at] = position & 0xFF
    for byte in range(1, width):
        data[at + byte] = (position >> (8 * byte)) & 0xFF
