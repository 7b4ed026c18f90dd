"""Numbers for strings: the hash table behind words, terms and document ids."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import kernel, step
from .arrays import I32, I64, U8, grown
from .primitives import copy_bytes, load_word, prefetch

# Text is read eight bytes at a time, so every buffer ends in this.
PADDING = bytes(8)

_MULTIPLIER = 0x2545F4914F6CDD1D
_SORTED_BYTES = 32
_FIRST_BYTES = np.array([2**64 - 2 ** (64 - 8 * size) for size in range(9)], np.uint64)


class Strings(NamedTuple):
    """String n is `text[starts[n] : starts[n + 1] - 1]`: a NUL follows each."""

    text: U8
    starts: I32
    slots: I32  # open addressing, a power of two in size; a string's number plus one, or zero

    def decode(self, numbers: I64) -> list[str]:
        out = np.empty(32 * len(numbers), np.uint8)
        size = _copy_strings(self.text, self.starts, numbers, out)
        if size > len(out):
            out = np.empty(size, np.uint8)
            _copy_strings(self.text, self.starts, numbers, out)
        return str(out.data[:size], "utf-8").split("\0")[:-1]

    def spans(self) -> "Spans":
        return Spans(self.text, self.starts[:-1], self.starts[1:] - 1)


class Spans(NamedTuple):
    """Pieces of a padded UTF-8 buffer."""

    text: U8
    starts: I32
    ends: I32

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Spans":
        """The strings must hold no NUL."""
        data = "\0".join([*strings, ""]).encode(errors="replace")
        text = np.frombuffer(data + PADDING, np.uint8)
        ends = np.flatnonzero(text[: len(data)] == 0).astype(np.int32)
        starts = np.zeros_like(ends)
        starts[1:] = ends[:-1] + 1
        return cls(text, starts, ends)

    def take(self, numbers: I32 | I64) -> "Spans":
        return Spans(self.text, self.starts[numbers], self.ends[numbers])

    def joined(self) -> bytes:
        """The pieces, each with a NUL after it."""
        out = np.empty(int((self.ends - self.starts).sum()) + len(self.starts), np.uint8)
        join_spans(self, len(self.starts), out)
        return out.tobytes()


def sorted_order(spans: Spans) -> I64:
    """The numbers of the spans in the order of their text: eight bytes at a time, while ties are many."""
    eights: NDArray[np.uint64] = np.ndarray(len(spans.text) - 7, ">u8", spans.text.data, strides=(1,))
    order = np.arange(len(spans.starts))
    tied, ties = order.copy(), np.zeros(len(order), np.int64)  # places in `order`, and the tie of each
    for depth in range(0, _SORTED_BYTES, 8):
        own = order[tied]
        starts = np.minimum(spans.starts[own] + depth, spans.ends[own])
        keys = eights[starts] & _FIRST_BYTES[np.minimum(spans.ends[own] - starts, 8)]
        places = np.lexsort((keys, ties)) if depth else keys.argsort()
        order[tied], keys = own[places], keys[places]
        is_first = np.ones(len(keys) + 1, np.bool_)
        is_first[1:-1] = (keys[1:] != keys[:-1]) | (ties[1:] != ties[:-1])
        is_tied = ~(is_first[:-1] & is_first[1:])
        tied = tied[is_tied]
        ties = is_first[:-1].cumsum()[is_tied]
    order[tied] = sorted(order[tied], key=lambda n: spans.text[spans.starts[n] : spans.ends[n]].tobytes())
    return order


@step
def head(text: U8, start: int, size: int) -> int:
    """Up to seven bytes as one integer."""
    return load_word(text, start) & ((1 << (8 * min(size, 7))) - 1)


@step
def hash_text(text: U8, start: int, end: int) -> int:
    """31 bits. Part of the index format."""
    mixed = 0
    for at in range(start, end, 7):
        mixed = (((mixed ^ head(text, at, end - at)) * _MULTIPLIER) >> 33) & 0x7FFFFFFF
    return mixed


@step
def _equals(strings: Strings, number: int, text: U8, start: int, end: int) -> bool:
    own = strings.starts[number]
    if strings.starts[number + 1] - own - 1 != end - start:
        return False
    for at in range(0, end - start, 7):
        if head(strings.text, own + at, end - start - at) != head(text, start + at, end - start - at):
            return False
    return True


@step
def find_slot(strings: Strings, text: U8, start: int, end: int) -> int:
    """The slot that holds this string, or the empty one where it belongs."""
    mask = len(strings.slots) - 1
    slot = hash_text(text, start, end) & mask
    while strings.slots[slot] and not _equals(strings, strings.slots[slot] - 1, text, start, end):
        slot = (slot + 1) & mask
    return slot


@step
def _append(strings: Strings, number: int, text: U8, start: int, end: int) -> None:
    own = strings.starts[number]
    for at in range(end - start):
        strings.text[own + at] = text[start + at]
    strings.starts[number + 1] = own + end - start + 1


@kernel(cost=lambda numbers: 7 * len(numbers))
def _copy_strings(text: U8, starts: I32, numbers: I64, out: U8) -> int:
    """Copy these strings as far as they fit. Returns the room that all of them need."""
    for i in range(len(numbers)):  # so that the cache misses overlap
        prefetch(text, starts[numbers[i]])
    size = 0
    for i in range(len(numbers)):
        start, end = starts[numbers[i]], starts[numbers[i] + 1]
        if size + end - start <= len(out):
            copy_bytes(out, size, text, start, end)
        size += end - start
    return size


@kernel(cost=lambda count: count)
def join_spans(spans: Spans, count: int, out: U8) -> int:
    """Copy the first spans, each with a NUL after it. Returns their size."""
    size = 0
    for i in range(count):
        copy_bytes(out, size, spans.text, spans.starts[i], spans.ends[i])
        size += spans.ends[i] - spans.starts[i] + 1
        out[size - 1] = 0
    return size


@kernel(cost=lambda hashes: 3 * len(hashes))
def hash_all(spans: Spans, hashes: I64) -> None:
    """62 bits, so that few of a billion strings collide."""
    for i in range(len(hashes)):
        mixed = 0
        for at in range(spans.starts[i], spans.ends[i], 7):
            mixed = ((mixed ^ head(spans.text, at, spans.ends[i] - at)) * _MULTIPLIER) & ((1 << 62) - 1)
            mixed ^= mixed >> 31
        hashes[i] = mixed


@kernel(cost=lambda numbers: 15 * len(numbers))
def find_all(strings: Strings, spans: Spans, numbers: I64) -> None:
    for i in range(len(numbers)):
        numbers[i] = strings.slots[find_slot(strings, spans.text, spans.starts[i], spans.ends[i])] - 1


@kernel(cost=lambda numbers, first: 0 if first else 6 * len(numbers))
def _intern(
    strings: Strings, count: int, spans: Spans, first: int, recent: I64, always_new: bool, numbers: I32
) -> tuple[int, int]:
    """Number the spans from `first` until the table is full. Returns the next span and the new count.

    `recent` remembers short strings as (bytes, number), so that most words cost one cache line.
    With `always_new`, a repeated string gets a new number, and `numbers` tells its previous one.
    """
    room = min(len(strings.starts) - 1, len(strings.slots) * 3 // 5)
    for i in range(first, len(numbers)):
        start = spans.starts[i]
        end = spans.ends[i]
        key = head(spans.text, start, end - start) | (min(end - start, 8) << 56)
        line = ((key * _MULTIPLIER) >> 40) & (len(recent) - 2)
        short = 0 < end - start < 8 and not always_new
        if short and recent[line] == key:
            numbers[i] = recent[line + 1]
            continue
        if count >= room or strings.starts[count] + end - start + 9 > len(strings.text):
            return i, count
        slot = find_slot(strings, spans.text, start, end)
        numbers[i] = strings.slots[slot] - 1
        if always_new or numbers[i] < 0:
            _append(strings, count, spans.text, start, end)
            strings.slots[slot] = count + 1
            if not always_new:
                numbers[i] = count
            count += 1
        if short:
            recent[line], recent[line + 1] = key, numbers[i]
    return len(numbers), count


@kernel(cost=lambda old: 2 * len(old))
def _rehash(old: I32, strings: Strings) -> None:
    mask = len(strings.slots) - 1
    for i in range(len(old)):
        if old[i]:
            slot = hash_text(strings.text, strings.starts[old[i] - 1], strings.starts[old[i]] - 1) & mask
            while strings.slots[slot]:
                slot = (slot + 1) & mask
            strings.slots[slot] = old[i]


class StringTable:
    """A growing table that numbers strings in the order in which it first sees them."""

    def __init__(self, capacity: int = 8) -> None:
        slots = 1 << (2 * capacity).bit_length()
        self.count = 0
        self.strings = Strings(
            np.zeros(8 * slots, np.uint8), np.zeros(slots, np.int32), np.zeros(slots, np.int32)
        )
        self._recent = np.zeros(2, np.int64)

    def intern(self, spans: Spans) -> I32:
        """The number of each span."""
        return self._add(spans, always_new=False)

    def append(self, spans: Spans) -> I32:
        """Give every span a new number. Returns the number that its text had before, or -1."""
        return self._add(spans, always_new=True)

    def _add(self, spans: Spans, always_new: bool) -> I32:
        numbers = np.empty(len(spans.starts), np.int32)
        lines = 1 << min(len(numbers) // 4 + 2, 1 << 15).bit_length()  # at most 512 KB
        if len(self._recent) < lines:
            self._recent = np.zeros(lines, np.int64)
        done = 0
        while True:
            done, self.count = _intern(
                self.strings, self.count, spans, done, self._recent, always_new, numbers
            )
            if done == len(numbers):
                return numbers
            self._grow(int(spans.ends[done] - spans.starts[done]))

    def _grow(self, needed_bytes: int) -> None:
        text, starts, slots = self.strings
        text = grown(text, int(starts[self.count]) + needed_bytes + 9)
        self.strings = Strings(text, grown(starts, self.count + 2), slots)
        if self.count >= len(slots) * 3 // 5:
            self.strings = self.strings._replace(slots=np.zeros(2 * len(slots), np.int32))
            _rehash(slots, self.strings)

    def decode(self, first: int = 0) -> list[str]:
        """The strings from number `first` on."""
        text, starts, _ = self.strings
        return str(text[starts[first] : starts[self.count]].data, "utf-8").split("\0")[:-1]

    def spans(self) -> Spans:
        return self.trimmed().spans()

    def trimmed(self) -> Strings:
        text, starts, slots = self.strings
        return Strings(
            grown(text, starts[self.count] + 8)[: starts[self.count] + 8], starts[: self.count + 1], slots
        )

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.strings)
