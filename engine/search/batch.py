"""The terms of some queries, as flat arrays."""

from array import array
from typing import Any, NamedTuple

import numpy as np

from ..jit.arrays import F64, I64, Bool, offsets
from ..query.parse import ManyTexts, OneText, Queries


class QueryBatch(NamedTuple):
    starts: I64  # query q is tokens[starts[q] : starts[q + 1]]
    tokens: I64  # rows of `terms`
    terms: list[str]
    factors: F64 | None = None  # for each row, a weight that multiplies the scorer's...
    replaced: Bool | None = None  # ...or replaces it


def query_batch(queries: Queries) -> QueryBatch:
    if type(queries) is OneText:
        rows: dict[str, int] = {}
        # Kernels take any buffer, and these are far cheaper to make than NumPy's.
        tokens: Any = array("q", [rows.setdefault(term, len(rows)) for term in queries.scanned.terms if term])
        starts: Any = array("q", (0, len(tokens)))
        return QueryBatch(starts, tokens, list(rows))
    if type(queries) is ManyTexts:
        analysis = queries.analysis
        rows = {"": 0}  # stop words
        row_of_form = np.array([rows.setdefault(term, len(rows)) for term in analysis.terms], np.int64)
        return QueryBatch(analysis.firsts, row_of_form[analysis.forms], list(rows))
    return _weighted(queries)


def _weighted(queries: Queries) -> QueryBatch:
    """Each query has rows of its own."""
    own = [queries[number] for number in range(len(queries))]
    weighted = [query.term_weights() for query in own]
    terms = [term for weights in weighted for term in weights]
    starts = offsets([len(weights) for weights in weighted])
    factors = np.array([weight for weights in weighted for weight in weights.values()], np.float64)
    replaced = np.repeat([query.replaces_idf for query in own], starts[1:] - starts[:-1])
    return QueryBatch(starts, np.arange(len(terms)), terms, factors, replaced)
