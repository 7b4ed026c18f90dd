"""Statistics of an existing tantivy index, for axioms."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
import tantivy
from tantivy import Occur, Query

from ..documents import Document, field_text, id_keys
from ..errors import StorageError, UsageError
from ..index.closed import CLOSED
from ..jit.arrays import I64
from ..parameters import check_count
from ..query.query import check_text
from ..results.hits import Hits
from ..results.texts import TextStatistics
from ..statistics import FieldSizes, Frequencies, Occurrences, Statistics, TermVectors, Totals, check_strings
from .analysis import built_in_analyzer, mirror

_DOC_BITS = 32  # a document number is a segment and a place in it
_BATCH = 1000
_CHECKED_TERMS = 200


class TantivyStatistics(Statistics):
    """N and df come from the index, counts and positions from its stored text. Deleted documents are out.

    `fields` are the stored text fields by default. `analyzer` is needed if they use a tokenizer of your own.
    tantivy does not tell how often a term occurs in the whole collection, so every `cf` is -1.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        fields: Sequence[str] | None = None,
        id_field: str | None = None,
        analyzer: tantivy.TextAnalyzer | None = None,
    ) -> None:
        try:
            entries = orjson.loads((Path(path) / "meta.json").read_bytes())["schema"]
            index = tantivy.Index.open(os.fspath(path))
            self._schema = index.schema
            self._searcher = index.searcher()
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StorageError(f"{path} is not a tantivy index that can be read ({error})") from error
        self._stored = {entry["name"]: entry for entry in entries if entry["options"].get("stored")}
        self._id_field = next(iter(id_keys(list(self._stored))), "") if id_field is None else id_field
        if self._id_field not in self._stored:
            raise UsageError(f"id_field must be one of the stored fields: {', '.join(self._stored)}")
        self.fields = self._text_fields(fields)
        tokenizers = {self._tokenizer(name) for name in self.fields}
        if len(tokenizers) > 1:
            raise UsageError(f"the fields {', '.join(self.fields)} differ in their tokenizer; pass fields=")
        self._native = analyzer or built_in_analyzer(tokenizers.pop())
        self.analyzer = mirror(self._native)
        self.totals = _LazyTotals(self)
        self._last: tuple[bytes, TextStatistics] | None = None
        self._check_analyzer()

    def close(self) -> None:
        """Free the index's files. Hits can then read no more."""
        self._searcher = CLOSED
        self._last = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _tokenizer(self, name: str) -> str:
        entry = self._stored[name]
        indexing = entry["options"].get("indexing") if entry["type"] == "text" else None
        return indexing["tokenizer"] if indexing else ""

    def _text_fields(self, fields: Sequence[str] | None) -> tuple[str, ...]:
        usable = [name for name in self._stored if self._tokenizer(name) not in ("", "raw")]
        if fields is None:
            fields = [name for name in usable if name != self._id_field]
        chosen = (fields,) if isinstance(fields, str) else tuple(fields)
        if len(set(chosen)) < len(chosen):
            raise UsageError(f"fields= names a field twice: {chosen!r:.80}")
        if not chosen or not set(chosen) <= set(usable):
            raise UsageError(
                f"axioms need stored, tokenized text; here that is: {', '.join(usable) or 'none'}"
            )
        return chosen

    def _check_analyzer(self) -> None:
        """With another analyzer than the index was built with, every df would be wrong."""
        for document in self.documents(self._find(Query.all_query(), 20)[0]):
            for name in self.fields:
                for term in self._native.analyze(field_text(document, name))[:_CHECKED_TERMS]:
                    if not self._searcher.doc_freq(name, term):
                        raise UsageError(f"the index lacks {term!r:.40}; pass the analyzer that built it")

    def _find(self, query: Query, k: int) -> tuple[I64, list[float]]:
        found = self._searcher.search(query, max(min(k, self.totals.documents), 1), count=False).hits
        docs = [address.segment_ord << _DOC_BITS | address.doc for _, address in found]
        return np.array(docs, np.int64), [score for score, _ in found]

    def _any_of(self, terms: Sequence[str]) -> Query:
        each = [Query.term_query(self._schema, name, term, "freq") for term in terms for name in self.fields]
        return Query.boolean_query([(Occur.Should, query) for query in each])

    def _count(self, query: Query) -> int:
        count: int = self._searcher.search(query, 1).count  # type: ignore[attr-defined]
        return count

    def search(self, query: str, k: int = 10) -> Hits:
        """The best `k` documents for these plain words, by tantivy's own BM25."""
        check_text(query)
        docs, scores = self._find(self._any_of(self._native.analyze(query)), check_count("k", k, 1))
        return Hits(self, query, docs, np.array(scores, np.float64))

    def frequencies(self, terms: Sequence[str]) -> Frequencies:
        check_strings(terms, "terms")
        # `doc_freq` would count deleted documents, and knows one field only.
        df = np.array([self._count(self._any_of([term])) for term in terms], np.int64)
        return Frequencies(df, np.full(len(df), -1))

    def live_docs(self) -> I64:
        return np.sort(self._find(Query.all_query(), self.totals.documents)[0])

    def checked(self, docs: I64) -> I64:
        docs = super().checked(docs)
        segments = self._searcher.num_segments
        if len(strays := docs[(docs < 0) | (docs >> _DOC_BITS >= segments)]):  # tantivy would panic
            raise UsageError(f"the index has no document number {strays[0]}")
        return docs

    def documents(self, docs: I64) -> list[Document]:
        stored = map(self._stored_values, self.checked(docs).tolist())
        return [{name: v[0] if len(v) == 1 else v for name, v in values.items()} for values in stored]

    def _stored_values(self, doc: int) -> dict[str, list[Any]]:
        read = self._searcher.doc
        try:
            return read(tantivy.DocAddress(*divmod(doc, 1 << _DOC_BITS))).to_dict()
        except ValueError as error:
            raise UsageError(f"cannot read document number {doc} of the index ({error})") from None

    def ids(self, docs: I64) -> list[str]:
        return [str(document.get(self._id_field, "")) for document in self.documents(docs)]

    def numbers(self, ids: Sequence[str]) -> I64:
        check_strings(ids, "ids")
        return np.array([self._number(id) for id in ids], np.int64)

    def _number(self, id: str) -> int:
        """A tokenized id can match other documents too, so the stored one decides."""
        terms = [Query.term_query(self._schema, self._id_field, term, "basic") for term in self._id_terms(id)]
        query = Query.boolean_query([(Occur.Must, term) for term in terms])
        docs, _ = self._find(query, self._count(query))
        return next(
            (doc for doc, found in zip(docs.tolist(), self.ids(docs), strict=True) if found == id), -1
        )

    def _id_terms(self, id: str) -> list[Any]:
        entry = self._stored[self._id_field]
        tokenizer = self._tokenizer(self._id_field)
        if tokenizer:
            is_like_text = tokenizer == self._tokenizer(self.fields[0])
            return (self._native if is_like_text else built_in_analyzer(tokenizer)).analyze(id)
        if entry["type"] not in ("i64", "u64") or not entry["options"].get("indexed"):
            raise UsageError(f"the field {self._id_field!r} is not indexed, so ids cannot be looked up")
        digits = id.removeprefix("-") if entry["type"] == "i64" else id
        return [int(id)] if digits.isdecimal() and len(digits) < 20 and int(digits) < 2**63 else []

    def _analyzed(self, docs: I64) -> TextStatistics:
        """Axioms ask several things of the same documents in a row."""
        docs = self.checked(docs)
        last = self._last
        if last is None or last[0] != docs.tobytes():
            texts = self.texts(docs)
            names = [f"field {number}" for number in range(len(self.fields))]  # never taken for an id
            local = TextStatistics(
                [dict(zip(names, row, strict=True)) for row in texts], self.analyzer, names
            )
            lengths = [sum(len(self._native.analyze(text)) for text in row) for row in texts]
            if local.lengths(np.arange(len(docs))).tolist() != lengths:
                raise UsageError(
                    "only tantivy's simple and whitespace tokenizers, with one term a word, work"
                )
            last = self._last = docs.tobytes(), local
        return last[1]

    def field_sizes(self, docs: I64) -> FieldSizes:
        return self._analyzed(docs).field_sizes(np.arange(len(docs)))

    def occurrences(self, docs: I64, terms: Sequence[str]) -> Occurrences:
        return self._analyzed(docs).occurrences(np.arange(len(docs)), terms)

    def vocabulary_sizes(self, docs: I64) -> I64:
        return self._analyzed(docs).vocabulary_sizes(np.arange(len(docs)))

    def term_vectors(self, docs: I64) -> TermVectors:
        vectors = self._analyzed(docs).term_vectors(np.arange(len(docs)))
        terms = vectors.names(np.arange(len(vectors.frequencies.df)))
        return vectors._replace(frequencies=self.frequencies(terms))


class _LazyTotals(Totals):
    """Total lengths take a pass over all stored text, and only the graded axioms need them."""

    _statistics: TantivyStatistics

    def __init__(self, statistics: TantivyStatistics) -> None:
        vars(self).update(documents=statistics._searcher.num_docs, _statistics=statistics)

    @cached_property
    def _counted(self) -> Totals:
        statistics = self._statistics
        docs = statistics.live_docs()
        batches = np.array_split(docs, len(docs) // _BATCH + 1)
        lengths = np.concatenate([statistics.field_sizes(batch).lengths for batch in batches])
        return Totals(self.documents, int(lengths.any(axis=1).sum()), tuple(lengths.sum(axis=0).tolist()))

    @property
    def nonempty(self) -> int:
        return self._counted.nonempty

    @property
    def field_lengths(self) -> tuple[int, ...]:
        return self._counted.field_lengths
