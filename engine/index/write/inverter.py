"""Drives the inversion kernels window by window, and holds their output until the segment is written."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...jit.arrays import I32, I64, joined, offsets
from ..format import stop_words, term_vectors
from ..format.container import ContainerWriter
from ..format.postings import (
    MAX_CODES,
    padded_size,
    skip_before,
)
from . import kernels
from .kernels import CODE_COLUMNS, TALLY_COLUMNS, Codebook, DocPostings, Sizes, Tokens

_CODE_SECTIONS = {
    "code_parent": kernels.PARENT,
    "code_field": kernels.FIELD,
    "code_field_tf": kernels.FIELD_TF,
    "code_field_length": kernels.FIELD_LENGTH,
    "code_length": kernels.LENGTH,
    "code_width": kernels.WIDTH,
    "code_tf": kernels.TF,
}


class ScannedBatch(NamedTuple):
    tokens: I32  # twice the form, plus one if it shares the previous token's position
    extent_sizes: I64
    extent_fields: I64
    doc_extents: I64  # how many each document has


class _WindowPartitions(NamedTuple):
    terms: I32
    starts: I32
    sizes: NDArray[np.uint16]
    occurrences: I32


class Inverter:
    def __init__(self) -> None:
        self.nbytes = 0
        self.windows: list[_WindowPartitions] = []
        self._parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._sizes: dict[str, int] = defaultdict(int)
        self._codebook: Codebook | None = None
        self._first_window = 0  # of those that use the codebook

    def _keep(self, **arrays: NDArray[Any]) -> None:
        for name, array in arrays.items():
            self._parts[name].append(array)
            self._sizes[name] += len(array)
            self.nbytes += array.nbytes

    def add(self, batches: list[ScannedBatch], term_of_form: I32) -> None:
        """Invert at most a window's worth of documents. They take more windows if codes run out."""
        columns: list[NDArray[Any]] = [np.concatenate(column) for column in zip(*batches, strict=True)]
        tokens, extent_sizes, extent_fields, doc_extents = columns
        batches.clear()
        text = Tokens(tokens, offsets(extent_sizes), extent_fields, offsets(doc_extents))
        terms, local_of_form = _local_terms(tokens, term_of_form)
        docs, extents = len(doc_extents), len(extent_sizes)
        lengths, ends = np.empty((2, extents), np.int32)
        sizes = Sizes(lengths, ends, np.empty(docs, np.int32), np.empty(docs, np.uint8))
        kernels.measure(text, local_of_form, sizes)
        self._keep(
            doc_extents=doc_extents.astype(np.int32),
            extent_fields=extent_fields.astype(np.uint16),
            extent_lengths=sizes.extent_lengths,
            extent_ends=sizes.extent_ends,
        )
        self._keep_stop_words(text)
        done = 0
        while done < docs:
            done = self._add_window(text, sizes, terms, done)

    def _keep_stop_words(self, text: Tokens) -> None:
        data = np.empty(stop_words.MOST_BYTES * len(text.tokens), np.uint8)
        ends = np.empty(len(text.doc_extents) - 1, np.int32)
        kernels.encode_stop_words(text, data, ends)
        self._keep(stop_ends=ends + self._sizes["stop_data"], stop_data=data[: ends[-1]].copy())

    def _open_codebook(self) -> Codebook:
        """Windows share a codebook, which then stays in the CPU's cache, until it is three quarters full."""
        if self._codebook is not None and self._codebook.size[0] > MAX_CODES * 3 // 4:
            self._close_codebook()
        if self._codebook is None:
            rows = np.zeros(MAX_CODES * CODE_COLUMNS, np.int32)
            self._codebook = Codebook(rows, np.zeros(1 << 17, np.int32), np.zeros(1, np.int64))
        return self._codebook

    def _close_codebook(self) -> None:
        """Number the codes by use, so that a scorer's table has its busy extents in few cache lines."""
        if self._codebook is None:
            return
        rows = self._codebook.rows.reshape(-1, CODE_COLUMNS)[: self._codebook.size[0]]
        order = np.argsort(-rows[:, kernels.USES], kind="stable")
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order))
        for postings in self._parts["postings"][self._first_window :]:
            kernels.renumber(postings, numbers)
        rows = rows[order]
        rows[:, kernels.PARENT] = np.append(0, numbers + 1)[rows[:, kernels.PARENT]]
        self._keep(**{name: rows[:, column].copy() for name, column in _CODE_SECTIONS.items()})
        self._codebook = None
        self._first_window = len(self.windows)

    def _add_window(self, text: Tokens, sizes: Sizes, terms: I32, first: int) -> int:
        """Returns the first document that did not fit."""
        tokens = len(text.tokens) - int(text.extent_starts[text.doc_extents[first]])
        codebook = self._open_codebook()
        was_empty = not codebook.size[0]
        tally = np.zeros((len(terms), TALLY_COLUMNS), np.int32)
        by_doc = DocPostings(np.zeros(len(text.doc_extents), np.int32), *np.zeros((4, tokens + 1), np.int32))
        end = kernels.collect(text, sizes, first, codebook, tally, by_doc)
        if end > first:
            window = text._replace(doc_extents=text.doc_extents[first:])
            by_doc = by_doc._replace(doc_starts=by_doc.doc_starts[: end - first + 1])
            self._sort_window(window, sizes.doc_widths[first:end], terms, codebook, tally, by_doc)
        elif was_empty:
            raise InputError(f"a document spreads its terms over its fields in more than {MAX_CODES} ways")
        return end

    def _sort_window(
        self,
        text: Tokens,
        widths: NDArray[np.uint8],
        terms: I32,
        codebook: Codebook,
        tally: I32,
        by_doc: DocPostings,
    ) -> None:
        present = np.flatnonzero(tally[:, kernels.POSTINGS])
        counted = tally[present]
        partition_starts = offsets(counted[:, kernels.POSTINGS])
        byte_starts = offsets(counted[:, kernels.BYTES])
        tally[present, kernels.POSTINGS] = partition_starts[:-1]
        tally[present, kernels.BYTES] = byte_starts[:-1]
        count = int(partition_starts[-1])
        postings = np.zeros(padded_size(count), np.uint32)
        positions = np.empty(byte_starts[-1], np.uint8)
        kernels.scatter(text, widths, by_doc, tally, postings, positions)

        cells = np.empty(count, np.int64)
        skips = np.zeros(skip_before(len(postings)), np.int32)
        kernels.transpose(
            terms[present], partition_starts, postings, codebook.rows, by_doc.doc_starts.copy(), cells, skips
        )
        encoded = np.empty(term_vectors.MOST_BYTES * count, np.uint8)
        term_vector_ends = np.empty(len(widths), np.int32)
        term_vectors.encode_term_vectors(by_doc.doc_starts, cells, encoded, term_vector_ends)

        partitions = _WindowPartitions(
            terms[present],
            (partition_starts[:-1] + self._sizes["postings"]).astype(np.int32),
            counted[:, kernels.POSTINGS].astype(np.uint16),
            counted[:, kernels.OCCURRENCES].copy(),
        )
        self.windows.append(partitions)
        self.nbytes += 2 * sum(column.nbytes for column in partitions)  # they are copied when written
        self._keep(
            window_sizes=np.array([len(widths)]),
            window_codes=np.array([self._sizes["code_tf"]]),
            postings=postings,
            position_skips=skips + self._sizes["position_data"],
            position_data=positions,
            term_vector_ends=term_vector_ends + self._sizes["term_vector_data"],
            term_vector_data=encoded[: term_vector_ends[-1]].copy(),
            term_vector_sizes=np.diff(by_doc.doc_starts),
        )

    def write(self, out: ContainerWriter, terms: int, fields: int) -> dict[str, Any]:
        """Write all that was inverted. Returns the totals for the segment's note."""
        self._close_codebook()
        for name in "postings", "position_skips", "position_data", "term_vector_data", "stop_data":
            out.add(name, self._parts.pop(name))
        column = {name: np.concatenate(parts) for name, parts in self._parts.items()}
        column["window_docs"] = offsets(column.pop("window_sizes"))
        column["doc_extents"] = offsets(column["doc_extents"])
        column["stop_starts"] = np.append(0, column.pop("stop_ends"))
        column["term_vector_starts"] = np.append(0, column.pop("term_vector_ends"))
        for name, numbers in (column | self._partitions_by_term(terms)).items():
            out.add_narrowed(name, numbers)
        lengths = np.bincount(column["extent_fields"], column["extent_lengths"], fields)
        return {
            "documents": len(column["term_vector_sizes"]),
            "nonempty": int(np.count_nonzero(column["term_vector_sizes"])),
            "field_lengths": lengths.astype(np.int64).tolist(),
        }

    def _partitions_by_term(self, terms: int) -> dict[str, NDArray[Any]]:
        term_partitions = offsets(
            np.bincount(joined([partitions.terms for partitions in self.windows], np.int32), minlength=terms)
        )
        starts = np.empty(term_partitions[-1], np.int32)
        sizes, windows = np.empty((2, term_partitions[-1]), np.uint16)
        df, cf = np.zeros((2, terms), np.int32)
        next_partition = term_partitions.copy()
        for window, partitions in enumerate(self.windows):
            places = next_partition[partitions.terms]
            next_partition[partitions.terms] = places + 1
            starts[places] = partitions.starts
            sizes[places] = partitions.sizes
            windows[places] = window
            df[partitions.terms] += partitions.sizes
            cf[partitions.terms] += partitions.occurrences
        return {
            "term_partitions": term_partitions,
            "partition_starts": starts,
            "partition_sizes": sizes,
            "partition_windows": windows,
            "df": df,
            "cf": cf,
        }


def _local_terms(tokens: I32, term_of_form: I32) -> tuple[I32, I32]:
    """The terms in use, and each form's place among them. Tallies of just these fit the CPU's cache."""
    used = np.zeros(len(term_of_form) + 1, np.uint8)  # there are no more terms than forms
    kernels.mark_terms(tokens, term_of_form, used)
    used[0] = 0
    place = np.cumsum(used, dtype=np.int32) - 1
    return np.flatnonzero(used[1:]).astype(np.int32), np.where(
        term_of_form < 0, term_of_form, place.take(term_of_form + 1, mode="clip")
    )
