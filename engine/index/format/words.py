"""A segment's words before stemming: sorted, each with its term and its number of occurrences."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...jit.arrays import I32, I64, grown, offsets
from ...jit.strings import Spans, StringTable, sorted_order
from .container import Container, ContainerWriter
from .store import compress, decompress
from .versions import format1_words

_BLOCK = 1024  # words
_LAST_CHARACTER = "\U0010ffff"


class WordWriter:
    def __init__(self) -> None:
        self.table = StringTable()
        self.terms: I32 = np.zeros(0, np.int32)  # negative for a stop word
        self._counts: I64 = np.zeros(0, np.int64)

    def set_terms(self, words: I32 | slice, terms: I32) -> None:
        self.terms = grown(self.terms, self.table.count)
        self.terms[words] = terms

    def count(self, words: I32, counts: I64) -> None:
        self._counts = grown(self._counts, self.table.count)
        np.add.at(self._counts, words, counts)

    def write(self, out: ContainerWriter) -> None:
        kept = np.flatnonzero(self.terms[: self.table.count] >= 0)
        kept = kept[sorted_order(self.table.spans().take(kept))]
        words = self.table.spans().take(kept)
        text = words.joined()
        bounds = offsets(words.ends - words.starts + 1)[[*range(0, len(kept), _BLOCK), len(kept)]]
        blocks = [compress(text[start:end]) for start, end in pairwise(bounds.tolist())]
        out.add_bytes("word_data", b"".join(blocks))
        out.add_narrowed("word_starts", offsets(list(map(len, blocks))))
        out.add_bytes("word_heads", words.take(np.arange(0, len(kept), _BLOCK)).joined())
        out.add_narrowed("word_terms", self.terms[kept])
        out.add_narrowed("word_counts", self._counts[kept])


class WordList:
    """Words are numbered in their order. Only the blocks that are asked for are decompressed."""

    def __init__(self, file: Container) -> None:
        self._file = file
        self.are_counted = file.version > 1

    @cached_property
    def _heads(self) -> list[str]:
        return _split(self._file["word_heads"].whole().tobytes())

    def _block(self, number: int) -> list[str]:
        starts = self._file["word_starts"]
        return _split(decompress(self._file["word_data"][starts[number] : starts[number + 1]]))

    def starting_with(self, prefix: str) -> tuple[int, list[str]]:
        """The number of the first such word, and all of them."""
        if not self.are_counted:
            return 0, format1_words(decompress(self._file["words"].whole()), prefix)
        beyond = prefix + _LAST_CHARACTER
        first = max(bisect_right(self._heads, prefix) - 1, 0)
        words = [word for n in range(first, bisect_right(self._heads, beyond)) for word in self._block(n)]
        start = bisect_left(words, prefix)
        return first * _BLOCK + start, words[start : bisect_right(words, beyond)]

    def numbers(self, words: Sequence[str]) -> I64:
        """Each word's number, or -1."""
        numbers = np.full(len(words), -1)
        open_block = -1
        own = []
        for row in sorted(range(len(words)), key=words.__getitem__):
            block = bisect_right(self._heads, words[row]) - 1
            if block != open_block:
                open_block = block
                own = self._block(block)
            place = bisect_left(own, words[row])
            if own[place : place + 1] == [words[row]]:
                numbers[row] = block * _BLOCK + place
        return numbers

    def spans(self) -> Spans:
        return Spans.of(self.starting_with("")[1])


def _split(data: bytes) -> list[str]:
    return data.decode().split("\0")[:-1]
