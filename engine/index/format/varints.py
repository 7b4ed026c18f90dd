"""Numbers in seven bits a byte, the lowest first."""

from ...jit import step
from ...jit.arrays import U8


@step
def write_varint(data: U8, at: int, value: int) -> int:
    while value >= 0x80:
        data[at] = value & 0x7F | 0x80
        value >>= 7
        at += 1
    data[at] = value
    return at + 1


@step
def read_varint(data: U8, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] >= 0x80:
        value |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
    return value | data[at] << shift, at + 1
