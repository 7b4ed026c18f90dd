"""Tests any scorer against the retrieval constraints, and finds a small counterexample where one fails."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import pairwise

import numpy as np

from axiomsearch.engine import Scorer, Searchable, Statistics, TextStatistics
from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import I64, Bool, owners
from axiomsearch.engine.scoring import as_scorer
from axiomsearch.engine.statistics import Totals

from .constraints import CONSTRAINTS, Cases, Constraint, Grid, is_close
from .probe import Probe

_COUNTS = np.array([*range(1, 11), 13, 16, 20, 30, 50, 80, 130, 200, 350, 600, 1000], np.float64)
_DF_LEVELS = 14
_LENGTH_LEVELS = 96
_CHUNK = 20_000  # documents whose terms are read at a time


@dataclass(frozen=True)
class Example:
    counts: dict[str, int]
    length: int
    score: float

    def __str__(self) -> str:
        counts = (
            ", ".join(f"{term}×{count}" for term, count in self.counts.items() if count) or "no query term"
        )
        return f"{counts} in {self.length:,} word{'s' * (self.length != 1)} scores {self.score:.6g}"


@dataclass(frozen=True)
class Counterexample:
    """Of two documents, the first should have won. Of three, the first step should have been the larger."""

    collection_size: int
    mean_length: float
    df: dict[str, int]
    documents: tuple[Example, ...]
    scores_before: tuple[float, ...] | None  # of LB1 and LB2: without b, or the repeat

    def __str__(self) -> str:
        terms = " and ".join(f"{term} in {df:,}" for term, df in self.df.items())
        text = f"With {terms} of {self.collection_size:,} documents: {'; '.join(map(str, self.documents))}."
        if self.scores_before:
            text += " Before, they scored {:.6g} and {:.6g}.".format(*self.scores_before)
        return text


@dataclass(frozen=True)
class Finding:
    """`holds` means that no violation was found in the range searched."""

    scorer: str
    axiom: str
    statement: str
    counterexample: Counterexample | None
    affected_terms: int | None = None  # only with an index
    affected_documents: int | None = None

    @property
    def holds(self) -> bool:
        return self.counterexample is None


class Collection:
    """The statistics under which scorers are tested: an index's, or typical ones."""

    def __init__(self, statistics: Statistics | None = None) -> None:
        self.is_real = statistics is not None
        if statistics is None:
            self.statistics: Statistics = TextStatistics([""], fields=["text"])
            self.statistics.totals = Totals(1000, 1000, (100_000,))
            self.dfs = np.array([1, 2, 5, 10, 20, 50, 100, 200, 400, 600, 800, 990])
            self.lengths = np.unique(np.outer([1, 10, 100, 1000, 10_000], range(1, 11)))
            self.burstiness = 2.0
        else:
            self._take_census(statistics)

    def _take_census(self, statistics: Statistics) -> None:
        if statistics.totals.nonempty < 2:
            raise UsageError("a diagnosis needs an index with at least two documents that hold a word")
        self.statistics = statistics
        size = statistics.totals.documents + 1
        postings = sum(
            (np.bincount(df, minlength=size) for _, df, _ in self._chunks()), np.zeros(size, np.int64)
        )
        self.dfs = np.flatnonzero(postings)
        self.term_counts = postings[self.dfs] // self.dfs
        lengths = statistics.lengths(statistics.live_docs())
        self.lengths = np.unique(lengths[lengths > 0])
        self.burstiness = statistics.totals.length / postings.sum()

    def _chunks(self) -> Iterator[tuple[I64, I64, I64]]:
        """Documents; and for each of their distinct terms, its df and its document's row."""
        docs = self.statistics.live_docs()
        for first in range(0, len(docs), _CHUNK):
            chunk = docs[first : first + _CHUNK]
            term_vectors = self.statistics.term_vectors(chunk)
            yield chunk, term_vectors.frequencies.df[term_vectors.terms], owners(term_vectors.starts)

    def count_documents(self, dfs: I64, lengths: I64) -> int:
        """How many documents have one of these lengths and hold a term of one of these frequencies."""
        if len(dfs) == len(self.dfs):
            return int(np.isin(self.statistics.lengths(self.statistics.live_docs()), lengths).sum())
        holders = (docs[np.unique(rows[np.isin(df, dfs)])] for docs, df, rows in self._chunks())
        return sum(int(np.isin(self.statistics.lengths(docs), lengths).sum()) for docs in holders)

    def probe(self, scorer: Scorer, df: int) -> Probe:
        # A term in every document tells none apart, and most constraints need a document without it.
        return Probe(scorer, self.statistics, min(df, self.statistics.totals.nonempty - 1), self.burstiness)

    def grid(self, lengths: I64) -> Grid:
        tf, length = np.meshgrid(_COUNTS, lengths.astype(np.float64))
        return Grid(tf.ravel(), length.ravel(), float(self.lengths[0]), float(self.lengths[-1]))

    def __str__(self) -> str:
        totals = self.statistics.totals
        return (
            f"{totals.documents:,} documents of mean length {totals.mean_length:,.0f}; "
            f"df {self.dfs[0]:,} to {self.dfs[-1]:,}, length {self.lengths[0]:,} to {self.lengths[-1]:,}, "
            f"tf up to {_COUNTS[-1]:,.0f}"
        )


def diagnose(
    scorers: Iterable[Scorer | str] | Scorer | str, index: Searchable | Statistics | Collection | None = None
) -> list[Finding]:
    """One finding for each scorer and constraint. With an index, under that collection's statistics."""
    if isinstance(index, Searchable):
        index = index.statistics
    collection = index if isinstance(index, Collection) else Collection(index)
    chosen = [as_scorer(scorer) for scorer in ([scorers] if isinstance(scorers, Scorer | str) else scorers)]
    for scorer in chosen if collection.is_real else ():
        scorer.check_fields(collection.statistics.fields)
    return [_test(scorer, constraint, collection) for scorer in chosen for constraint in CONSTRAINTS]


def _levels(size: int, most: int) -> I64:
    """Places in a sorted list: all of them, or half spread evenly and half crowded at its start."""
    if size <= most:
        return np.arange(size)
    places = np.append(np.linspace(1, size, most // 2), np.geomspace(1, size, most // 2))
    return np.unique(places.round().astype(np.int64)) - 1


def _classify(size: int, places: I64, test: Callable[[int], bool]) -> Bool:
    """`test` for every place, tried at `places` and then, where neighbours differ, between them."""
    found = np.zeros(size, np.bool_)
    spans = [(0, 0), *pairwise(places.tolist())]
    while spans:
        low, high = spans.pop()
        if test(low) == test(high) or high - low == 1:
            found[low:high] = test(low)
            found[high] = test(high)
        else:
            spans += [(low, (low + high) // 2), ((low + high) // 2, high)]
    return found


def _test(scorer: Scorer, constraint: Constraint, collection: Collection) -> Finding:
    grid = collection.grid(collection.lengths[_levels(len(collection.lengths), _LENGTH_LEVELS)])

    @cache
    def outcome(place: int) -> tuple[Cases, Bool]:
        cases = constraint.build(collection.probe(scorer, int(collection.dfs[place])), grid)
        return cases, constraint.violated(cases, grid)

    levels = _levels(len(collection.dfs), _DF_LEVELS)
    failing = [place for place in levels.tolist() if outcome(place)[1].any()]
    examples = [_smallest(*outcome(place), collection.statistics.totals) for place in failing]
    example = min(examples, key=lambda found: found[0])[1] if examples else None
    finding = Finding(str(scorer), constraint.name, constraint.statement, example)
    if not collection.is_real:
        return finding
    terms = _classify(len(collection.dfs), levels, lambda place: bool(outcome(place)[1].any()))
    every_length = collection.grid(collection.lengths)
    lengths = np.zeros(len(collection.lengths), np.bool_)
    for place in failing:
        cases = constraint.build(collection.probe(scorer, int(collection.dfs[place])), every_length)
        lengths |= constraint.violated(cases, every_length).reshape(len(lengths), -1).any(axis=1)
    documents = (
        collection.count_documents(collection.dfs[terms], collection.lengths[lengths]) if failing else 0
    )
    return replace(
        finding, affected_terms=int(collection.term_counts[terms].sum()), affected_documents=documents
    )


def _smallest(cases: Cases, violated: Bool, totals: Totals) -> tuple[tuple[float, ...], Counterexample]:
    """The plainest violation, and its sort key.

    Best is a case in which no more documents hold a term than its df allows. Next, the wrong document should
    win and not just tie. Then the documents should score the same before the change, and then be short.
    """
    is_uneven = ~is_close(*cases.before) if cases.before else np.zeros_like(violated)
    holders = [sum(np.greater(d.counts[term], 0) for d in cases.documents) for term in range(len(cases.df))]
    exceeds_df = reduce(np.logical_or, map(np.greater, holders, cases.df), np.zeros_like(violated))
    is_tie = is_close(cases.greater, cases.lesser)
    keys = ~violated, exceeds_df, is_tie, is_uneven, sum(d.length for d in cases.documents)
    columns = np.array(keys, np.float64)
    case = np.lexsort(columns[::-1])[0]
    documents = tuple(
        Example(
            {
                term: int(np.broadcast_to(count, violated.shape)[case])
                for term, count in zip("ab", counts, strict=False)
            },
            int(length[case]),
            float(score[case]),
        )
        for counts, length, score in cases.documents
    )
    before = tuple(float(scores[case]) for scores in cases.before) if cases.before else None
    df = dict(zip("ab", cases.df, strict=False))
    return tuple(columns[:, case]), Counterexample(
        totals.documents, totals.mean_length, df, documents, before
    )
