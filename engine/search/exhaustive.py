"""Scores every match, in plain NumPy. It takes any scorer, and needs no compiled code."""

import numpy as np

from ..index.codes import term_matches
from ..index.snapshot import Snapshot
from ..jit import kernel
from ..jit.arrays import F32, F64, I64, Bool
from ..scoring import Scorer, checked
from ..statistics import Frequencies
from .kernels.state import QueryTerms, Terms, plan_terms
from .kernels.topk import POOL_COUNTS


def new_terms(size: int) -> Terms:
    rows, *cursors = np.zeros((6, size), np.int64)
    bounds, rest = np.zeros((2, size + 1))
    return Terms(rows, np.zeros(size, np.float32), *cursors, bounds, rest)  # type: ignore[call-arg,arg-type]


@kernel
def _plan(queries: QueryTerms, query: int, terms: Terms, repeats: I64, stack: I64) -> int:
    return plan_terms(queries, query, terms, repeats, stack)


def cost(snapshot: Snapshot, queries: QueryTerms) -> float:
    """About how many microseconds `search` takes."""
    per_query = 100 + snapshot.bases.item(-1) / 500
    postings = int(queries.df[queries.tokens].sum())
    return float(per_query * len(queries.starts) + 100 * len(queries.tokens) + postings / 25)


def search(
    snapshot: Snapshot,
    scorer: Scorer,
    queries: QueryTerms,
    frequencies: Frequencies,
    k: int,
    allowed: Bool | None,
) -> list[tuple[I64, F32]]:
    count = len(queries.starts) - 1
    return [
        _search_one(snapshot, scorer, queries, frequencies.cf, query, k, allowed) for query in range(count)
    ]


def _search_one(
    snapshot: Snapshot, scorer: Scorer, queries: QueryTerms, cf: I64, query: int, k: int, allowed: Bool | None
) -> tuple[I64, F32]:
    """For a scorer that is not separable, `queries.weights` only weight the terms against one another."""
    terms = new_terms(int(queries.starts[query + 1] - queries.starts[query]))
    count = _plan.interpreted(queries, query, terms, np.zeros_like(cf), np.zeros(POOL_COUNTS, np.int64))
    sums = np.zeros(snapshot.bases[-1], np.float32 if scorer.is_separable else np.float64)
    matched = np.zeros(len(sums), np.bool_)
    numbers = queries.numbers.reshape(len(cf), len(snapshot.parts))
    scored = []
    for row, weight in zip(terms.rows[:count], terms.weights[:count], strict=True):
        docs, matches = term_matches(snapshot, numbers[row])
        term = Frequencies(queries.df[row : row + 1], cf[row : row + 1])
        if scorer.is_separable:  # in single precision, step for step as the kernels do
            sums[docs] += weight * checked.saturation(scorer, matches, snapshot).astype(np.float32)
        else:
            sums[docs] += weight * checked.term_scores(scorer, term, matches, snapshot)
            scored.append((term, weight, docs))
        matched[docs] = True
    hits = np.flatnonzero(matched if allowed is None else matched & allowed)
    scores = sums[hits]
    if type(scorer).absent_scores is not Scorer.absent_scores:
        scores += _absent_scores(snapshot, scorer, scored, hits)
    return best(hits, scores.astype(np.float32), k)


def _absent_scores(
    snapshot: Snapshot, scorer: Scorer, scored: list[tuple[Frequencies, float, I64]], hits: I64
) -> F64:
    total = np.zeros(len(hits))
    lengths = snapshot.all_lengths[hits].astype(np.float64)
    for term, weight, docs in scored:
        lacking = np.isin(hits, docs, invert=True, kind="table")
        total[lacking] += weight * checked.absent_scores(scorer, term, lengths[lacking], snapshot)
    return total


def best(docs: I64, scores: F32, k: int) -> tuple[I64, F32]:
    """The top k of ascending documents; equal scores keep that order."""
    if 0 < k < len(docs):
        contenders = scores >= np.partition(scores, -k)[-k]
        docs = docs[contenders]
        scores = scores[contenders]
    ranks = np.argsort(-scores, kind="stable")[:k]
    return docs[ranks], scores[ranks]
