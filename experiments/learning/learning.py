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
from axiomsearch.axioms.grades import as_graded
from axiomsearch.engine import Hits, Scorer, Searchable
from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.parameters import check_count

from ..evaluation import Evaluator, judged_topics, unmatched
from ..files.given import aligned, as_qrels, by_id
from ..files.qrels import Qrels
from ..files.runs import escape_id
from ..outside import examples
from ..own_documents import own_documents, own_notices, without_own
from ..passages import by_document, parents
from ..ranker import Ranker, as_ranker
from ..significance import Difference, k_folds, paired
from .fitting import CUTOFF, MEASURE, PINNED, Judged, Sample, anchored_sum, fit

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
    """Those whose weights are fitted to judgments: the candidates, and the built-in `Short(A)` and so on."""
    given = [extra] if isinstance(extra, Axiom | str) else extra
    built_in = [rule for _, rule in DEFAULT_AXIOMS.addends() or ()]
    return [axiom for axiom in candidates([*built_in, *given]) if axiom not in PINNED]


def weights_in(combined: Axiom, axioms: Sequence[GradedRule]) -> F64:
    addends = combined.addends() or ()
    return np.array([sum(w for w, rule in addends if rule == axiom) for axiom in axioms], np.float64)


def first_stage(
    index: Searchable, topics: Mapping[str, str], qrels: Qrels, ranker: Ranker, depth: int
) -> dict[str, Hits]:
    """The hits that re-ranking would see. They are passages, even where documents are judged."""
    own = own_documents(index.statistics, topics, qrels, ranker.drop_self)
    fetched = check_count("depth", depth, 1, MAX_DEPTH) + max(map(len, own.values()), default=0)
    found = replace(ranker, drop_self=False, by_document=False).run(index, topics, fetched)
    return {id: without_own(hits, own.get(id))[:depth] for id, hits in found}


def cross_validated(data: Judged, start: F64, folds: int = 5, seed: int = 0) -> list[Hits]:
    """Each topic's hits, ranked by weights that were fitted to the other folds."""
    ranked: dict[int, Hits] = {}
    for fitted, held in k_folds(len(data.gains), folds, seed):
        weights = fit(data.part(fitted), start, _STIFFNESS / len(fitted))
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
    drop_self: bool | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Learning:
    """Fit the weights of the graded axioms, and of `extra` ones, starting from the built-in weights."""
    ranker = as_ranker(scorer, drop_self)
    if ranker.depth:
        raise UsageError("learn takes a first stage that does not re-rank; give axioms as extra=, and depth=")
    asked, judged, notices = judged_topics(topics, qrels, index.statistics)
    k_folds(len(asked), folds, seed)  # refuses bad arguments before the work
    axioms = free_axioms(extra)
    evaluator = Evaluator(judged, MEASURE)
    rankings = list(first_stage(index, asked, judged, ranker, depth).values())
    # The re-ranked hits may be of too few documents for the measure. The rest follow as they were.
    plain = dict(ranker.run(index, asked, CUTOFF, qrels=judged))

    def measured(reranked: list[Hits]) -> F64:
        lists = {
            id: list(dict.fromkeys(by_document(hits, judged[id]).ids + plain[id].ids))
            for id, hits in zip(asked, reranked, strict=True)
        }
        return evaluator.as_given(lists)[MEASURE]

    data = Judged.of(Sample.of(rankings, axioms, progress), list(judged.values()))
    if not data.gains.any():
        raise InputError(f"no topic has a relevant document among its first {depth} hits: nothing to learn")
    start = weights_in(DEFAULT_AXIOMS, axioms)
    held_out, *others = map(
        measured, (cross_validated(data, start, folds, seed), rankings, data.sample.ranked(start))
    )
    first, built_in = (Rival(float(values.mean()), paired(values, [held_out])[0]) for values in others)
    fitted = anchored_sum(fit(data, start, _STIFFNESS / len(asked)), axioms)
    matched = {id for id, hits in zip(asked, rankings, strict=True) if hits}
    notices += own_notices(index.statistics, asked, judged, ranker.drop_self)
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

    Topics are numbered from 1, since readers take only numbers. An unjudged hit has grade 0, and a passage
    that is not judged itself has its document's grade.
    """
    rankings = by_id(rankings, "the hits of each topic")
    grades = {} if qrels is None else aligned(as_qrels(qrels), rankings)
    if qrels is not None and rankings and grades.keys().isdisjoint(rankings):
        raise InputError(
            f"the judged topics ({examples(grades)}) are not those ranked ({examples(rankings)})"
        )
    columns = None if axioms is None else [axioms] if isinstance(axioms, Axiom | str) else list(axioms)
    for number, (topic, hits) in enumerate(rankings.items(), 1):
        rows = feature_matrix(hits, columns).tolist()
        judged = grades.get(topic, {})
        owners = parents(hits.statistics, hits.docs)
        for rank, (id, row) in enumerate(zip(hits.ids, rows, strict=True)):
            grade = max(judged.get(id, judged.get(owners.get(rank, id), 0)), 0)
            cells = " ".join(f"{column}:{value:.9g}" for column, value in enumerate(row, 1))
            line = f"{grade} qid:{number} {cells} # {escape_id(topic)} {escape_id(id)}\n"
            file.write(line.encode())
