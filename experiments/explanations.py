"""Why one document is above another, axiom by axiom."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from axiomsearch.axioms import DEFAULT_DEPTH, ORIG, Axiom, Features
from axiomsearch.axioms.features.features import require_hits
from axiomsearch.engine import Hits
from axiomsearch.engine.documents import id_text
from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import I64

from .agreement import Choice, choose_axioms
from .passages import by_document, held


@dataclass(frozen=True)
class Side:
    id: str
    rank: int  # from 1
    score: float | None


@dataclass(frozen=True)
class Verdict:
    axiom: str
    description: str
    preference: float  # > 0 prefers the first document, < 0 the second
    values: dict[str, tuple[Any, Any]]  # of the first and of the second; None where there is no finite one
    unmet: str | None  # the precondition that made the axiom abstain


@dataclass(frozen=True)
class PairExplanation:
    """Plain data throughout: `dataclasses.asdict` makes it fit for JSON."""

    query: str
    first: Side
    second: Side
    verdicts: list[Verdict]


def explain_pair(hits: Hits, first: str, second: str, axioms: Choice = None) -> PairExplanation:
    """What each axiom says of the two hits with these ids, and the values that it looked at."""
    ids = [id_text(first), id_text(second)]
    if (require_hits(hits).statistics.numbers(ids) < 0).any():  # a document that was cut into passages
        hits = by_document(hits, ids)
    ranks = np.array([_rank(hits, id) for id in ids])
    if ranks[0] == ranks[1]:
        raise UsageError("name two different documents")
    one, other = (Side(hits[r : r + 1].ids[0], r + 1, _plain(hits.scores[r])) for r in ranks.tolist())
    # A graded axiom sees the two among the hits that re-ranking would.
    pair = _view(hits, ranks, 0)
    among = _view(hits, ranks, DEFAULT_DEPTH)
    verdicts = []
    for name, axiom in choose_axioms(axioms, pair[0].hits).items():
        features, i, j = among if axiom.reads_list else pair
        values = {label: (_plain(row[i]), _plain(row[j])) for label, row in axiom.evidence(features).items()}
        if ORIG.label in values:
            values[ORIG.label] = one.rank, other.rank  # among all hits, not just these two
        preference = axiom.matrix(features)[i, j].item()
        verdicts.append(Verdict(name, axiom.description, preference, values, _unmet(axiom, pair[0])))
    return PairExplanation(hits.query.text, one, other, verdicts)


def _view(hits: Hits, ranks: I64, depth: int) -> tuple[Features, int, int]:
    """The first `depth` hits and the two, in order since ORIG reads it, and where the two are."""
    kept = np.union1d(np.arange(min(depth, len(hits))), ranks)
    i, j = kept.searchsorted(ranks).tolist()
    return Features(hits.take(kept)), i, j


def _rank(hits: Hits, id: str) -> int:
    if not (docs := held(hits.statistics, [id]).get(id)):
        raise UsageError(f"no document has the id {id!r:.60}")
    if not (is_own := np.isin(hits.docs, docs)).any():
        raise UsageError(f"the document {id!r:.60} is not among the {len(hits):,} hits of this query")
    return int(is_own.argmax())


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _unmet(axiom: Axiom, features: Features) -> str | None:
    precondition = getattr(axiom, "precondition", None)
    if precondition is None or precondition.holds(features)[0, 1]:
        return None
    return repr(precondition).removesuffix("()")
