"""The best parameters of a scorer, and what they are worth on topics that did not choose them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from axiomsearch.engine import Scorer, Searchable
from axiomsearch.engine.jit.arrays import F64, I64

from .evaluation import Evaluator, judged_topics, unmatched
from .files.qrels import Qrels
from .grids import Grid, accepts, make_grid, present_value, with_values
from .measures import overall
from .own_documents import own_notices
from .ranker import Ranker, as_ranker
from .significance import Difference, k_folds, paired

MAX_EXHAUSTIVE = 1000  # a larger grid is climbed

Point = tuple[int, ...]  # for each parameter, a place among its values


class Baseline(NamedTuple):
    scorer: Scorer
    value: float
    difference: Difference  # the held-out values minus this scorer's


@dataclass(frozen=True)
class Tuning:
    measure: str
    best: Scorer  # chosen on all topics
    fitted: float  # its value on those same topics, which flatters it
    held_out: float  # each topic ranked by the winner of the other folds: what to expect
    baselines: list[Baseline]  # the scorer before tuning, and the index's default if that is another
    fold_winners: list[Scorer]
    grid: Grid
    surface: F64  # fitted values over the grid's first two parameters, with the others as in `best`
    peak: tuple[int, int]  # where `best` lies on it
    tried: int
    topics: int
    notices: list[str]

    def record(self) -> dict[str, Any]:
        """Plain data."""
        return {
            "scorer": str(self.best),
            "measure": self.measure,
            "held_out": self.held_out,
            "fitted": self.fitted,
            "baselines": [
                {"scorer": str(scorer), "value": value, "difference": difference._asdict()}
                for scorer, value, difference in self.baselines
            ],
            "fold_winners": [str(scorer) for scorer in self.fold_winners],
            "topics": self.topics,
            "tried": self.tried,
            "grid": self.grid,
            "surface": self.surface.tolist(),
        }


class _Search:
    """Each point is ranked once, for all topics. A fold then reads only its own."""

    def __init__(
        self,
        start: Scorer,
        grid: Grid,
        measure: Callable[[Scorer], F64],
        progress: Callable[[int, int], None],
    ) -> None:
        self._start = start
        self._grid = grid
        self._measure = measure
        self._progress = progress
        self._sizes = [len(values) for values in grid.values()]
        self._origin = tuple(
            int(np.abs(np.array(values) - present_value(start, name)).argmin())
            for name, values in grid.items()
        )
        axes = range(len(grid))
        count = math.prod(self._sizes)
        is_whole = count <= MAX_EXHAUSTIVE or len(grid) <= 2
        self._blocks = [axes] if is_whole else [axes[:2], *(axes[n : n + 1] for n in axes[2:])]
        self._total = count if is_whole else 0  # a climb's length is not known
        self.known: dict[Point, F64] = {}

    def scorer(self, point: Point) -> Scorer:
        pairs = zip(self._grid.items(), point, strict=True)
        return with_values(self._start, {name: values[place] for (name, values), place in pairs})

    def values(self, point: Point) -> F64:
        if point not in self.known:
            self.known[point] = self._measure(self.scorer(point))
            self._progress(len(self.known), self._total)
        return self.known[point]

    def around(self, point: Point, axes: Sequence[int]) -> Iterable[Point]:
        """The points that differ from this one only along these axes."""
        return product(*(range(self._sizes[n]) if n in axes else [place] for n, place in enumerate(point)))

    def best(self, rows: I64) -> Point:
        """Improve one block of parameters after another, until none moves. Ties go to the least change."""

        def merit(point: Point) -> tuple[float, float, Point]:
            return round(float(self.values(point)[rows].mean()), 12), -math.dist(point, self._origin), point

        point = self._origin
        before = None
        while point != before:
            before = point
            for axes in self._blocks:
                point = max(self.around(point, axes), key=merit)
            if len(self._blocks) == 1:
                break
        return point


def tune(
    index: Searchable,
    topics: Mapping[str, str],
    qrels: Qrels,
    scorer: Ranker | Scorer | str | None = None,
    grid: Mapping[str, Iterable[float] | None] | None = None,
    *,
    measure: str = "nDCG@10",
    folds: int = 5,
    seed: int = 0,
    drop_self: bool | None = None,
    threads: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Tuning:
    """Search the scorer's parameters, or those of `grid` over its values, with cross-validation."""
    ranker = as_ranker(scorer, drop_self)
    start = ranker.scorer_for(index)
    asked, judged, notices = judged_topics(topics, qrels, index.statistics)
    evaluator = Evaluator(judged, [measure])
    splits = k_folds(len(asked), folds, seed)
    name = evaluator.measures[0]
    values = make_grid(start, index.statistics, grid)

    def measured(candidate: Scorer) -> F64:
        found = replace(ranker, scorer=candidate).run(index, asked, evaluator.depth, threads, qrels=judged)
        return evaluator.as_given(dict(found))[name]

    search = _Search(start, values, measured, progress)
    held_out = np.empty(len(asked))
    winners = [search.best(fitted) for fitted, _ in splits]
    for winner, (_, held) in zip(winners, splits, strict=True):
        held_out[held] = search.values(winner)[held]
    best = search.best(np.arange(len(asked)))
    surface = np.array([overall(name, search.values(point)) for point in search.around(best, range(2))])
    matched = {id for id, hits in ranker.run(index, asked, 1, threads, qrels=judged) if hits}
    notices += own_notices(index.statistics, asked, judged, ranker.drop_self)
    notices += unmatched(asked, matched, "topics have no hits and count as zero")
    rivals = [start] if start == index.default_scorer else [start, index.default_scorer]
    return Tuning(
        measure=name,
        best=search.scorer(best),
        fitted=overall(name, search.values(best)),
        held_out=overall(name, held_out),
        baselines=[_baseline(rival, name, measured(rival), held_out) for rival in rivals],
        fold_winners=[search.scorer(winner) for winner in winners],
        grid=values,
        surface=surface.reshape(len(next(iter(values.values()))), -1),
        peak=(best[0], best[1] if len(best) > 1 else 0),
        tried=len(search.known),
        topics=len(asked),
        notices=notices + _edges(start, values, best),
    )


def _baseline(scorer: Scorer, measure: str, values: F64, held_out: F64) -> Baseline:
    return Baseline(scorer, overall(measure, values), paired(values, [held_out])[0])


def _edges(scorer: Scorer, grid: Grid, best: Point) -> list[str]:
    """Notices of winners at an end of their range, where the scorer would allow more."""
    notices = []
    for (name, values), place in zip(grid.items(), best, strict=True):
        beyond = math.nextafter(values[place], math.inf if place else -math.inf)
        if len(values) > 2 and place in (0, len(values) - 1) and accepts(scorer, name, beyond):
            notices.append(f"the best {name}, {values[place]:g}, is at the edge of the grid; try a wider one")
    return notices
