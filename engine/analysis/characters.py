"""Code points: decoding them from UTF-8, and tables of their classes."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import cast

import numpy as np

from ..jit import Lazy, is_interpreting, step
from ..jit.arrays import U8

# Unicode assigns nothing else, private use aside.
_ASSIGNED = range(0x34000), range(0xE0000, 0xE01F0)


class _OnDemand(dict[int, int], Lazy):
    def __init__(self, classify: Callable[[str], int], whole: Callable[[], U8]) -> None:
        self._classify = classify
        self._whole = whole

    def whole(self) -> U8:
        return self._whole()

    def __missing__(self, point: int) -> int:
        self[point] = self._classify(chr(point)) if any(point in block for block in _ASSIGNED) else 0
        return self[point]


class Classes:
    """A class for each code point. Filling the whole table takes 0.1 s, so small jobs avoid it."""

    def __init__(self, classify: Callable[[str], int]) -> None:
        self._classify = classify
        self.on_demand = _OnDemand(classify, lambda: self._whole)
        self._ascii_on_demand = _OnDemand(classify, lambda: self._ascii)

    def table(self, is_ascii: bool) -> U8:
        """For a kernel that reads such a text."""
        if is_interpreting():
            return cast(U8, self._ascii_on_demand if is_ascii else self.on_demand)
        return self._ascii if is_ascii else self._whole

    @cached_property
    def _ascii(self) -> U8:
        return np.fromiter(map(self._classify, map(chr, range(128))), np.uint8)

    @cached_property
    def _whole(self) -> U8:
        table = np.zeros(0x110000, np.uint8)
        table[np.r_[_ASSIGNED]] = np.fromiter(map(self._classify, map(chr, chain(*_ASSIGNED))), np.uint8)
        return table


@step
def read(text: U8, at: int, classes: U8) -> tuple[int, int]:
    """The class of the character at `at`, and where the next one starts. The text is valid UTF-8."""
    lead = text[at]
    if lead < 0x80:
        return classes[lead], at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x7F >> size)
    for i in range(at + 1, at + size):
        point = (point << 6) | (text[i] & 0x3F)
    return classes[point], at + size
