"""Statistics of a plain list of texts, for axioms without an index."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..analysis import Analyzer, get_analyzer
from ..documents import Document, field_text, field_value, id_key_of, id_text, in_field_order, is_text
from ..errors import DocumentError, InputError, UsageError
from ..jit.arrays import I64, offsets, owners, ranges
from ..statistics import (
    FieldSizes,
    Frequencies,
    Occurrences,
    Statistics,
    TermVectors,
    Totals,
    check_strings,
    numbers_below,
)
from .hits import Hits


class TextStatistics(Statistics):
    """Texts or documents, analysed in memory. One without an id is named by its place: "0", "1", ..."""

    def __init__(
        self,
        documents: Iterable[str | Mapping[str, Any]],
        analyzer: str | Analyzer = "english",
        fields: Sequence[str] | None = None,
    ) -> None:
        if isinstance(documents, str | Mapping):
            raise UsageError("expected a list of texts or documents, not a single one")
        self.analyzer = get_analyzer(analyzer) if isinstance(analyzer, str) else analyzer
        self._documents = [_as_document(number, given) for number, given in enumerate(documents)]
        self._numbers = _numbers_by_id(self._documents)
        self._ids = list(self._numbers)
        if fields is None:
            fields = _text_fields(self._documents)
        self.fields = (fields,) if isinstance(fields, str) else tuple(fields)
        values = (field_value(document, name) for document in self._documents for name in self.fields)
        if self._documents and self.fields and not any(map(is_text, values)):
            raise UsageError(f"no document has text in the field {self.fields[0]!r:.60}")
        self._invert(*self._read_tokens())
        lengths = self._sizes.lengths
        self.totals = Totals(len(lengths), int(lengths.any(axis=1).sum()), tuple(lengths.sum(0).tolist()))

    def _read_tokens(self) -> tuple[I64, I64, I64]:
        """Set the vocabulary and the field sizes. Returns each term's document, number and position."""
        shape = len(self._documents), len(self.fields)
        analysis = self.analyzer.analyze([field_text(d, f) for d in self._documents for f in self.fields])
        self._names = [term for term in dict.fromkeys(analysis.terms) if term]
        self._terms = {term: number for number, term in enumerate(self._names)}
        terms = self._term_numbers(analysis.terms)[analysis.forms]
        kept = terms < len(self._names)
        texts = owners(analysis.firsts)
        widths = np.bincount(texts[~analysis.scan.stacked], minlength=shape[0] * shape[1]).reshape(shape)
        lengths = np.bincount(texts[kept], minlength=widths.size).reshape(shape)
        self._sizes = FieldSizes(lengths, widths.cumsum(axis=1))
        positions = analysis.positions + (self._sizes.ends - widths).ravel()[texts]
        return texts[kept] // max(shape[1], 1), terms[kept], positions[kept]

    def _invert(self, docs: I64, terms: I64, positions: I64) -> None:
        """Group positions into cells, one for each term of each document."""
        self._stride = len(self._names) + 1  # the last term number stands for all unknown terms
        keys = docs * self._stride + terms
        order = np.argsort(keys, kind="stable")
        self._keys = keys[order]
        self._positions = positions[order]
        cells, self._cell_counts = np.unique(self._keys, return_counts=True)
        self._cell_terms = cells % self._stride
        self._first_cells = np.searchsorted(cells, np.arange(len(self._documents) + 1) * self._stride)
        self._df = np.bincount(self._cell_terms, minlength=self._stride)
        self._cf = np.bincount(terms, minlength=self._stride)

    def _term_numbers(self, terms: Sequence[str]) -> I64:
        check_strings(terms, "terms")
        return np.array([self._terms.get(term, len(self._names)) for term in terms], np.int64)

    def hits(self, query: str, scores: ArrayLike | None = None) -> Hits:
        """All the texts, in their given order, as the hits of `query`. Without `scores` theirs are NaN."""
        count = len(self._documents)
        if scores is None:
            return Hits(self, query, np.arange(count), np.full(count, np.nan))
        try:
            values = np.array(scores, np.float64)
        except (TypeError, ValueError) as error:
            raise UsageError(f"scores must be numbers: {error}") from None
        if values.shape != (count,) or not np.isfinite(values).all():
            raise UsageError(f"scores must be {count} finite numbers, one for each text")
        return Hits(self, query, np.arange(count), values)

    def checked(self, docs: I64) -> I64:
        return numbers_below(docs, len(self._documents))

    def frequencies(self, terms: Sequence[str]) -> Frequencies:
        numbers = self._term_numbers(terms)
        return Frequencies(self._df[numbers], self._cf[numbers])

    def field_sizes(self, docs: I64) -> FieldSizes:
        docs = self.checked(docs)
        return FieldSizes(self._sizes.lengths[docs], self._sizes.ends[docs])

    def occurrences(self, docs: I64, terms: Sequence[str]) -> Occurrences:
        docs = self.checked(docs)
        keys = (docs[:, None] * self._stride + self._term_numbers(terms)).ravel()
        firsts = np.searchsorted(self._keys, keys)
        counts = np.searchsorted(self._keys, keys, side="right") - firsts
        positions = self._positions[ranges(firsts, counts)]
        return Occurrences(counts.reshape(len(docs), len(terms)), offsets(counts), positions)

    def vocabulary_sizes(self, docs: I64) -> I64:
        docs = self.checked(docs)
        return self._first_cells[docs + 1] - self._first_cells[docs]

    def term_vectors(self, docs: I64) -> TermVectors:
        docs = self.checked(docs)
        sizes = self.vocabulary_sizes(docs)
        cells = ranges(self._first_cells[docs], sizes)
        used, terms = np.unique(self._cell_terms[cells], return_inverse=True)
        return TermVectors(
            offsets(sizes),
            terms,
            self._cell_counts[cells],
            Frequencies(self._df[used], self._cf[used]),
            lambda numbers: [self._names[term] for term in used[numbers].tolist()],
        )

    def documents(self, docs: I64) -> list[Document]:
        docs = self.checked(docs)
        return [copy.deepcopy(self._documents[doc]) for doc in docs.tolist()]

    def ids(self, docs: I64) -> list[str]:
        docs = self.checked(docs)
        return [self._ids[doc] for doc in docs.tolist()]

    def numbers(self, ids: Sequence[str]) -> I64:
        check_strings(ids, "ids")
        return np.array([self._numbers.get(id, -1) for id in ids], np.int64)


def _as_document(number: int, given: object) -> Document:
    if isinstance(given, str):
        return {"text": given}
    if isinstance(given, Mapping) and all(isinstance(key, str) for key in given):
        return copy.deepcopy(dict(given))
    raise DocumentError(number, f"expected a text or a dict with string keys, not {given!r:.60}")


def _numbers_by_id(documents: list[Document]) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for number, document in enumerate(documents):
        key = id_key_of(document)
        try:
            id = str(number) if key is None else id_text(document[key])
        except InputError as error:
            raise DocumentError(number, str(error)) from None
        if numbers.setdefault(id, number) != number:
            raise DocumentError(number, f"document {numbers[id] + 1} has the id {id!r:.60} too")
    return numbers


def _text_fields(documents: list[Document]) -> list[str]:
    """Every top-level field of text but the id."""
    fields: dict[str, None] = {}
    for document in documents:
        id_key = id_key_of(document)
        fields |= {key: None for key, value in document.items() if is_text(value) and key != id_key}
    return in_field_order(fields)
