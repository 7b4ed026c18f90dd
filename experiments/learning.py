"""The weights of the axioms, fitted to judgments, and what they are worth on topics that did not fit them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, NamedTuple

import numpy as np

from axiomsearch.axioms import (
    DEFAULT_AXIOMS,
    DEFAULT_DEPTH,
    GRADED,
    MAX_DEPTH,
    Axiom,
    GradedRule,
    feature_matrix,
    parse_axioms,
)
from axiomsearch.axioms.graded import as_graded
from axiomsearch.axioms.parameters import whole_number
from axiomsearch.engine import Hits, Scorer, Searchable
from axiomsearch.engine.arrays import F64
from axiomsearch.engine.errors import InputError

from .evaluation import Evaluator, judged_topics, unmatched
from .fitting import MEASURE, PINNED, Judged, Sample, anchored_sum, fit
from .qrels import Qrels
from .ranker import Ranker, as_ranker
from .runs import escape_id
from .significance import Difference, k_folds, paired

_STIFFNESS = 0.2  # over the number of topics: few of them cannot move the weights far


class Rival(NamedTuple):
    value: float
    difference: Difference  # the held-out values minus this ranking's


@dataclass(frozen=True)
class Learning:
    axioms: Axiom  # what to use: `fitted` if it is better, and otherwise the built-in weights
    fitted: Axiom  # on all topics
    held_out: float  # nDCG@10, with each topic ranked by the weights of the other folds
    first_stage: Rival
    built_in: Rival
    topics: int
    notices: list[str]

    @property
    def is_better(self) -> bool:
        return self.built_in.difference.mean > 0

    def record(self) -> dict[str, Any]:
        """Plain data."""
        rivals = {"first_stage": self.first_stage, "built_in": self.built_in}
        return {
            "axioms": str(self.axioms),
            "is_better": self.is_better,
            "measure": MEASURE,
            "held_out": self.held_out,
            **{name: {"value": r.value, "difference": r.difference._asdict()} for name, r in rivals.items()},
            "topics": self.topics,
        }


def candidates(extra: Iterable[Axiom | str] | Axiom | str = ()) -> list[GradedRule]:
    """The graded axioms in the catalogue's order, then these."""
    given = [extra] if isinstance(extra, Axiom | str) else extra
    axioms: list[GradedRule] = [kind() for kind in GRADED.values()]
    for axiom in (as_graded(parse_axioms(a) if isinstance(a, str) else a) for a in given):
        if axiom not in axioms:
            axioms.append(axiom)
    return axioms


def free_axioms(extra: Iterable[Axiom | str] | Axiom | str = ()) -> list[GradedRule]:
    """Those whose weights are fitted to judgments."""
    return [axiom for axiom in candidates(extra) if axiom not in PINNED]


def weights_in(combined: Axiom, axioms: Sequence[GradedRule]) -> F64:
    addends = combined.addends() or ()
    return np.array([sum(w for w, rule in addends if rule == axiom) for axiom in axioms], np.float64)


def first_stage(
    index: Searchable,
    topics: Mapping[str, str],
    scorer: Ranker | Scorer | str | None,
    depth: int,
    drop_self: bool,
) -> dict[str, Hits]:
    ranker = as_ranker(scorer)
    ranker = replace(ranker, depth=0, drop_self=drop_self or ranker.drop_self)
    return dict(ranker.run(index, topics, whole_number("depth", depth, 1, MAX_DEPTH)))


def cross_validated(data: Judged, start: F64, folds: int = 5, seed: int = 0) -> list[Hits]:
    """Each topic's hits, ranked by weights that were fitted to the other folds."""
    ranked: dict[int, Hits] = {}
    for fitted, held in k_folds(len(data.gains), folds, seed):
        weights = fit([data.part(fitted)], start, _STIFFNESS / len(fitted))
        ranked.update(zip(held.tolist(), data.sample.part(held).ranked(weights), strict=True))
    return [ranked[row] for row in range(len(ranked))]


def learn(
    index: Searchable,
    topics: Mapping[str, str],
    qrels: Qrels,
    scorer: Ranker | Scorer | str | None = None,
    extra: Iterable[Axiom | str] | Axiom | str = (),
    *,
    depth: int = DEFAULT_DEPTH,
    folds: int = 5,
    seed: int = 0,
    drop_self: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Learning:
    """Fit the weights of the graded axioms, and of `extra` ones, starting from the built-in weights."""
    asked, judged, notices = judged_topics(topics, qrels, index.statistics)
    k_folds(len(asked), folds, seed)  # refuses bad arguments before the work
    axioms, evaluator = free_axioms(extra), Evaluator(judged, MEASURE)
    rankings = list(first_stage(index, asked, scorer, depth, drop_self).values())
    data = Judged.of(Sample.of(rankings, axioms, progress), list(judged.values()))
    if not data.gains.any():
        raise InputError(f"no topic has a relevant document among its first {depth} hits: nothing to learn")
    start = weights_in(DEFAULT_AXIOMS, axioms)
    held_out, *others = (
        evaluator(dict(zip(asked, each, strict=True)))[MEASURE]
        for each in (cross_validated(data, start, folds, seed), rankings, data.sample.ranked(start))
    )
    first, built_in = (Rival(float(values.mean()), paired(values, [held_out])[0]) for values in others)
    fitted = anchored_sum(fit([data], start, _STIFFNESS / len(asked)), axioms)
    matched = {id for id, hits in zip(asked, rankings, strict=True) if hits}
    notices += unmatched(asked, matched, "topics have no hits and count as zero")
    learning = Learning(fitted, fitted, float(held_out.mean()), first, built_in, len(asked), notices)
    return learning if learning.is_better else replace(learning, axioms=DEFAULT_AXIOMS)


def write_features(
    file: IO[bytes],
    rankings: Mapping[str, Hits],
    qrels: Qrels | None = None,
    axioms: Sequence[Axiom | str] | None = None,
) -> None:
    """A line for each hit in SVMlight's form: `grade qid:N 1:value 2:value ... # topic document`.

    Topics are numbered from 1, since readers take only numbers. An unjudged hit has grade 0.
    """
    for number, (topic, hits) in enumerate(rankings.items(), 1):
        judged = (qrels or {}).get(topic, {})
        for id, row in zip(hits.ids, feature_matrix(hits, axioms).tolist(), strict=True):
            cells = " ".join(f"{column}:{value:.9g}" for column, value in enumerate(row, 1))
            line = f"{max(judged.get(id, 0), 0)} qid:{number} {cells} # {escape_id(topic)} {escape_id(id)}\n"
            file.write(line.encode())
