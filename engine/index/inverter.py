"""Drives the inversion kernels window by window, and holds their output until the segment is written."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import I32, I64, joined, offsets
from ..errors import InputError
from . import invert
from .container import ContainerWriter
from .invert import CODE_COLUMNS, TALLY_COLUMNS, CodeBook, Matches, Sizes, Tokens
from .layout import BLOCK_BITS, MARK_BITS, MAX_CODES

_MICROS_PER_TOKEN = 2  # for each interpreted kernel
_CODE_SECTIONS = {
    "code_parent": invert.PARENT,
    "code_field": invert.FIELD,
    "code_field_tf": invert.FIELD_TF,
    "code_field_length": invert.FIELD_LENGTH,
    "code_length": invert.LENGTH,
    "code_width": invert.WIDTH,
    "code_tf": invert.TF,
}


class ScannedBatch(NamedTuple):
    tokens: I32  # twice the form, plus one if it shares the previous token's position
    entry_sizes: I64
    entry_fields: I64
    doc_entries: I64  # how many each document has


class _WindowRuns(NamedTuple):
    terms: I32
    starts: I32
    sizes: NDArray[np.uint16]
    occurrences: I32


class Inverter:
    def __init__(self) -> None:
        self.nbytes = 0
        self.windows: list[_WindowRuns] = []
        self._parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._sizes: dict[str, int] = defaultdict(int)
        self._book: CodeBook | None = None
        self._first_window = 0  # of those that use the book

    def _keep(self, **arrays: NDArray[Any]) -> None:
        for name, array in arrays.items():
            self._parts[name].append(array)
            self._sizes[name] += len(array)
            self.nbytes += array.nbytes

    def add(self, batches: list[ScannedBatch], term_of_form: I32) -> None:
        """Invert at most a window's worth of documents. They take more windows if codes run out."""
        columns: list[NDArray[Any]] = [np.concatenate(column) for column in zip(*batches, strict=True)]
        tokens, entry_sizes, entry_fields, doc_entries = columns
        batches.clear()
        text = Tokens(tokens, offsets(entry_sizes), entry_fields, offsets(doc_entries))
        terms, local_of_form = _local_terms(tokens, term_of_form)
        docs, entries = len(doc_entries), len(entry_sizes)
        lengths, ends = np.empty((2, entries), np.int32)
        sizes = Sizes(lengths, ends, np.empty(docs, np.int32), np.empty(docs, np.uint8))
        invert.measure.sized(_MICROS_PER_TOKEN * len(tokens))(text, local_of_form, sizes)
        self._keep(
            doc_entries=doc_entries.astype(np.int32),
            entry_fields=entry_fields.astype(np.uint16),
            entry_lengths=sizes.entry_lengths,
            entry_ends=sizes.entry_ends,
        )
        done = 0
        while done < docs:
            done = self._add_window(text, sizes, terms, done)

    def _open_book(self) -> CodeBook:
        """Windows share a book, which then stays in the CPU's cache, until it is three quarters full."""
        if self._book is not None and self._book.size[0] > MAX_CODES * 3 // 4:
            self._close_book()
        if self._book is None:
            rows = np.zeros(MAX_CODES * CODE_COLUMNS, np.int32)
            self._book = CodeBook(rows, np.zeros(1 << 17, np.int32), np.zeros(1, np.int64))
        return self._book

    def _close_book(self) -> None:
        """Number the codes by use, so that a scorer's table has its busy entries in few cache lines."""
        if self._book is None:
            return
        rows = self._book.rows.reshape(-1, CODE_COLUMNS)[: self._book.size[0]]
        order = np.argsort(-rows[:, invert.USES], kind="stable")
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order))
        for postings in self._parts["postings"][self._first_window :]:
            invert.renumber.sized(len(postings) / 2)(postings, numbers)
        rows = rows[order]
        rows[:, invert.PARENT] = np.append(0, numbers + 1)[rows[:, invert.PARENT]]
        self._keep(**{name: rows[:, column].copy() for name, column in _CODE_SECTIONS.items()})
        self._book, self._first_window = None, len(self.windows)

    def _add_window(self, text: Tokens, sizes: Sizes, terms: I32, first: int) -> int:
        """Returns the first document that did not fit."""
        tokens = len(text.tokens) - int(text.entry_starts[text.doc_entries[first]])
        book = self._open_book()
        was_empty = not book.size[0]
        tally = np.zeros((len(terms), TALLY_COLUMNS), np.int32)
        matches = Matches(np.zeros(len(text.doc_entries), np.int32), *np.zeros((4, tokens + 1), np.int32))
        end = invert.collect.sized(3 * _MICROS_PER_TOKEN * tokens)(text, sizes, first, book, tally, matches)
        if end > first:
            window = text._replace(doc_entries=text.doc_entries[first:])
            matches = matches._replace(doc_starts=matches.doc_starts[: end - first + 1])
            self._sort_window(window, sizes.doc_widths[first:end], terms, book, tally, matches)
        elif was_empty:
            raise InputError(f"a document spreads its terms over its fields in more than {MAX_CODES} ways")
        return end

    def _sort_window(
        self,
        text: Tokens,
        widths: NDArray[np.uint8],
        terms: I32,
        book: CodeBook,
        tally: I32,
        matches: Matches,
    ) -> None:
        present = np.flatnonzero(tally[:, invert.POSTINGS])
        counted = tally[present]
        run_starts, byte_starts = offsets(counted[:, invert.POSTINGS]), offsets(counted[:, invert.BYTES])
        tally[present, invert.POSTINGS], tally[present, invert.BYTES] = run_starts[:-1], byte_starts[:-1]
        count = int(run_starts[-1])
        micros = _MICROS_PER_TOKEN * count
        postings = np.zeros(count + -count % (1 << BLOCK_BITS), np.uint32)
        positions = np.empty(byte_starts[-1], np.uint8)
        invert.scatter.sized(micros)(text, widths, matches, tally, postings, positions)

        cells, marks = np.empty(count, np.int64), np.zeros(len(postings) >> MARK_BITS, np.int32)
        invert.transpose.sized(micros)(
            terms[present], run_starts, postings, book.rows, matches.doc_starts.copy(), cells, marks
        )
        vectors, vector_ends = np.empty(10 * count, np.uint8), np.empty(len(widths), np.int32)
        invert.encode_vectors.sized(micros)(matches.doc_starts, cells, vectors, vector_ends)

        runs = _WindowRuns(
            terms[present],
            (run_starts[:-1] + self._sizes["postings"]).astype(np.int32),
            counted[:, invert.POSTINGS].astype(np.uint16),
            counted[:, invert.OCCURRENCES].copy(),
        )
        self.windows.append(runs)
        self.nbytes += 2 * sum(column.nbytes for column in runs)  # they are copied when written
        self._keep(
            window_sizes=np.array([len(widths)]),
            window_codes=np.array([self._sizes["code_tf"]]),
            postings=postings,
            position_marks=marks + self._sizes["position_data"],
            position_data=positions,
            vector_ends=vector_ends + self._sizes["vector_data"],
            vector_data=vectors[: vector_ends[-1]].copy(),
            vector_sizes=np.diff(matches.doc_starts),
        )

    def write(self, out: ContainerWriter, terms: int, fields: int) -> dict[str, Any]:
        """Write all that was inverted. Returns the totals for the segment's note."""
        self._close_book()
        for name in "postings", "position_marks", "position_data", "vector_data":
            out.add(name, self._parts.pop(name))
        column = {name: np.concatenate(parts) for name, parts in self._parts.items()}
        column["window_docs"] = offsets(column.pop("window_sizes"))
        column["doc_entries"] = offsets(column["doc_entries"])
        column["vector_starts"] = np.append(0, column.pop("vector_ends"))
        for name, numbers in (column | self._runs_by_term(terms)).items():
            out.add_narrowed(name, numbers)
        lengths = np.bincount(column["entry_fields"], column["entry_lengths"], fields)
        return {
            "documents": len(column["vector_sizes"]),
            "nonempty": int(np.count_nonzero(column["vector_sizes"])),
            "field_lengths": lengths.astype(np.int64).tolist(),
        }

    def _runs_by_term(self, terms: int) -> dict[str, NDArray[Any]]:
        term_runs = offsets(
            np.bincount(joined([runs.terms for runs in self.windows], np.int32), minlength=terms)
        )
        starts = np.empty(term_runs[-1], np.int32)
        sizes, windows = np.empty((2, term_runs[-1]), np.uint16)
        df, cf = np.zeros((2, terms), np.int32)
        next_run = term_runs.copy()
        for window, runs in enumerate(self.windows):
            places = next_run[runs.terms]
            next_run[runs.terms] = places + 1
            starts[places], sizes[places], windows[places] = runs.starts, runs.sizes, window
            df[runs.terms] += runs.sizes
            cf[runs.terms] += runs.occurrences
        return {
            "term_runs": term_runs,
            "run_starts": starts,
            "run_sizes": sizes,
            "run_windows": windows,
            "df": df,
            "cf": cf,
        }


def _local_terms(tokens: I32, term_of_form: I32) -> tuple[I32, I32]:
    """The terms in use, and each form's place among them. Tallies of just these fit the CPU's cache."""
    used = np.zeros(len(term_of_form) + 1, np.uint8)  # there are no more terms than forms
    invert.mark_terms.sized(0.2 * len(tokens))(tokens, term_of_form, used)
    used[0] = 0
    place = np.cumsum(used, dtype=np.int32) - 1
    return np.flatnonzero(used[1:]).astype(np.int32), place[term_of_form + 1]
