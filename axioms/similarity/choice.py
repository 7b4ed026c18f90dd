"""From the `similarity=` of an axiom to the measure that it names."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol, runtime_checkable

from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.sources.formats.streams import format_suffix

from .table import Own, VectorTable, english
from .vectors import WordVectors
from .wordnet import WordNet


@runtime_checkable
class TermSimilarity(Protocol):
    def between(self, words: Sequence[str], others: Sequence[str]) -> F64:
        """A row for each word and a column for each other one. Symmetric, and 0 for an unknown word."""


Similarity = TermSimilarity | str | os.PathLike[str]
Vectors = WordVectors | str | os.PathLike[str]

_WORDNET = WordNet()


def get_similarity(choice: Similarity) -> TermSimilarity:
    """`"wordnet"`, `"english"`, the path of a `.vec` file, or a measure of one's own."""
    if isinstance(choice, str) and choice.lower() == "wordnet":
        return _WORDNET
    if choice == "english":
        return english()
    if isinstance(choice, str | os.PathLike) and format_suffix(Path(choice)) == ".vec":
        path = Path(os.path.expanduser(choice))
        try:
            status = path.stat()
        except (OSError, ValueError) as error:
            raise InputError(f"{str(path)!r:.200}: {getattr(error, 'strerror', error)}") from None
        return _vectors(path, (status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size))
    if isinstance(choice, TermSimilarity) and not isinstance(choice, type):
        return choice
    raise UsageError(
        "similarity must be 'wordnet', 'english', the path of a .vec or .vec.gz file, "
        f"or an object with a method between(words, others), not {choice!r:.60}"
    )


def get_table(choice: Vectors) -> VectorTable:
    """`"english"`, the path of a `.vec` file, or vectors that were read from one."""
    if choice == "english":
        return english()
    is_file = isinstance(choice, str | os.PathLike) and format_suffix(Path(choice)) == ".vec"
    vectors = get_similarity(choice) if is_file else choice
    if not isinstance(vectors, WordVectors):
        raise UsageError(
            f"vectors must be 'english' or the path of a .vec or .vec.gz file, not {choice!r:.60}"
        )
    return _own(vectors)


_own = lru_cache(maxsize=2)(Own)


@lru_cache(maxsize=2)
def _vectors(path: Path, version: tuple[int, ...]) -> WordVectors:
    """Such files take gigabytes, so all axioms that name one share it until it changes."""
    return WordVectors(path)
