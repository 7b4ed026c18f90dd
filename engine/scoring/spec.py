"""The built-in scorers by name."""

from functools import lru_cache

from ..errors import UsageError
from ..parameters import parse_spec
from .adaptive import BM25Adpt
from .bm25 import ATIRE, BM1, BM11, BM15, BM25, BM25L, BM25Plus, Lucene, Robertson, TfLdpIdf
from .fields import BM25F, BM25Fields
from .models import F2EXP, F2LOG, QueryLikelihood, TfIdf, TwoPoisson
from .scorer import Scorer
from .state import copied

_BM25 = (
    BM25,
    Lucene,
    Robertson,
    ATIRE,
    BM25L,
    BM25Plus,
    BM25Adpt,
    TfLdpIdf,
    BM1,
    BM15,
    BM11,
    BM25F,
    BM25Fields,
)
_OTHERS = F2EXP, F2LOG, QueryLikelihood, TfIdf, TwoPoisson
SCORERS: dict[str, type[Scorer]] = {kind.name: kind for kind in (*_BM25, *_OTHERS)}
BUILT_IN = frozenset(SCORERS.values())
# Nothing in these can be changed, so one object serves everyone.
IMMUTABLE = frozenset(kind for kind in SCORERS.values() if not issubclass(kind, BM25F))


@lru_cache(maxsize=256)
def _parsed(spec: str) -> Scorer:
    return parse_spec(spec, SCORERS, "scorer")


def parse_scorer(spec: str) -> Scorer:
    if not isinstance(spec, str):
        raise UsageError(f"a scorer is a Scorer or a spec such as 'bm25:k1=0.9', not {spec!r:.60}")
    scorer = _parsed(spec)
    return scorer if type(scorer) in IMMUTABLE else copied(scorer)


def as_scorer(scorer: Scorer | str) -> Scorer:
    return scorer if isinstance(scorer, Scorer) else parse_scorer(scorer)


def frozen(scorer: Scorer | str) -> Scorer:
    """One that its giver cannot change any more. It may be shared, so it must not reach a user."""
    if isinstance(scorer, Scorer):
        return scorer if type(scorer) in IMMUTABLE else copied(scorer)
    return _parsed(scorer) if isinstance(scorer, str) else parse_scorer(scorer)
