"""Topics, judgments and runs, what axioms say of them, and comparing, tuning and fusing."""

from typing import TYPE_CHECKING

from axiomsearch.engine.late import late_exports

from .ranker import Ranker

if TYPE_CHECKING:
    from .agreement import analyze, find_mistakes
    from .cluster import OnCluster, build_shards
    from .comparison import compare
    from .evaluation import Evaluator, evaluate
    from .explanations import explain_pair
    from .fusion import fuse, fuse_hits
    from .imitation import imitate
    from .learning import learn, write_features
    from .matching import match_run
    from .qrels import Qrels, read_qrels
    from .runs import Run, escape_id, read_run, unescape_id, write_run
    from .topics import read_topics
    from .tuning import tune

__getattr__ = late_exports(
    __name__,
    {
        "agreement": "analyze find_mistakes",
        "cluster": "OnCluster build_shards",
        "comparison": "compare",
        "evaluation": "Evaluator evaluate",
        "explanations": "explain_pair",
        "fusion": "fuse fuse_hits",
        "imitation": "imitate",
        "learning": "learn write_features",
        "matching": "match_run",
        "qrels": "Qrels read_qrels",
        "runs": "Run escape_id read_run unescape_id write_run",
        "topics": "read_topics",
        "tuning": "tune",
    },
)

__all__ = [
    "Evaluator",
    "OnCluster",
    "Qrels",
    "Ranker",
    "Run",
    "analyze",
    "build_shards",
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
