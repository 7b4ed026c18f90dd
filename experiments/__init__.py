"""Topics, judgments and runs."""

from .qrels import Qrels, read_qrels
from .ranker import Ranker
from .runs import Run, escape_id, read_run, unescape_id, write_run
from .topics import read_topics

__all__ = [
    "Qrels",
    "Ranker",
    "Run",
    "escape_id",
    "read_qrels",
    "read_run",
    "read_topics",
    "unescape_id",
    "write_run",
]
