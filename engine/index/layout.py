"""The sections of a segment, grouped as the kernels read them. docs/format.md explains them."""

from typing import NamedTuple

from ..arrays import I32, U8, U16, U32
from ..jit import step

# A posting is 16 bits of document, counted from its window's first, under 16 bits of code.
MAX_WINDOW = 65_535
MAX_CODES = 65_535
OFFSET_MASK = 0xFFFF
CODE_SHIFT = 16

# Every 32nd posting records where its positions start.
MARK_BITS = 5
# Each window's postings are padded to whole blocks, the unit of block-max WAND.
BLOCK_BITS = 6


class Dictionary(NamedTuple):
    term_text: U8
    term_starts: I32
    term_slots: I32
    df: I32
    cf: I32


class Runs(NamedTuple):
    """A run is the postings of one term in one window."""

    term_runs: I32
    run_starts: I32
    run_sizes: U16
    run_windows: U16
    window_docs: I32
    window_codes: I32
    postings: U32


class Positions(NamedTuple):
    position_marks: I32
    position_data: U8
    code_tf: I32
    code_width: U8  # bytes for each position


class Entries(NamedTuple):
    """An entry is a field of a document that has tokens."""

    doc_entries: I32
    entry_fields: U16
    entry_lengths: I32
    entry_ends: I32


class Vectors(NamedTuple):
    vector_starts: I32
    vector_data: U8


@step
def seek(postings: U32, start: int, end: int, offset: int) -> int:
    """The last posting of a non-empty run whose document is not after `offset`, or else its first."""
    size = end - start
    while size > 1:
        half = size >> 1
        start += half * (postings[start + half] & OFFSET_MASK <= offset)
        size -= half
    return start


@step
def positions_start(positions: Positions, postings: U32, codes: int, posting: int) -> int:
    """Where a posting's positions begin. `codes` is the first code of its window."""
    at = positions.position_marks[posting >> MARK_BITS]
    for earlier in range(posting >> MARK_BITS << MARK_BITS, posting):
        code = codes + (postings[earlier] >> CODE_SHIFT)
        at += positions.code_tf[code] * positions.code_width[code]
    return int(at)


@step
def read_position(data: U8, at: int, width: int) -> int:
    position = data[at]
    for byte in range(1, width):
        position |= data[at + byte] << (8 * byte)
    return int(position)
