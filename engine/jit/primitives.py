"""Operations that are one or two machine instructions. `lowering` holds their compiled forms."""

import struct
from typing import Any

from numpy.typing import NDArray

from .arrays import F32, U8, U16

LANES = 64


def popcount(word: int) -> int:
    return (word & 0xFFFF_FFFF_FFFF_FFFF).bit_count()


def list_bits(word: int, first: int, places: U16) -> None:
    """Write `first` plus the number of each set bit. Up to `LANES` places may be overwritten."""
    for place, bit in enumerate(bit for bit in range(LANES) if word >> bit & 1):
        places[place] = first + bit


def eight(array: NDArray[Any], start: int) -> tuple[int, ...]:
    """Eight neighbouring integers, all loaded before any is used.

    Processors that do not let a load pass a store with an unknown address, as in many virtual machines,
    run a loop that stores where it has just read three times as fast this way.
    """
    return tuple(array[start : start + 8])


def load_word(data: U8, start: int) -> int:
    """Eight bytes as one little-endian integer. All eight must lie inside `data`."""
    return int.from_bytes(bytes(data[start : start + 8]), "little", signed=True)


def copy_bytes(target: U8, at: int, source: U8, start: int, end: int) -> None:
    """The two stretches must not overlap."""
    target[at : at + end - start] = source[start:end]


def float_bits(value: float) -> int:
    """The bits of a single-precision number, as a signed 32-bit integer."""
    return int(struct.unpack("i", struct.pack("f", value))[0])


def bits_float(bits: int) -> float:
    return float(struct.unpack("f", struct.pack("i", bits))[0])


def single(value: float) -> float:
    """Round to single precision, so that compiled arithmetic on it stays single too."""
    return bits_float(float_bits(value))


def lanes_at_least(values: F32, start: int, floor: float) -> int:
    """One bit for each of `LANES` values from `start`: whether it reaches `floor`."""
    return sum(1 << lane for lane in range(LANES) if values[start + lane] >= floor)


def prefetch(array: NDArray[Any], index: int) -> None:
    """Hint that this element is needed soon. The index may lie outside the array."""
