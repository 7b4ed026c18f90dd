"""Why one document is above another, axiom by axiom."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from axiomsearch.axioms import ORIG, Axiom, Features
from axiomsearch.axioms.features import require_hits
from axiomsearch.engine import Hits
from axiomsearch.engine.documents import id_text
from axiomsearch.engine.errors import UsageError

from .agreement import Choice, choose_axioms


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
    ranks = np.array([_rank(require_hits(hits), id_text(id)) for id in (first, second)])
    if ranks[0] == ranks[1]:
        raise UsageError("name two different documents")
    features = Features(hits.take(np.sort(ranks)))  # ORIG reads the order
    i, j = np.argsort(ranks).tolist()
    one, other = (
        Side(features.hits.ids[side], int(rank) + 1, _plain(hits.scores[rank]))
        for side, rank in zip((i, j), ranks, strict=True)
    )
    verdicts = []
    for name, axiom in choose_axioms(axioms, features.hits).items():
        values = {label: (_plain(row[i]), _plain(row[j])) for label, row in axiom.evidence(features).items()}
        if ORIG.label in values:
            values[ORIG.label] = one.rank, other.rank  # among all hits, not just these two
        preference = axiom.matrix(features)[i, j].item()
        verdicts.append(Verdict(name, axiom.description, preference, values, _unmet(axiom, features)))
    return PairExplanation(hits.query.text, one, other, verdicts)


def _rank(hits: Hits, id: str) -> int:
    (doc,) = hits.statistics.numbers([id])
    if doc < 0:
        raise UsageError(f"no document has the id {id!r:.60}")
    if doc not in hits.docs:
        raise UsageError(f"the document {id!r:.60} is not among the {len(hits):,} hits of this query")
    return int(np.argmax(hits.docs == doc))


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _unmet(axiom: Axiom, features: Features) -> str | None:
    precondition = getattr(axiom, "precondition", None)
    if precondition is None or precondition.holds(features)[0, 1]:
        return None
    return repr(precondition).removesuffix("()")
