"""Topics, judgments and runs, and what axioms say of them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .matching import match_run
from .qrels import Qrels, read_qrels
from .ranker import Ranker
from .runs import Run, escape_id, read_run, unescape_id, write_run
from .topics import read_topics

if TYPE_CHECKING:
    from .agreement import analyze, find_mistakes
    from .explanations import explain_pair

# These import the axioms, which a plain search does not pay for.
_LATE = {"analyze": "agreement", "find_mistakes": "agreement", "explain_pair": "explanations"}


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LATE[name]}", __name__), name)


__all__ = [
    "Qrels",
    "Ranker",
    "Run",
    "analyze",
    "escape_id",
    "explain_pair",
    "find_mistakes",
    "match_run",
    "read_qrels",
    "read_run",
    "read_topics",
    "unescape_id",
    "write_run",
]
