"""A vector and a size for each term: the shipped English table, or a user's word vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from axiomsearch.engine.analysis import Analyzer, get_analyzer
from axiomsearch.engine.analysis.normalize import OWN_LETTERS
from axiomsearch.engine.jit.arrays import F32, F64, I64

from .vectors import WordVectors

I8 = NDArray[np.int8]

UNKNOWN, NO_WORD, FOREIGN = -1, -2, -3  # in place of a row
# French and its neighbours share many stems with English. Their commonest words give them away.
_FOREIGN_WORDS = frozenset(
    "de la le les des du et une dans pour que el los las del por para se una il di che della da em nao "  # noqa: SIM905
    "het een niet der das und nicht ist och att inte og ikke".split()
)
_ENGLISH = Path(__file__).with_name("english")


class VectorTable(ABC):
    """Whole numbers add up exactly, so no score depends on the order in which a segment lists its terms."""

    codes: I8  # a row for each term, scaled so that its largest magnitude is 127
    sizes: F32  # how much each term means: 0.3 for "get", and about 1 for a noun

    @abstractmethod
    def _find(self, terms: Sequence[str], analyzer: Analyzer) -> I64: ...

    def rows(self, terms: Sequence[str], analyzer: Analyzer) -> I64:
        """A term with a digit has none, so that 2018 cannot stand in for 2019."""
        is_word = np.fromiter(map(str.isalpha, terms), np.bool_, len(terms))
        return np.where(is_word, self._find(terms, analyzer), NO_WORD)

    def vectors(self, rows: I64) -> F32:
        """Zero where there is no row."""
        vectors = self.codes.take(rows, axis=0, mode="clip").astype(np.float32)
        vectors[rows < 0] = 0
        return vectors

    def sizes_of(self, rows: I64) -> F64:
        return np.where(rows < 0, 1.0, self.sizes.take(rows, mode="clip").astype(np.float64))


class English(VectorTable):
    """Keyed by Snowball's stems. See scripts/build_vectors.py."""

    def __init__(self) -> None:
        self._stems, self.codes, self.sizes = (
            np.asarray(np.load(_ENGLISH / f"{name}.npy", mmap_mode="r"))
            for name in ("stems", "codes", "sizes")
        )

    def _find(self, terms: Sequence[str], analyzer: Analyzer) -> I64:
        if analyzer.name in OWN_LETTERS and analyzer.name != "english":
            return np.full(len(terms), UNKNOWN)
        rows = self._find_stems(terms)
        others = np.flatnonzero(rows < 0)  # the analyzer may not stem
        rows[others] = self._find_stems(
            get_analyzer("english").stem([terms[at].lower() for at in others.tolist()])
        )
        rows[np.fromiter(map(_FOREIGN_WORDS.__contains__, terms), np.bool_, len(terms))] = FOREIGN
        return rows

    def _find_stems(self, stems: Sequence[str]) -> I64:
        """A longer stem is cut to the keys' width, which no key fills."""
        keys = np.array([stem.encode(errors="replace") for stem in stems], self._stems.dtype)
        rows = self._stems.searchsorted(keys)
        return np.where(self._stems.take(rows, mode="clip") == keys, rows, UNKNOWN)

    def between(self, words: Sequence[str], others: Sequence[str]) -> F64:
        standard = get_analyzer("standard")
        left, right = (
            unit(self.vectors(self.rows(own, standard)).astype(np.float64)) for own in (words, others)
        )
        return left @ right.T

    def __repr__(self) -> str:
        return "'english'"


class Own(VectorTable):
    """A term has the vector of its first word in the file, which is the commonest. All terms mean as much."""

    def __init__(self, vectors: WordVectors) -> None:
        self._words = vectors.words
        self.codes = np.empty(vectors.matrix.shape, np.int8)
        mean = vectors.matrix.mean(axis=0)  # what all words share would make any two of them near
        for start in range(0, len(self.codes), 1 << 14):
            some = vectors.matrix[start : start + (1 << 14)] - mean
            self.codes[start : start + len(some)] = np.rint(
                127 * some / np.abs(some).max(axis=1, keepdims=True).clip(1e-30)
            )
        self.sizes = np.ones(len(self.codes), np.float32)
        self._rows: dict[str, dict[str, int]] = {}

    def _find(self, terms: Sequence[str], analyzer: Analyzer) -> I64:
        if analyzer.name not in self._rows:
            own = analyzer.stem(analyzer.normalize(self._words))
            self._rows[analyzer.name] = dict(zip(reversed(own), range(len(own) - 1, -1, -1), strict=True))
        rows = self._rows[analyzer.name]
        return np.array([rows.get(term, UNKNOWN) for term in terms], np.int64)


english = cache(English)


def unit(vectors: F64) -> F64:
    """Each row at length 1, or 0."""
    units: F64 = vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)), 1e-9)
    return units
