"""Rankings and judgments in, one value for each topic out. The measures are those of ir_measures."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from xxhash import xxh3_128_digest

from axiomsearch.engine import Hits, Statistics
from axiomsearch.engine.arrays import F64, I64, joined, offsets
from axiomsearch.engine.errors import InputError, UsageError

from .matching import examples
from .qrels import Qrels
from .runs import ranked

DEFAULT_MEASURES = ("nDCG@10", "AP", "RR@10", "R@100")
DEFAULT_DEPTH = 1000  # what is fetched for a measure that has no cut-off
MAX_GRADE = 10_000  # trec_eval's time and memory grow with the highest grade

Ranking = Hits | Iterable[str]  # ids, best first, or ids and their scores, as one topic of a `Run`

_MAX_NAME = 200
_UNJUDGED = -1
_TOPICS_AT_ONCE = 500
# Unjudged hits after the last judged one change none of these, and are most of a deep ranking.
_BLIND_TO_TAIL = frozenset({"AP", "Bpref", "P", "R", "RR", "Rprec", "Success", "nDCG"})


@lru_cache(maxsize=256)
def parse_measure(name: str) -> Any:
    """A measure of ir_measures that can be computed here. The case of its name does not matter."""
    import ir_measures

    spellings = {known.lower(): known for known in ir_measures.measures.registry}
    text = name.strip()
    stem = text.partition("@")[0].partition("(")[0]
    try:
        if len(text) <= _MAX_NAME:
            measure = ir_measures.parse_measure(spellings[stem.lower()] + text[len(stem) :])
            counts = [measure.params.get(key, 1) for key in ("cutoff", "rel")]
            gain = max(measure.params.get("gains", {}).values(), default=0)
            if gain <= MAX_GRADE and all(1 <= count < 2**31 for count in counts):  # trec_eval fails on others
                list(ir_measures.iter_calc([measure], {"1": {"a": 1}}, {"1": {"a": 1.0}}))
                return measure
    except Exception:  # ir_measures and its providers refuse in many ways
        pass
    raise UsageError(
        f"cannot compute the measure {name!r:.60}; write it as ir_measures does, such as nDCG@10, AP, "
        "RR@10, R@100 or P(rel=2)@5"
    )


def _cutoff(measure: Any) -> int | None:
    """How many hits the measure reads, if not all."""
    return None if measure.params.get("judged_only") else measure.params.get("cutoff")


class Evaluator:
    """Evaluates any number of runs against one set of judgments.

    Equal scores keep their order. A judged topic without hits gets zero.
    """

    def __init__(self, qrels: Qrels, measures: Sequence[str] | str = DEFAULT_MEASURES) -> None:
        parsed = [
            parse_measure(str(name)) for name in ([measures] if isinstance(measures, str) else measures)
        ]
        if not parsed or not qrels:
            raise UsageError("an evaluation needs at least one measure and one judged topic")
        self._measures = {str(measure): measure for measure in parsed}
        self.measures, self.topics = list(self._measures), list(qrels)
        self.depth: int = max(_cutoff(measure) or DEFAULT_DEPTH for measure in parsed)
        # Judgments are numbered, and ir_measures sees only numbers: not every id is safe in its C code.
        self._starts = offsets([len(judged) for judged in qrels.values()])
        self._numbers = [
            {id: number for number, id in enumerate(judged, start)}
            for judged, start in zip(qrels.values(), self._starts.tolist(), strict=False)
        ]
        grades = [max(grade, -1) for judged in qrels.values() for grade in judged.values()]
        if max(grades, default=0) > MAX_GRADE:
            raise InputError(f"a grade may be at most {MAX_GRADE:,}, not {max(grades):,}")
        self._grades = np.array([*grades, -2], np.int16)  # the last is that of _UNJUDGED
        self._qrels = [{str(n): grades[n] for n in numbers.values()} for numbers in self._numbers]
        self._located: tuple[Statistics, I64, I64] | None = None
        self._known: dict[tuple[str, int, bytes], float] = {}

    def __call__(self, rankings: Mapping[str, Ranking]) -> dict[str, F64]:
        """For each measure, its value for each of `topics`."""
        lists = [rankings.get(topic, ()) for topic in self.topics]
        starts, numbers = self._judgments(lists)
        return {name: self._values(name, starts.tolist(), numbers) for name in self.measures}

    def _judgments(self, lists: list[Ranking]) -> tuple[I64, I64]:
        """Where each ranking starts, and the number of each hit's judgment."""
        found = [hits for hits in lists if isinstance(hits, Hits)]
        if len(found) == len(lists) and all(hits.statistics is found[0].statistics for hits in found):
            return self._judgments_of_hits(found)
        rows = [
            [numbers.get(id, _UNJUDGED) for id in ids_of(ranking)]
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
        cutoff, grades = _cutoff(self._measures[name]) or len(numbers), self._grades[numbers].tobytes()
        spans = [(start, min(end, start + cutoff)) for start, end in pairwise(starts)]
        keys = [(name, row, xxh3_128_digest(grades[2 * a : 2 * b])) for row, (a, b) in enumerate(spans)]
        new = {row: numbers[slice(*spans[row])] for row, key in enumerate(keys) if key not in self._known}
        self._known.update((keys[row], value) for row, value in self._computed(name, new).items())
        return np.array([self._known[key] for key in keys], np.float64)

    def _computed(self, name: str, rankings: dict[int, I64]) -> dict[int, float]:
        import ir_measures

        measure, values = self._measures[name], dict.fromkeys(rankings, 0.0)
        rows = [row for row in rankings if max(self._qrels[row].values(), default=-1) >= 0]
        for start in range(0, len(rows), _TOPICS_AT_ONCE):
            run = {
                str(row): scores
                for row in rows[start : start + _TOPICS_AT_ONCE]
                if (scores := _scores(rankings[row].tolist(), measure.NAME in _BLIND_TO_TAIL))
            }
            qrels = {row: self._qrels[int(row)] for row in run}
            for metric in ir_measures.iter_calc([measure], qrels, run) if run else ():
                values[int(metric.query_id)] = metric.value
        return values


def _scores(numbers: list[int], without_tail: bool) -> dict[str, float]:
    """A ranking as ir_measures reads it."""
    while without_tail and numbers and numbers[-1] == _UNJUDGED:
        numbers.pop()
    return {str(n if n >= 0 else -rank): -float(rank) for rank, n in enumerate(numbers, 1)}


def _keys(sizes: I64, docs: I64) -> I64:
    """One number for each pair of a topic and a document, which may be -1."""
    return (np.repeat(np.arange(len(sizes)), sizes) << 40) + docs + 1


def ids_of(ranking: Ranking) -> list[str]:
    if isinstance(ranking, Hits | Mapping):
        return ranked(ranking)[0]
    ids = list(ranking)
    if isinstance(ranking, str) or len(set(ids)) < len(ids):
        raise UsageError(f"a ranking is a list of distinct ids, not {ranking!r:.60}")
    return ids


def evaluate(
    rankings: Mapping[str, Ranking], qrels: Qrels, measures: Sequence[str] | str = DEFAULT_MEASURES
) -> dict[str, float]:
    """The mean of each measure over all judged topics."""
    return {name: float(values.mean()) for name, values in Evaluator(qrels, measures)(rankings).items()}


def unmatched(ids: Collection[str], known: Collection[str], what: str) -> list[str]:
    """A notice about those of `ids` that are not `known`, or none."""
    strays = [id for id in ids if id not in known]
    return [f"{len(strays):,} of {len(ids):,} {what}: {examples(strays)}"] if strays else []


def unindexed(rankings: Iterable[Iterable[str]], statistics: Statistics, what: str) -> list[str]:
    """A notice about the documents that the collection lacks, or none."""
    ids = list(dict.fromkeys(id for ranking in rankings for id in ranking))
    held = {id for id, doc in zip(ids, statistics.numbers(ids).tolist(), strict=True) if doc >= 0}
    return unmatched(ids, held, f"{what} are not in the index")


def judged_topics(
    topics: Mapping[str, str], qrels: Qrels, statistics: Statistics
) -> tuple[dict[str, str], Qrels, list[str]]:
    """The topics that have both a query and judgments, those judgments, and notices of all that is amiss."""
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
