"""Topics and runs."""

from .ranker import Ranker
from .runs import escape_id, unescape_id, write_run
from .topics import read_topics

__all__ = ["Ranker", "escape_id", "read_topics", "unescape_id", "write_run"]
