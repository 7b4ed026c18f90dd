"""How axioms, a ranking and judgments agree on pairs of documents."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from axiomsearch.axioms import AXIOMS, LB1, MAX_DEPTH, ORACLE, ORIG, Axiom, Features, parse_axioms
from axiomsearch.axioms.base import require_axiom
from axiomsearch.axioms.features.features import has_scores, require_hits
from axiomsearch.axioms.pairs import Matrix, Signs, equal, larger, signs
from axiomsearch.engine import Hits
from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.parameters import check_count

from .files.given import aligned, as_qrels, by_id
from .outside import as_judged, examples
from .passages import held

ANALYSIS_DEPTH = 20

Ranked = Mapping[str, Hits] | Iterable[tuple[str, Hits]]
Judgments = Mapping[str, Mapping[str, float]]
Progress = Callable[[int, int], None]
Choice = Iterable[Axiom | str] | Axiom | str | None


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Agreement:
    """The pairs that an axiom decides, by how a ranking or the judgments order them."""

    agree: int = 0
    disagree: int = 0
    tied: int = 0

    @property
    def strict(self) -> float | None:
        """The share of the strictly ordered pairs. A coin gets 0.5. None if there are none."""
        return _share(self.agree, self.agree + self.disagree)

    @property
    def with_ties(self) -> float | None:
        """The share if a tie counts as agreement, which is the consistency of ir_axioms."""
        return _share(self.agree + self.tied, self.agree + self.disagree + self.tied)

    def __add__(self, other: "Agreement") -> "Agreement":
        return Agreement(self.agree + other.agree, self.disagree + other.disagree, self.tied + other.tied)


@dataclass
class AxiomReport:
    axiom: str
    pairs: int = 0
    decided: int = 0
    ranking: Agreement = Agreement()
    judgments: Agreement = Agreement()
    fixes: int = 0  # pairs that the ranking gets wrong and the axiom right
    breaks: int = 0  # and the reverse

    @property
    def decided_share(self) -> float | None:
        return _share(self.decided, self.pairs)


@dataclass
class AgreementReport:
    axioms: dict[str, AxiomReport]
    topics: int = 0
    judged_topics: int = 0
    pairs: int = 0
    baseline: Agreement = Agreement()  # of the ranking itself with the judgments


class Placed(NamedTuple):
    id: str
    rank: int  # from 1
    grade: float


class Mistake(NamedTuple):
    """A document that is ranked above a more relevant one."""

    topic: str
    above: Placed
    below: Placed
    right: list[str]  # the axioms that prefer `below`
    wrong: list[str]


def choose_axioms(axioms: Choice, hits: Hits) -> dict[str, Axiom]:
    """Axioms by their text. The default is each built-in one that has something to say about these hits."""
    if axioms is None:
        unfit = (ORIG,) if has_scores(hits) else (ORIG, LB1)
        axioms = [kind() for kind in AXIOMS.values() if kind not in unfit]
    given = axioms if isinstance(axioms, Iterable) and not isinstance(axioms, str) else [axioms]
    chosen = [parse_axioms(axiom) if isinstance(axiom, str) else require_axiom(axiom) for axiom in given]
    if not chosen:
        raise UsageError("the list of axioms is empty")
    named: dict[str, Axiom] = {}
    for axiom in chosen:
        if named.setdefault(repr(axiom).replace("()", ""), axiom) != axiom:
            raise UsageError(f"two axioms print as {axiom!r:.60}; give each once, and each its own name")
    return named


class _Pairs:
    """One topic's pairs (i, j), with i ranked above j. A positive sign prefers i."""

    def __init__(self, hits: Hits, axioms: dict[str, Axiom], oracle: ORACLE | None) -> None:
        features = Features(hits)
        self.hits = hits
        self.above, self.below = np.triu_indices(len(hits), 1)
        self.is_judged = oracle is not None
        self.grades = oracle.value(features) if oracle else np.full(len(hits), np.nan)
        self.ranking = (~self._cells(equal(hits.scores))).astype(np.int8)
        self.judgments = self._cells(larger(self.grades))
        self.axioms = {name: signs(self._cells(axiom.matrix(features))) for name, axiom in axioms.items()}

    def _cells(self, matrix: Matrix) -> Matrix:
        cells: Matrix = matrix[self.above, self.below]
        return cells

    @cached_property
    def _graded(self) -> Matrix:
        known = ~np.isnan(self.grades)
        return self._cells(known[:, None] & known)

    def with_judgments(self, preferences: Signs) -> Agreement:
        return _agreement(preferences * self._graded, self.judgments)

    def placed(self, rank: int) -> Placed:
        return Placed(self.hits.ids[rank], rank + 1, float(self.grades[rank]))


def _count(mask: Matrix) -> int:
    return int(np.count_nonzero(mask))


def _agreement(preferences: Signs, reference: Signs) -> Agreement:
    product = preferences * reference
    return Agreement(_count(product > 0), _count(product < 0), _count(preferences) - _count(product))


def _pairs_by_topic(
    rankings: Ranked,
    qrels: Judgments | None,
    axioms: Choice,
    depth: int,
    judged_only: bool,
    drop_self: bool | None,
    progress: Progress,
) -> Iterator[tuple[str, _Pairs]]:
    """The arguments are checked and copied at once, and the pairs are made on demand."""
    depth = check_count("depth", depth, 2, MAX_DEPTH)
    if judged_only and qrels is None:
        raise UsageError("judged_only needs judgments")
    given = by_id(rankings, "the hits of each topic, such as {'q1': hits}")
    found = {topic: require_hits(hits) for topic, hits in given.items()}
    qrels = None if qrels is None else aligned(as_qrels(qrels), found)
    found = as_judged(found, qrels, drop_self)
    first = next((hits[:depth] for hits in found.values() if hits), None)
    return _pairs(found, qrels, choose_axioms(axioms, first) if first else {}, depth, judged_only, progress)


def _pairs(
    rankings: dict[str, Hits],
    qrels: Judgments | None,
    chosen: dict[str, Axiom],
    depth: int,
    judged_only: bool,
    progress: Progress,
) -> Iterator[tuple[str, _Pairs]]:
    topics = list(rankings)
    any_grade = False
    for done, (topic, hits) in enumerate(rankings.items()):
        progress(done, len(topics))
        if not (top := hits[:depth]):
            continue
        grades = qrels.get(topic) if qrels else None
        oracle = None
        if grades:
            any_grade = any_grade or bool(held(hits.statistics, list(grades)))
            # To evaluators a negative grade is no worse than no grade.
            oracle = ORACLE({id: max(grade, 0) for id, grade in grades.items()}, None if judged_only else 0)
        yield topic, _Pairs(top, chosen, oracle)
    if qrels is not None and chosen and not any_grade:
        if qrels.keys() & topics:
            raise InputError("the index holds none of the documents that are judged for these topics")
        raise InputError(f"the judged topics ({examples(qrels)}) are not those ranked ({examples(topics)})")


def analyze(
    rankings: Ranked,
    qrels: Judgments | None = None,
    axioms: Choice = None,
    depth: int = ANALYSIS_DEPTH,
    judged_only: bool = False,
    *,
    drop_self: bool | None = None,
    progress: Progress = lambda done, total: None,
) -> AgreementReport:
    """Count, over the pairs among each topic's first `depth` hits, where each axiom decides and agrees.

    An unjudged document of a judged topic is not relevant or, with `judged_only`, not compared.
    """
    report = AgreementReport({})
    for _, pairs in _pairs_by_topic(rankings, qrels, axioms, depth, judged_only, drop_self, progress):
        report.topics += 1
        report.judged_topics += pairs.is_judged
        report.pairs += len(pairs.ranking)
        report.baseline += pairs.with_judgments(pairs.ranking)
        for name, preferences in pairs.axioms.items():
            row = report.axioms.setdefault(name, AxiomReport(name))
            row.pairs += len(preferences)
            row.decided += _count(preferences)
            row.ranking += _agreement(preferences, pairs.ranking)
            row.judgments += pairs.with_judgments(preferences)
            swapped = pairs.judgments[preferences < 0]
            row.fixes += _count(swapped < 0)
            row.breaks += _count(swapped > 0)
    return report


def find_mistakes(
    rankings: Ranked,
    qrels: Judgments,
    axioms: Choice = None,
    depth: int = ANALYSIS_DEPTH,
    judged_only: bool = False,
    *,
    drop_self: bool | None = None,
    progress: Progress = lambda done, total: None,
) -> Iterator[Mistake]:
    """The pairs that the ranking gets wrong and at least one axiom gets right, topic by topic."""
    return _mistakes(_pairs_by_topic(rankings, qrels, axioms, depth, judged_only, drop_self, progress))


def _mistakes(topics: Iterable[tuple[str, _Pairs]]) -> Iterator[Mistake]:
    for topic, pairs in topics:
        names = np.array(list(pairs.axioms))
        table = np.stack(list(pairs.axioms.values()), axis=1)
        for pair in np.flatnonzero((pairs.judgments < 0) & (table < 0).any(axis=1)):
            above, below = pairs.placed(int(pairs.above[pair])), pairs.placed(int(pairs.below[pair]))
            yield Mistake(
                topic, above, below, names[table[pair] < 0].tolist(), names[table[pair] > 0].tolist()
            )
