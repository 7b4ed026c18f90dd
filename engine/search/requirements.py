"""Shares out the queries' conditions: required terms and phrases to a kernel, and the others to a filter."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..analysis import Analysis
from ..index.snapshot import Snapshot
from ..jit.arrays import I64, Bool, offsets, owners
from ..query.conditions import Condition, Phrase, conjuncts
from ..query.parse import ManyTexts, OneText, Queries
from .batch import QueryBatch
from .kernels.conjunction import Required
from .kernels.phrases import ANY_FIELD, SLOT, make_slots, stop_word_row
from .matcher import field_number, slot_columns

# Neighbouring queries that one call can rank: their starts as in `QueryBatch`, and their conditions.
Stretch = tuple[I64, Required | None, Sequence[Condition]]


class _Phrases(NamedTuple):
    queries: I64
    sizes: I64
    slops: I64
    fields: I64
    rows: I64  # this and the next: for each term of each phrase
    offsets: I64


def split_conditions(
    queries: Queries, batch: QueryBatch, snapshot: Snapshot, has_kernel: bool
) -> list[Stretch]:
    if type(queries) is OneText or (type(queries) is ManyTexts and queries.is_phrase is None):
        return [(batch.starts, None, ())]
    if type(queries) is ManyTexts and queries.is_phrase is not None and has_kernel:
        return [(batch.starts, _every_term(queries.analysis, queries.is_phrase, batch), ())]
    phrases: list[list[Phrase]] = [[] for _ in range(len(queries))]
    filters: list[list[Condition]] = [[] for _ in phrases]
    for number in range(len(queries)):
        query = queries[number]
        scored = query.term_weights().keys()
        for part in conjuncts(query.condition):
            if has_kernel and isinstance(part, Phrase) and part.terms and scored >= set(part.terms):
                phrases[number].append(part)
            else:
                filters[number].append(part)
    required = _some_terms(phrases, batch, snapshot) if any(phrases) else None
    stretches: list[Stretch] = []
    for _, group in groupby(range(len(queries)), lambda n: (bool(phrases[n]), n if filters[n] else -1)):
        first, *others = group
        starts = batch.starts[first : first + len(others) + 2]
        stretches.append((starts, required if phrases[first] else None, filters[first]))
    return stretches


def needing_no_term(queries: Queries, batch: QueryBatch) -> list[int]:
    """The queries that a phrase of nothing but stop words can satisfy."""
    if type(queries) is OneText or (type(queries) is ManyTexts and queries.is_phrase is None):
        return []
    numbers: Iterable[int] = range(len(queries))
    if type(queries) is ManyTexts:
        numbers = np.flatnonzero(np.diff(offsets(batch.tokens > 0)[batch.starts]) == 0).tolist()
    return [number for number in numbers if not queries[number].needs_a_term]


def _every_term(analysis: Analysis, is_phrase: Bool, batch: QueryBatch) -> Required:
    queries = owners(batch.starts)
    placed = np.flatnonzero(is_phrase[queries])
    rows = batch.tokens[placed]
    stop_rows = [
        0 if term else stop_word_row(word) for term, word in zip(analysis.terms, analysis.words, strict=True)
    ]
    rows += np.array(stop_rows, np.int64)[analysis.forms[placed]]
    sizes = np.bincount(queries[placed], minlength=len(is_phrase))
    holders = np.flatnonzero(sizes)
    slops = np.zeros(len(holders), np.int64)
    phrases = _Phrases(holders, sizes[holders], slops, slops + ANY_FIELD, rows, analysis.positions[placed])
    return _required(np.arange(len(batch.terms)) > 0, phrases, batch.starts)


def _some_terms(by_query: Sequence[list[Phrase]], batch: QueryBatch, snapshot: Snapshot) -> Required:
    is_required = np.zeros(len(batch.terms), np.bool_)
    rows: list[int] = []
    places: list[int] = []
    described = []
    starts = batch.starts.tolist()
    for query, own in enumerate(by_query):
        row_of = {batch.terms[row]: row for row in range(starts[query], starts[query + 1])}
        for phrase in own:
            for term in phrase.terms:
                is_required[row_of[term]] = True
            if phrase.needs_positions:
                own_rows, own_places = slot_columns(phrase, row_of)
                rows += own_rows
                places += own_places
                described.append((query, len(own_rows), phrase.slop, field_number(snapshot, phrase)))
    queries, sizes, slops, fields = np.array(described, np.int64).reshape(-1, 4).T
    phrases = _Phrases(queries, sizes, slops, fields, np.array(rows, np.int64), np.array(places, np.int64))
    return _required(is_required, phrases, batch.starts)


def _required(is_required: Bool, phrases: _Phrases, starts: I64) -> Required:
    bounds = offsets(phrases.sizes)
    token_phrases = starts[phrases.queries].searchsorted(np.arange(starts[-1] + 1))
    table = np.column_stack([bounds[:-1] * SLOT, bounds[1:] * SLOT, phrases.slops, phrases.fields])
    slots = make_slots(phrases.rows, phrases.offsets, bounds)
    return Required(is_required.view(np.uint8), token_phrases, table, slots)
