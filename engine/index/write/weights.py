"""A field of term weights, such as a learned sparse model gives: postings without positions."""

from collections.abc import Mapping
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from ...documents import Document
from ...jit.arrays import F32, I32, I64, offsets
from ...jit.strings import Spans, StringTable
from ..format.container import ContainerWriter
from ..format.postings import MAX_CODES, padded_size, posting_of
from .ids import Fault

BYTES_PER_WEIGHT = 64  # while a segment is built, with the scratch space for sorting

_HEAVIEST = 1e9


class TermWeights(NamedTuple):
    """Those of a batch, document by document."""

    rows: I64
    terms: list[str]
    weights: F32


def term_weights(field: str, documents: list[Document], fault: Fault) -> TermWeights:
    values = [document.get(field) for document in documents]
    for row, value in enumerate(values):
        if value is not None and not _is_usable(value):
            cause = f"{field!r:.40} must map at most {MAX_CODES:,} terms to numbers from 0 to {_HEAVIEST:g}"
            raise fault(row, cause)
    held = [value or {} for value in values]
    weights = np.fromiter(chain.from_iterable(own.values() for own in held), np.float32)
    rows = np.arange(len(held)).repeat(list(map(len, held)))
    return TermWeights(rows, list(chain.from_iterable(held)), weights)


def _is_usable(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and len(value) <= MAX_CODES
        and all(type(term) is str and term and "\0" not in term for term in value)
        and all(type(weight) in (int, float) and 0 <= weight <= _HEAVIEST for weight in value.values())
    )


class WeightWriter:
    """Each window has a codebook of its own: its distinct weights. So no weight is rounded to fit."""

    def __init__(self) -> None:
        self._terms = StringTable()
        self._batches: list[tuple[I64, I32, F32]] = []

    def add(self, first_doc: int, batch: TermWeights) -> None:
        self._batches.append(
            (first_doc + batch.rows, self._terms.intern(Spans.of(batch.terms)), batch.weights)
        )

    def write(self, out: ContainerWriter, prefix: str, documents: int, most_docs: int) -> None:
        docs, terms, weights = map(np.concatenate, zip(*self._batches, strict=True))
        window_docs = _cut_windows(docs, weights, documents, most_docs)
        codebooks = []
        partitions = []
        size = 0
        for window, (first, end) in enumerate(pairwise(docs.searchsorted(window_docs))):
            order = first + terms[first:end].argsort(kind="stable")
            codebook, codes = np.unique(weights[order], return_inverse=True)
            postings = np.zeros(padded_size(len(order)), np.uint32)
            postings[: len(order)] = posting_of(codes, docs[order] - window_docs[window])
            out.extend(f"{prefix}postings", postings)
            own, starts, sizes = np.unique(terms[order], return_index=True, return_counts=True)
            partitions.append(np.array([own, size + starts, sizes, np.full(len(own), window)]))
            codebooks.append(codebook)
            size += len(postings)
        table = np.hstack(partitions)
        owners, starts, sizes, windows = table[:, table[0].argsort(kind="stable")]
        out.extend(f"{prefix}code_weight", np.concatenate(codebooks))
        out.add_strings(f"{prefix}term", self._terms.trimmed())
        sections = {
            "term_partitions": offsets(np.bincount(owners)),
            "partition_starts": starts,
            "partition_sizes": sizes,
            "partition_windows": windows,
            "window_docs": window_docs,
            "window_codes": offsets(list(map(len, codebooks)))[:-1],
        }
        for name, numbers in sections.items():
            out.add_narrowed(prefix + name, numbers)


def _cut_windows(docs: I64, weights: F32, documents: int, most_docs: int) -> I64:
    """Each window's first document, and the end. A window is halved until its weights fit one codebook."""
    bounds = [0]
    while bounds[-1] < documents:
        size = min(most_docs, documents - bounds[-1])
        while len(np.unique(weights[slice(*docs.searchsorted([bounds[-1], bounds[-1] + size]))])) > MAX_CODES:
            size //= 2
        bounds.append(bounds[-1] + size)
    return np.array(bounds)
