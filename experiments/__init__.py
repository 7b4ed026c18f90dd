"""Topics, judgments and runs, what axioms say of them, and comparing, tuning and fusing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .matching import match_run
from .qrels import Qrels, read_qrels
from .ranker import Ranker
from .runs import Run, escape_id, read_run, unescape_id, write_run
from .topics import read_topics

if TYPE_CHECKING:
    from .agreement import analyze, find_mistakes
    from .comparison import compare
    from .evaluation import Evaluator, evaluate
    from .explanations import explain_pair
    from .fusion import fuse, fuse_hits
    from .imitation import imitate
    from .learning import learn, write_features
    from .tuning import tune

# A plain search does not pay for importing these.
_LATE = {
    "analyze": "agreement",
    "find_mistakes": "agreement",
    "explain_pair": "explanations",
    "compare": "comparison",
    "Evaluator": "evaluation",
    "evaluate": "evaluation",
    "fuse": "fusion",
    "fuse_hits": "fusion",
    "tune": "tuning",
    "imitate": "imitation",
    "learn": "learning",
    "write_features": "learning",
}


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LATE[name]}", __name__), name)


__all__ = [
    "Evaluator",
    "Qrels",
    "Ranker",
    "Run",
    "analyze",
    "compare",
    "escape_id",
    "evaluate",
    "explain_pair",
    "find_mistakes",
    "fuse",
    "fuse_hits",
    "imitate",
    "learn",
    "match_run",
    "read_qrels",
    "read_run",
    "read_topics",
    "tune",
    "unescape_id",
    "write_features",
    "write_run",
]
