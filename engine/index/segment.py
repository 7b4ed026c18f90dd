"""Reads one immutable segment."""

import typing
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ..analysis import Analyzer
from ..arrays import I64, offsets, ranges
from ..documents import Document, field_text
from ..jit import prefers_interpreter
from ..jit.kernel import Kernel
from ..strings import Spans, Strings, find_all
from . import gather
from .container import Container
from .layout import CODE_SHIFT, OFFSET_MASK, Entries, Positions, Runs, Vectors
from .store import Store
from .words import WordList

_BYTES_PER_MICROSECOND = 50_000  # a tenth of the file, verified at 5 GB/s

Group = TypeVar("Group", bound=tuple[Any, ...])


@cache
def _dtypes(group: type[Any]) -> dict[str, Any]:
    """The element type that kernels expect of each section in a group."""
    scalars = {name: typing.get_args(hint)[-1] for name, hint in typing.get_type_hints(group).items()}
    return {name: (typing.get_args(scalar) or [scalar])[0] for name, scalar in scalars.items()}


class Segment:
    def __init__(self, name: str, file: Container, analyzer: Analyzer) -> None:
        self.name = name
        self.file = file
        self.analyzer = analyzer
        self.size: int = file.note["documents"]
        self.fields: list[str] = file.note["fields"]
        self._patience = len(file.data) / _BYTES_PER_MICROSECOND
        self.derived: dict[Any, Any] = {}  # arrays made from this segment, kept as long as it is

    def sections(self, group: type[Group], lazily: bool = False, prefix: str = "") -> Group:
        """A group of sections: verified as a whole, or for the interpreter, block by block."""
        key = group, lazily, prefix
        if key not in self.derived:
            make: Callable[..., Group] = group
            found = [(self.file[prefix + name], dtype) for name, dtype in _dtypes(group).items()]
            self.derived[key] = make(*(s if lazily else s.whole().astype(t, copy=False) for s, t in found))
        return cast(Group, self.derived[key])

    def run(
        self, kernel: Kernel[..., None], micros: float, groups: list[type[Any]], *args: Any, prefix: str = ""
    ) -> None:
        """Call a kernel whose first arguments are these groups of sections."""
        is_unread = (groups[0], False, prefix) not in self.derived
        # Verifying whole sections only pays once small jobs have added up to about its cost.
        lazily = (is_unread and micros < self._patience) or prefers_interpreter(micros)
        self._patience -= micros * lazily
        (kernel.interpreted if lazily else kernel)(
            *(self.sections(group, lazily, prefix) for group in groups), *args
        )

    def column(self, name: str, index: I64) -> I64:
        return cast(I64, self.file[name][index].astype(np.int64))

    @cached_property
    def store(self) -> Store:
        return Store(self.file)

    def spelled(self, table: str, numbers: I64) -> list[str]:
        """Strings of the `id` or the `term` table."""
        starts, text = self.file[f"{table}_starts"], self.file[f"{table}_text"]
        if prefers_interpreter(5 * len(numbers)):
            return [str(text[starts[n] : starts[n + 1] - 1].data, "utf-8") for n in numbers.tolist()]
        return self.sections(Strings, prefix=f"{table}_").spelled(numbers)

    def find(self, table: str, strings: Spans) -> I64:
        """Each string's number in a table, or -1. Of an id, that is its last document, deleted or not."""
        numbers = np.empty(len(strings.starts), np.int64)
        self.run(find_all, 15 * len(numbers), [Strings], strings, numbers, prefix=f"{table}_")
        return numbers

    def find_ids(self, ids: Spans) -> I64:
        return self.find("id", ids)

    def strings(self, table: str) -> Spans:
        return self.sections(Strings, prefix=f"{table}_").spans()

    def all_ids(self) -> Spans:
        return self.strings("id")

    @cached_property
    def words(self) -> WordList:
        return WordList(self.file)

    @cached_property
    def passages(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]] | None:
        """Of each passage: its document, its parent in the `parent` table, and its own number."""
        if "passage_docs" not in self.file:
            return None
        docs, parents, numbers = (self.file[f"passage_{n}"].whole() for n in ("docs", "parents", "numbers"))
        return docs, parents, numbers

    def origins(self, docs: I64) -> I64:
        return self.column("origins", self.file["origin_docs"].whole().searchsorted(docs, "right") - 1)

    def docs_from(self, origins: I64) -> I64:
        firsts = self.file["origin_docs"].whole().astype(np.int64)
        found = np.flatnonzero(np.isin(self.file["origins"].whole(), origins))
        return ranges(firsts[found], np.diff(firsts)[found])

    def entries(self, docs: I64) -> tuple[I64, I64]:
        """How many fields with tokens each document has, and the numbers of those entries."""
        firsts = self.column("doc_entries", docs)
        sizes = self.column("doc_entries", docs + 1) - firsts
        return sizes, ranges(firsts, sizes)

    def indexed_texts(self, docs: I64, documents: Sequence[Document]) -> list[str]:
        """The text of each of the documents' entries."""
        sizes, entries = self.entries(docs)
        places = np.arange(len(docs)).repeat(sizes).tolist(), self.column("entry_fields", entries).tolist()
        return [field_text(documents[row], self.fields[field]) for row, field in zip(*places, strict=True)]

    def field_sizes(self, docs: I64, columns: I64, width: int) -> I64:
        """Lengths, then ends, each as documents × `width`. `columns` places each of our fields."""
        sizes = np.zeros((2, len(docs), width), np.int64)
        self.run(gather.read_field_sizes, 10 * sizes.size, [Entries], docs, columns, sizes[0], sizes[1])
        return sizes

    def postings(self, term: int) -> tuple[I64, I64, I64]:
        """The documents that hold a term, their codes, and the first code of the book of each."""
        runs = np.arange(self.file["term_runs"][term], self.file["term_runs"][term + 1])
        starts, sizes, windows = (self.column(f"run_{name}", runs) for name in ("starts", "sizes", "windows"))
        section = self.file["postings"]
        postings = np.concatenate(
            [section[a : a + n] for a, n in zip(starts.tolist(), sizes.tolist(), strict=True)]
        )
        books = np.repeat(self.column("window_codes", windows), sizes)
        docs = np.repeat(self.column("window_docs", windows), sizes) + (postings & OFFSET_MASK)
        return docs, books + (postings >> CODE_SHIFT), books

    def find_matches(self, docs: I64, terms: I64) -> I64:
        """Documents × terms × (count, where its positions start, their width)."""
        cells = np.zeros((len(docs), len(terms), 3), np.int64)
        self.run(gather.find_matches, 15 * cells.size, [Runs, Positions], docs, terms, cells)
        return cells

    def read_positions(self, cells: I64, starts: I64, out: I64) -> None:
        self.run(gather.read_positions, 2 * len(out), [Positions], cells, starts, out)

    def vectors(self, docs: I64) -> tuple[I64, I64, I64]:
        """Where each document's terms start, the terms, and their counts."""
        starts = offsets(self.column("vector_sizes", docs))
        terms, counts = np.empty((2, starts[-1]), np.int64)
        self.run(gather.read_vectors, 5 * len(terms), [Vectors], docs, terms, counts)
        return starts, terms, counts
