"""Rankings and judgments in, one value for each topic out. The measures are those of ir_measures."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from xxhash import xxh3_128_digest

from axiomsearch.engine import Hits, Statistics
from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.jit.arrays import F64, I64, joined, offsets

from .files.given import aligned, as_run, as_topics, whole_grades
from .files.qrels import Qrels
from .files.runs import ranked
from .measures import MAX_GRADE, library, overall, parse_measure
from .outside import as_judged, examples
from .passages import DocumentHits, held

DEFAULT_MEASURES = ("nDCG@10", "AP", "RR@10", "R@100")
DEFAULT_DEPTH = 1000  # what is fetched for a measure that has no cut-off

Ranking = Hits | Iterable[str]  # ids, best first, or ids and their scores, as one topic of a `Run`

_UNJUDGED = -1
_TOPICS_AT_ONCE = 500
# Unjudged hits after the last judged one change none of these, and are most of a deep ranking.
_BLIND_TO_TAIL = frozenset({"AP", "Bpref", "P", "R", "RR", "Rprec", "Success", "nDCG"})
_BLIND_TO_HITS = frozenset({"NumQ", "NumRel"})


def _cutoff(measure: Any) -> int | None:
    """How many hits the measure reads, if not all."""
    return None if measure.params.get("judged_only") else measure.params.get("cutoff")


class Evaluator:
    """Evaluates any number of runs against one set of judgments, as `trec_eval -c` does.

    Hits keep their order, count by document, and lose a topic's own document as in `Ranker`.
    """

    def __init__(
        self, qrels: Qrels, measures: Sequence[str] | str = DEFAULT_MEASURES, *, drop_self: bool | None = None
    ) -> None:
        names = measures if isinstance(measures, Iterable) and not isinstance(measures, str) else [measures]
        parsed = [parse_measure(str(name)) for name in names]
        qrels = whole_grades(qrels)
        if not parsed or not qrels:
            raise UsageError("an evaluation needs at least one measure and one judged topic")
        self._measures = {str(measure): measure for measure in parsed}
        self._drop_self = drop_self
        self.measures = list(self._measures)
        self.topics = list(qrels)
        self.depth: int = max(_cutoff(measure) or DEFAULT_DEPTH for measure in parsed)
        # Judgments are numbered, and ir_measures sees only numbers: not every id is safe in its C code.
        self._starts = offsets([len(judged) for judged in qrels.values()])
        self._numbers = [
            {id: number for number, id in enumerate(judged, start)}
            for judged, start in zip(qrels.values(), self._starts.tolist(), strict=False)
        ]
        self._judged = dict(zip(qrels, self._numbers, strict=True))
        grades = [max(grade, -1) for judged in qrels.values() for grade in judged.values()]
        if max(grades, default=0) > MAX_GRADE:
            raise InputError(f"a grade may be at most {MAX_GRADE:,}, not {max(grades):,}")
        self._grades = np.array([*grades, -2], np.int16)  # the last is that of _UNJUDGED
        self._qrels = [{str(n): grades[n] for n in numbers.values()} for numbers in self._numbers]
        for judged in self._qrels:
            if max(judged.values(), default=-1) < 0:  # trec_eval fails without a grade of 0 or more
                judged["none"] = 0
        self._located: tuple[Statistics, I64, I64] | None = None
        self._known: dict[tuple[str, int, bytes], float] = {}

    def __call__(self, rankings: Mapping[str, Ranking]) -> dict[str, F64]:
        """For each measure, its value for each of `topics`."""
        run = aligned(as_run(rankings), self._judged)
        if run and run.keys().isdisjoint(self._judged):
            raise InputError(
                f"the judged topics ({examples(self.topics)}) are not those ranked ({examples(run)})"
            )
        found = {topic: hits for topic, hits in run.items() if isinstance(hits, Hits)}
        lists = {topic: ranked(ranking)[0] for topic, ranking in run.items() if topic not in found}
        self._refuse_passages(lists)
        if self._drop_self:
            lists = {topic: [id for id in ids if id != topic] for topic, ids in lists.items()}
        return self.as_given({**lists, **as_judged(found, self._judged, self._drop_self)})

    def as_given(self, rankings: Mapping[str, Hits | list[str]]) -> dict[str, F64]:
        """The same for rankings that already list just what counts."""
        starts, numbers = self._judgments([rankings.get(topic, []) for topic in self.topics])
        return {name: self._values(name, starts.tolist(), numbers) for name in self.measures}

    def _refuse_passages(self, lists: dict[str, list[str]]) -> None:
        """Only an index can tell whether `a#1` is a passage of `a`."""
        pairs = [(ids, self._judged.get(topic, {})) for topic, ids in lists.items()]
        if any(id in judged for ids, judged in pairs for id in ids):
            return
        for ids, judged in pairs:
            for id in ids:
                if (parts := id.rpartition("#"))[0] in judged and parts[2].isdecimal():
                    raise InputError(
                        f"the run lists {id!r:.60} where the judgments name {parts[0]!r:.60}; to count "
                        "passages as their documents, evaluate match_run(index, topics, run)"
                    )

    def _judgments(self, lists: list[Hits | list[str]]) -> tuple[I64, I64]:
        """Where each ranking starts, and the number of each hit's judgment."""
        found = [hits for hits in lists if isinstance(hits, Hits) and not isinstance(hits, DocumentHits)]
        if len(found) == len(lists) and all(hits.statistics is found[0].statistics for hits in found):
            return self._judgments_of_hits(found)
        rows = [
            [numbers.get(id, _UNJUDGED) for id in ranked(ranking)[0]]
            for ranking, numbers in zip(lists, self._numbers, strict=True)
        ]
        return offsets([len(row) for row in rows]), joined(
            [np.array(row, np.int64) for row in rows], np.int64
        )

    def _judgments_of_hits(self, found: list[Hits]) -> tuple[I64, I64]:
        """The same by document numbers, so that no id is read."""
        statistics = found[0].statistics
        if self._located is None or self._located[0] is not statistics:
            docs = statistics.numbers([id for numbers in self._numbers for id in numbers])
            keys = np.append(_keys(np.diff(self._starts), docs), np.iinfo(np.int64).max)
            order = keys.argsort()
            self._located = statistics, keys[order], order
        _, keys, order = self._located
        sizes = [len(hits.docs) for hits in found]
        wanted = _keys(np.array(sizes), joined([hits.docs for hits in found], np.int64))
        places = keys.searchsorted(wanted)
        return offsets(sizes), np.where(keys[places] == wanted, order[places], _UNJUDGED)

    def _values(self, name: str, starts: list[int], numbers: I64) -> F64:
        """A value depends only on the topic and the grades in rank order, which tuning seldom changes."""
        cutoff = _cutoff(self._measures[name]) or len(numbers)
        grades = self._grades[numbers].tobytes()
        spans = [(start, min(end, start + cutoff)) for start, end in pairwise(starts)]
        keys = [(name, row, xxh3_128_digest(grades[2 * a : 2 * b])) for row, (a, b) in enumerate(spans)]
        new = {row: numbers[slice(*spans[row])] for row, key in enumerate(keys) if key not in self._known}
        self._known.update((keys[row], value) for row, value in self._computed(name, new).items())
        return np.array([self._known[key] for key in keys], np.float64)

    def _computed(self, name: str, rankings: dict[int, I64]) -> dict[int, float]:
        measure = self._measures[name]
        values = dict.fromkeys(rankings, 0.0)
        rows = list(rankings)
        for start in range(0, len(rows), _TOPICS_AT_ONCE):
            run = {
                str(row): scores
                for row in rows[start : start + _TOPICS_AT_ONCE]
                if (scores := _scores(rankings[row].tolist(), measure.NAME))
            }
            qrels = {row: self._qrels[int(row)] for row in run}
            for metric in library().iter_calc([measure], qrels, run) if run else ():
                values[int(metric.query_id)] = metric.value
        return values


def _scores(numbers: list[int], measure: str) -> dict[str, float]:
    """A ranking as ir_measures reads it. Scores are positive, since Compat gives an absent document 0."""
    if measure in _BLIND_TO_HITS:  # a topic without hits counts too
        numbers = [_UNJUDGED]
    while measure in _BLIND_TO_TAIL and numbers and numbers[-1] == _UNJUDGED:
        numbers.pop()
    return {str(n if n >= 0 else ~rank): float(len(numbers) - rank) for rank, n in enumerate(numbers)}


def _keys(sizes: I64, docs: I64) -> I64:
    """One number for each pair of a topic and a document, which may be -1."""
    return (np.repeat(np.arange(len(sizes)), sizes) << 40) + docs + 1


def evaluate(
    rankings: Mapping[str, Ranking],
    qrels: Qrels,
    measures: Sequence[str] | str = DEFAULT_MEASURES,
    *,
    drop_self: bool | None = None,
) -> dict[str, float]:
    """Each measure over all judged topics: its mean, or the sum of a count."""
    found = Evaluator(qrels, measures, drop_self=drop_self)(rankings)
    return {name: overall(name, values) for name, values in found.items()}


def unmatched(ids: Collection[str], known: Collection[str], what: str) -> list[str]:
    """A notice about those of `ids` that are not `known`, or none."""
    strays = [id for id in ids if id not in known]
    return [f"{len(strays):,} of {len(ids):,} {what}: {examples(strays)}"] if strays else []


def unindexed(rankings: Iterable[Iterable[str]], statistics: Statistics, what: str) -> list[str]:
    """A notice about the documents that the collection lacks, or none."""
    ids = list(dict.fromkeys(id for ranking in rankings for id in ranking))
    return unmatched(ids, held(statistics, ids), f"{what} are not in the index")


def judged_topics(
    topics: Mapping[str, str], qrels: Qrels, statistics: Statistics
) -> tuple[dict[str, str], Qrels, list[str]]:
    """The topics that have both a query and judgments, those judgments, and notices of all that is amiss."""
    topics = as_topics(topics)
    qrels = aligned(whole_grades(qrels), topics)
    kept = {id: query for id, query in topics.items() if id in qrels}
    if not kept:
        raise InputError(
            f"no topic has judgments: the topics have ids such as {next(iter(topics), '')!r:.40}, "
            f"and the judgments such as {next(iter(qrels), '')!r:.40}"
        )
    judged = {id: qrels[id] for id in kept}
    notices = [
        *unmatched(topics, qrels, "topics have no judgments and are left out"),
        *unmatched(qrels, topics, "judged topics have no query and are left out"),
        *unindexed(judged.values(), statistics, "judged documents"),
    ]
    return kept, judged, notices
