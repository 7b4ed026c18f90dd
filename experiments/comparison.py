"""Scorers, re-rankers and outside runs, side by side on the same topics."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from axiomsearch.engine import Hits, Scorer, Searchable, Statistics
from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.parameters import check_count

from .evaluation import DEFAULT_MEASURES, Evaluator, Ranking, judged_topics, unindexed, unmatched
from .files.given import aligned, as_run, as_topics
from .files.qrels import Qrels
from .files.runs import ranked
from .measures import is_count, overall
from .own_documents import Judged, own_documents, own_notices
from .passages import DocumentHits, first_places, parents, passages
from .ranker import Ranker, as_ranker
from .significance import Difference, check_test, interval, paired

# Compared with the index's default when nothing else is named.
USUAL_SCORERS = ("bm25", "robertson", "atire", "bm25l", "bm25+", "tf-ldp-idf", "f2exp", "ql")
AGREEMENT_DEPTH = 10

_WARM_UP_TOPICS = 3
_WARM_UP_BATCH = 2000  # a large batch uses other kernels than a small one

AnyRun = Mapping[str, Ranking]
_Counted = Mapping[str, Hits | list[str]]


@dataclass(frozen=True)
class System:
    """One way of ranking, and how it did."""

    name: str
    scorer: Scorer | None  # None for an outside run, which has no time either
    seconds: float | None
    values: dict[str, F64]  # for each measure, a value for each topic
    differences: dict[str, Difference] = field(default_factory=dict)  # from the baseline, if judged

    @property
    def means(self) -> dict[str, float]:
        """Each measure over all topics. A count, such as NumRet, is summed."""
        return {measure: overall(measure, values) for measure, values in self.values.items()}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The confidence interval of each of `means`."""
        return {
            m: interval(values * (len(values) if is_count(m) else 1)) for m, values in self.values.items()
        }


@dataclass(frozen=True)
class Comparison:
    """The first system is the baseline. Without judgments, the measures are of agreement with it."""

    systems: list[System]
    topics: dict[str, str]
    notices: list[str]  # about ids that do not match, and topics without hits
    test: str | None  # None without judgments
    statistics: Statistics

    @property
    def baseline(self) -> System:
        return self.systems[0]

    @property
    def measures(self) -> list[str]:
        return list(self.baseline.values)

    def changes(self, system: System) -> F64:
        """For each topic, the first measure minus the baseline's."""
        return system.values[self.measures[0]] - self.baseline.values[self.measures[0]]

    def most_different(self, system: System, count: int = 5) -> list[int]:
        """The places in `topics` where it is farthest from the baseline, by each measure in turn."""
        gaps = np.array([np.abs(system.values[m] - self.baseline.values[m]) for m in self.measures])
        return [row for row in np.lexsort(-gaps[::-1])[:count].tolist() if gaps[:, row].any()]

    def records(self) -> list[dict[str, Any]]:
        """Plain data, one dictionary for each system."""
        ids = list(self.topics)
        return [
            {
                "scorer": system.name,
                **system.means,
                "topics": len(ids),
                "seconds": system.seconds,
                "intervals": system.intervals,
                "baseline": self.baseline.name,
                "differences": {measure: d._asdict() for measure, d in system.differences.items()},
                "most_different": [ids[row] for row in self.most_different(system)],
            }
            for system in self.systems
        ]


def compare(
    index: Searchable,
    topics: Mapping[str, str],
    qrels: Qrels | None = None,
    scorers: Sequence[Ranker | Scorer | str] | None = None,
    runs: Mapping[str, AnyRun] | None = None,
    *,
    measures: Sequence[str] | str | None = None,
    k: int | None = None,
    drop_self: bool | None = None,
    test: str | None = None,
    seed: int | None = None,
    threads: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """Rank the topics with each of `scorers`, and set them and the named `runs` against the first.

    `k` is the depth of every ranking. By default a scorer goes as deep as the measures need and a run is
    taken whole, or, without judgments, both are cut at 10. `test` is "t" by default.
    """
    topics = as_topics(topics)
    rankers = _rankers(index, scorers, bool(runs), drop_self)
    given = {name: aligned(as_run(run), topics) for name, run in (runs or {}).items()}
    _check_task(topics, qrels is not None, len(rankers) + len(given), measures, test, seed)
    asked = topics
    judged = None
    notices = list[str]()
    evaluator = None
    if qrels is not None:
        asked, judged, notices = judged_topics(topics, qrels, index.statistics)
        evaluator = Evaluator(judged, measures or DEFAULT_MEASURES)
    depth = check_count("k", (evaluator.depth if evaluator else AGREEMENT_DEPTH) if k is None else k, 1)
    measure: Callable[[_Counted], dict[str, F64]] = evaluator.as_given if evaluator else _Agreement(depth)
    own = own_documents(index.statistics, asked, judged, drop_self)
    if given or any(ranker.drop_self is None for ranker in rankers):
        notices += own_notices(index.statistics, asked, judged, drop_self)
    lists = {
        name: {topic: ranked(ranking)[0] for topic, ranking in run.items()} for name, run in given.items()
    }
    for name, run in lists.items():
        notices += _mismatches(name, run, asked, topics, index.statistics)
    if judged is None and any(_names_documents(run, index.statistics) for run in lists.values()):
        judged = {}  # so that all rankings are of documents
    systems = []
    for ranker in rankers:
        found, seconds = _timed(index, asked, judged, ranker, depth, threads)
        matched = {id for id, hits in found.items() if hits}
        notices += unmatched(asked, matched, f"topics have no hits{' and count as zero' * bool(evaluator)}")
        systems.append(System(ranker.name(index), ranker.scorer_for(index), seconds, measure(found)))
        progress(len(systems), len(rankers))
    for name, run in lists.items():
        kept = {
            id: _counted(index.statistics, id, run.get(id, []), judged, bool(drop_self) or id in own)
            for id in asked
        }
        cut = k if evaluator else depth
        systems.append(System(name, None, None, measure({id: ids[:cut] for id, ids in kept.items()})))
    test = (test or "t") if evaluator else None
    if test:
        _add_differences(systems, test, seed or 0)
    return Comparison(systems, asked, list(dict.fromkeys(notices)), test, index.statistics)


def _rankers(
    index: Searchable, scorers: Sequence[Ranker | Scorer | str] | None, has_runs: bool, drop_self: bool | None
) -> list[Ranker]:
    if scorers is None:
        scorers = list(dict.fromkeys([str(index.default_scorer), *(() if has_runs else USUAL_SCORERS)]))
    if isinstance(scorers, str | Scorer | Ranker):
        scorers = [scorers]
    rankers = [as_ranker(scorer, drop_self) for scorer in scorers]
    for ranker in rankers:  # a mistake in the last one should not wait for the others to run
        ranker.scorer_for(index).check_fields(index.fields)
    return rankers


def _check_task(
    topics: Mapping[str, str],
    is_judged: bool,
    systems: int,
    measures: object,
    test: str | None,
    seed: int | None,
) -> None:
    check_test("t" if test is None else test, seed or 0)
    if seed is not None and test != "randomization":
        raise UsageError("a seed is for the randomization test alone")
    if not is_judged and test:
        raise UsageError("a significance test needs judgments")
    if not topics or not systems:
        raise UsageError("a comparison needs at least one topic, and a scorer or a run")
    if not is_judged and measures:
        raise UsageError("measures need judgments")
    if not is_judged and systems < 2:
        raise UsageError("without judgments, at least two rankings are needed to compare")


def _timed(
    index: Searchable, topics: dict[str, str], qrels: Judged | None, ranker: Ranker, k: int, threads: int
) -> tuple[dict[str, Hits], float]:
    """The clock starts once code and data are loaded, or the first system would pay for all."""
    for _ in range(2):  # in a short-lived process, part of the first pass is still interpreted
        index.search_many(list(islice(topics.values(), _WARM_UP_BATCH)), 1, "bm25", "maxscore")
    some = dict(ranker.run(index, dict(islice(topics.items(), _WARM_UP_TOPICS)), k, qrels=qrels))
    if any(isinstance(hits, DocumentHits) for hits in some.values()):
        list(ranker.run(index, topics, k, threads, qrels=qrels))  # reads what each passage was cut from
    start = time.perf_counter()
    found = dict(ranker.run(index, topics, k, threads, qrels=qrels))
    return found, time.perf_counter() - start


def _mismatches(
    name: str,
    run: dict[str, list[str]],
    asked: dict[str, str],
    topics: Mapping[str, str],
    statistics: Statistics,
) -> list[str]:
    if not any(id in run for id in asked):
        raise InputError(
            f"{name} has none of the topics: its ids are such as {next(iter(run), '')!r:.40}, "
            f"and theirs such as {next(iter(asked))!r:.40}"
        )
    return [
        *unmatched(asked, run, f"topics are not in {name} and count as having no hits"),
        *unmatched(run, topics, f"topics of {name} have no query and are left out"),
        *unindexed((run[id] for id in asked if id in run), statistics, f"documents of {name}"),
    ]


def _names_documents(run: dict[str, list[str]], statistics: Statistics) -> bool:
    """Whether the run lists documents that the collection holds in passages."""
    ids = list({id for ranking in run.values() for id in ranking})
    return bool(passages(statistics, (ids[row] for row in np.flatnonzero(statistics.numbers(ids) < 0))))


def _counted(
    statistics: Statistics, topic: str, ids: list[str], qrels: Judged | None, drop_self: bool
) -> list[str]:
    """An outside ranking as `Ranker.run` would give it. Documents that the collection lacks stay."""
    owners = parents(statistics, statistics.numbers(ids)) if "#" in "".join(ids) else {}
    own = {id for row, id in enumerate(ids) if owners.get(row) == topic} | {topic} if drop_self else set()
    if owners and qrels is not None:
        ids = list(first_places(statistics, ids, owners, qrels.get(topic, ())))
    return [id for id in ids if id not in own]


def _add_differences(systems: list[System], test: str, seed: int) -> None:
    baseline, *others = systems
    for measure, values in baseline.values.items():
        found = paired(values, [other.values[measure] for other in others], test, seed)
        for other, difference in zip(others, found, strict=True):
            other.differences[measure] = difference


class _Agreement:
    """Measures rankings against the first that it is given."""

    def __init__(self, k: int) -> None:
        self._k = k
        self._first = list[list[str]]()

    def __call__(self, rankings: _Counted) -> dict[str, F64]:
        lists = [ranked(ranking)[0] for ranking in rankings.values()]
        self._first = self._first or lists
        overlaps, taus = np.array([similarity(*pair) for pair in zip(self._first, lists, strict=True)]).T
        return {f"overlap@{self._k}": overlaps, f"tau@{self._k}": taus}


def similarity(first: list[str], second: list[str]) -> tuple[float, float]:
    """The shared part of the longer list, and Kendall's tau-b. What a list lacks ties for its last place."""
    if first == second:
        return 1.0, 1.0
    if not (first and second):
        return 0.0, 0.0
    from scipy.stats import kendalltau

    union = list(dict.fromkeys(first + second))
    places = [{id: rank for rank, id in enumerate(ids)} for ids in (first, second)]
    tau = kendalltau(*([ranks.get(id, len(ranks)) for id in union] for ranks in places)).statistic
    return (len(first) + len(second) - len(union)) / max(len(first), len(second)), float(tau)
