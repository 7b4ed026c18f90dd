"""Queries as flat arrays: from plain text, or from analysed queries with weights and conditions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..analysis import Analyzer
from ..arrays import F64, I64, U8, Bool, offsets
from ..conditions import Phrase
from ..index.snapshot import Snapshot
from ..query import Query
from .matching import field_number
from .phrases import slots_of


class Needs(NamedTuple):
    """The arrays of `conjunction.Requirements`."""

    required: U8
    row_phrases: I64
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
    layout = np.array([0, len(tokens), *tokens])
    return Batch(layout[:2], layout[2:], list(rows))


def many_texts(texts: Sequence[str], analyzer: Analyzer) -> Batch:
    analysis = analyzer.analyze(texts)
    rows: dict[str, int] = {}
    row_of_form = np.array([rows.setdefault(term, len(rows)) for term in analysis.terms], np.int64)
    return Batch(analysis.firsts, row_of_form[analysis.forms], list(rows))


def analysed(queries: Sequence[Query], snapshot: Snapshot, required: Sequence[list[Phrase]] = ()) -> Batch:
    """Each query has rows of its own. `required` are, for every query, phrases of terms that it scores."""
    weighted = [query.term_weights() for query in queries]
    terms = [term for weights in weighted for term in weights]
    starts = offsets([len(weights) for weights in weighted])
    factors = np.array([weight for weights in weighted for weight in weights.values()], np.float64)
    replaced = np.repeat([query.replaces_idf for query in queries], starts[1:] - starts[:-1])
    needs = _needs(weighted, required, snapshot) if required else None
    return Batch(starts, np.arange(len(terms)), terms, factors, replaced, needs)


def _needs(weighted: list[dict[str, float]], required: Sequence[list[Phrase]], snapshot: Snapshot) -> Needs:
    is_required: list[bool] = []
    row_phrases: list[int] = []
    phrases: list[tuple[int, int, int, int]] = []
    slots: list[int] = []
    for weights, own in zip(weighted, required, strict=True):
        first, wanted = len(is_required), {term for phrase in own for term in phrase.terms}
        is_required += [term in wanted for term in weights]
        row_phrases += [len(phrases)] * len(weights)
        rows = {term: row for row, term in enumerate(weights, first)}
        for phrase in own:
            if phrase.needs_positions:
                start = len(slots)
                slots += slots_of(phrase, rows)
                phrases.append((start, len(slots), phrase.slop, field_number(snapshot, phrase)))
    return Needs(
        np.array(is_required, np.uint8),
        np.array([*row_phrases, len(phrases)], np.int64),
        np.array(phrases, np.int64),
        np.array(slots, np.int64),
    )
