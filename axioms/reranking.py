"""Hits in a new order, and why."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import F64, I64
from axiomsearch.engine.parameters import check_count
from axiomsearch.engine.results.hits import Hits
from axiomsearch.engine.results.scores import strictly_decreasing

from .base import Addends, Axiom, require_axiom
from .catalog import GRADED
from .expressions import parse_axioms
from .features.features import MAX_DEPTH, Features, has_scores, require_hits
from .graded.glosses import light_words, near_pairs
from .graded.semantic import SOFT_TF, SYNONYM, UsesVectors
from .grades import GradedRule, as_graded, grade_columns
from .kwiksort import check_pivot, kwiksort
from .weights import BUILT_IN_WEIGHTS, read_axioms

DEFAULT_DEPTH = 100
DEFAULT_AXIOMS = read_axioms(BUILT_IN_WEIGHTS)


class Contribution(NamedTuple):
    """What one axiom does for one hit."""

    axiom: str
    weight: float
    grade: float
    score: float  # weight × grade
    places: int  # how much lower the hit would rank without this axiom


class Move(NamedTuple):
    """Why a hit has its new score, which is the sum of its parts' scores. Ranks count from 1."""

    id: str
    rank: int
    original_rank: int
    score: float
    parts: list[Contribution]
    near: tuple[tuple[str, str], ...] = ()  # query words that the hit lacks, and its words that stood in
    light: tuple[str, ...] = ()  # query words that counted little

    def __str__(self) -> str:
        width = max((len(part.axiom) for part in self.parts), default=0)
        lines = [f"{self.score:.4f} after re-ranking, the sum of"]
        for axiom, weight, grade, score, places in self.parts:
            effect = f"  {'up' if places > 0 else 'down'} {abs(places)}" if places else ""
            if score or places:
                lines.append(
                    f"{score:+9.4f}  {axiom:<{width}}  {grade:.3f} × {weight:<5.4g}{effect}".rstrip()
                )
        if self.near:
            lines.append(f"near words: {', '.join(f'{asked} ≈ {held}' for asked, held in self.near)}")
        if self.light:
            lines.append(f"counted little: {', '.join(self.light)}")
        return "\n".join(lines)


def rerank(
    hits: Hits,
    axioms: Axiom | str | None = None,
    depth: int = DEFAULT_DEPTH,
    *,
    pivot: str = "middle",
    seed: int = 0,
) -> Hits:
    """The first `depth` hits in the order that the axioms prefer, followed by the rest as they were.

    A weighted sum of graded axioms, as the default is, gives each hit a new score. Any other axiom is
    sorted by KwikSort, and scores stay with the ranks: the new first hit gets the highest, and so on.
    """
    top = _top(hits, depth)
    axiom = _axiom(axioms)
    ranks = np.arange(len(hits))
    addends = axiom.addends()
    if addends is None:
        ranks[: len(top)] = kwiksort(axiom.preferences(top), pivot, seed)
        scores = np.sort(hits.scores)[::-1] if has_scores(hits) else len(hits) - np.arange(len(hits))
    else:
        check_pivot(pivot, seed)
        totals = _total(*_graded(Features(top), addends)[1:])
        ranks[: len(top)] = _order(totals)
        rest = _beyond(hits, len(top), totals.min()) if len(hits) > len(top) else totals[:0]
        scores = np.concatenate([totals[ranks[: len(top)]], rest])
    return hits.take(ranks, strictly_decreasing(scores, np.float64))


def explain_rerank(hits: Hits, axioms: Axiom | str | None = None, depth: int = DEFAULT_DEPTH) -> list[Move]:
    """For each of the first `depth` hits of `rerank(hits, axioms, depth)`, what each axiom did for it."""
    top = _top(hits, depth)
    addends = _axiom(axioms).addends()
    if addends is None:
        raise UsageError("only a weighted sum of graded axioms has parts; Wins(A) grades any axiom A")
    features = Features(top)
    rules, grades, weights = _graded(features, addends)
    totals = _total(grades, weights)
    names = [rule.text for rule in rules]
    order = _order(totals)
    others = 1 - np.eye(len(weights))
    without = [_order(_total(grades, weights * kept)).argsort() for kept in others]
    places = np.reshape(without, grades.T.shape) - order.argsort()
    moves: list[Move] = []
    table = next((rule.table for rule in rules if isinstance(rule, UsesVectors)), None) if top else None
    light = light_words(features, table) if table else ()
    has_near = any(isinstance(rule, SOFT_TF | SYNONYM) for rule in rules)
    scores = strictly_decreasing(totals[order], np.float64)
    for row, score in zip(order.tolist(), scores.tolist(), strict=True):
        columns = weights, grades[row], weights * grades[row], places[:, row]
        parts = list(map(Contribution, names, *(column.tolist() for column in columns)))
        near = near_pairs(features, table, row) if table and has_near else ()
        moves.append(Move(top.ids[row], len(moves) + 1, row + 1, score, parts, near, light))
    return moves


def feature_matrix(hits: Hits, axioms: Iterable[Axiom | str] | Axiom | str | None = None) -> F64:
    """A row for each hit and a column for each axiom, by default those of `GRADED`, for learning to rank."""
    axioms = [axioms] if isinstance(axioms, Axiom | str) else axioms
    chosen = [kind() for kind in GRADED.values()] if axioms is None else map(_axiom, axioms)
    return grade_columns(Features(hits), chosen)


def _top(hits: Hits, depth: int) -> Hits:
    return require_hits(hits)[: check_count("depth", depth, 1, MAX_DEPTH)]


def _axiom(axioms: Axiom | str | None) -> Axiom:
    if axioms is None:
        return DEFAULT_AXIOMS
    return parse_axioms(axioms) if isinstance(axioms, str) else require_axiom(axioms)


def _graded(features: Features, addends: Addends) -> tuple[list[GradedRule], F64, F64]:
    """The axioms that count for these hits, their grades, and their weights."""
    rules: list[GradedRule] = []
    weights: list[float] = []
    for weight, given in addends:
        share, rule = as_graded(given).resolved(features) if features.size else (1, as_graded(given))
        if rule is not given and rule in rules:
            weights[rules.index(rule)] += share * weight
        elif share:
            rules.append(rule)
            weights.append(share * weight)
    return rules, grade_columns(features, rules), np.array(weights)


def _beyond(hits: Hits, depth: int, lowest: float) -> F64:
    """Scores for the hits that were not re-ranked. They fall from the lowest as the first stage's do."""
    scores = hits.scores.astype(np.float64) if has_scores(hits) else np.arange(len(hits), 0.0, -1)
    last = scores[depth - 1]
    beyond: F64 = lowest - (abs(lowest) or 1) * (last - scores[depth:]) / (last - min(scores.min(), 0) or 1)
    return beyond


def _total(grades: F64, weights: F64) -> F64:
    """Not a matrix product, which may round equal rows differently."""
    totals: F64 = (grades * weights).sum(axis=1)
    return totals


def _order(scores: F64) -> I64:
    return np.argsort(-scores, kind="stable")
