"""Queries as flat arrays: from text, or from analysed queries with weights and conditions."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from ..analysis import Analysis, Analyzer
from ..arrays import F64, I64, U8, Bool, offsets, owners
from ..conditions import Phrase
from ..index.snapshot import Snapshot
from ..query import Query
from .matching import field_number
from .phrases import ANY_FIELD, SLOT, make_slots


class Needs(NamedTuple):
    """The arrays of `conjunction.Requirements`."""

    required: U8
    token_phrases: I64
    phrases: I64
    slots: I64


class Batch(NamedTuple):
    starts: I64  # query q is tokens[starts[q] : starts[q + 1]]
    tokens: I64  # rows of `terms`
    terms: list[str]
    factors: F64 | None = None  # for each row, a weight that multiplies the scorer's...
    replaced: Bool | None = None  # ...or replaces it
    needs: Needs | None = None


def one_text(text: str, analyzer: Analyzer) -> Batch:
    rows: dict[str, int] = {}
    tokens = [rows.setdefault(term, len(rows)) for term in analyzer.terms(text)]
    starts: Any = array("q", (0, len(tokens)))  # kernels take any buffer, and these are far cheaper to make
    return Batch(starts, cast(Any, array("q", tokens)), list(rows))


def many_texts(analysis: Analysis) -> Batch:
    rows = {"": 0}  # stop words
    row_of_form = np.array([rows.setdefault(term, len(rows)) for term in analysis.terms], np.int64)
    return Batch(analysis.firsts, row_of_form[analysis.forms], list(rows))


def all_required(analysis: Analysis, is_phrase: Bool) -> Batch:
    """Texts of which every term is required; some also as a phrase. They hold no codes."""
    batch = many_texts(analysis)
    queries = owners(batch.starts)
    placed = np.flatnonzero(is_phrase[queries] & (batch.tokens > 0))
    sizes = np.bincount(queries[placed], minlength=len(is_phrase))
    phrases = np.flatnonzero(sizes)
    settings = np.zeros(len(phrases), np.int64), np.full(len(phrases), ANY_FIELD)
    required = np.arange(len(batch.terms)) > 0
    slots = batch.tokens[placed], analysis.positions[placed], sizes[phrases]
    return batch._replace(needs=_needs(required, batch.starts, phrases, *slots, *settings))


def analysed(queries: Sequence[Query], snapshot: Snapshot, required: Sequence[list[Phrase]] = ()) -> Batch:
    """Each query has rows of its own. `required` are, for every query, phrases of terms that it scores."""
    weighted = [query.term_weights() for query in queries]
    terms = [term for weights in weighted for term in weights]
    starts = offsets([len(weights) for weights in weighted])
    factors = np.array([weight for weights in weighted for weight in weights.values()], np.float64)
    replaced = np.repeat([query.replaces_idf for query in queries], starts[1:] - starts[:-1])
    batch = Batch(starts, np.arange(len(terms)), terms, factors, replaced)
    if not required:
        return batch
    is_required, rows, places, phrases = np.zeros(len(terms), np.bool_), list[int](), list[int](), []
    for query, (weights, own) in enumerate(zip(weighted, required, strict=True)):
        row_of = {term: row for row, term in enumerate(weights, starts.item(query))}
        for phrase in own:
            for term in phrase.terms:
                is_required[row_of[term]] = True
            if phrase.needs_positions:
                rows += map(row_of.__getitem__, phrase.terms)
                places += phrase.offsets
                phrases.append((query, len(phrase.terms), phrase.slop, field_number(snapshot, phrase)))
    holders, *columns = np.array(phrases, np.int64).reshape(-1, 4).T
    slots = np.array(rows, np.int64), np.array(places, np.int64)
    return batch._replace(needs=_needs(is_required, starts, holders, *slots, *columns))


def _needs(
    required: Bool, starts: I64, holders: I64, rows: I64, places: I64, sizes: I64, slops: I64, fields: I64
) -> Needs:
    """`holders`, `sizes`, `slops` and `fields` describe each phrase; `rows` and `places` each slot."""
    bounds = offsets(sizes)
    token_phrases = starts[holders].searchsorted(np.arange(starts[-1] + 1))
    phrases = np.column_stack([bounds[:-1] * SLOT, bounds[1:] * SLOT, slops, fields])
    return Needs(required.view(np.uint8), token_phrases, phrases, make_slots(rows, places, bounds))
