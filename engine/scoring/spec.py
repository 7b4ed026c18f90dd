"""Scorers as text, such as `bm25:k1=0.9,b=0.4`."""

from functools import lru_cache

from ..errors import UsageError
from .bm25 import BM25, BM25Plus, Robertson
from .fields import BM25F
from .scorer import Scorer

SCORERS: dict[str, type[Scorer]] = {kind.name: kind for kind in (BM25, Robertson, BM25Plus, BM25F)}

_MAX_SPEC = 100_000


def as_scorer(scorer: Scorer | str) -> Scorer:
    if isinstance(scorer, Scorer):
        return scorer
    if not isinstance(scorer, str):
        raise UsageError(f"a scorer is a Scorer or a spec such as 'bm25:k1=0.9', not {scorer!r:.60}")
    return parse_scorer(scorer)


@lru_cache(maxsize=256)
def parse_scorer(spec: str) -> Scorer:
    if len(spec) > _MAX_SPEC:
        raise UsageError(f"a scorer spec may have at most {_MAX_SPEC} characters")
    name, _, rest = spec.partition(":")
    kind = SCORERS.get(name.strip().lower())
    if kind is None:
        raise UsageError(f"unknown scorer {name.strip()!r:.60}; choose from {', '.join(SCORERS)}")
    parameters: dict[str, float] = {}
    for item in filter(str.strip, rest.split(",")):
        key, _, value = (piece.strip() for piece in item.rpartition("="))
        key = "delta" if key == "δ" else key
        if key in parameters:
            raise UsageError(f"the scorer {spec!r:.80} gives {key!r:.40} twice")
        try:
            parameters[key] = float(value if key else "")
        except ValueError:
            raise UsageError(f"{item.strip()!r:.60} in the scorer {spec!r:.80} is not name=number") from None
    return kind.from_parameters(parameters)
