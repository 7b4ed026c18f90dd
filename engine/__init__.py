"""Text to ranked hits."""

from .analysis import Analyzer, get_analyzer
from .api import Index
from .errors import AxiomSearchError
from .hits import Hit, Hits
from .index.schema import Changes
from .index.storage import is_index
from .scoring import BM25, BM25F, BM25Plus, Robertson, Scorer, parse_scorer
from .statistics import Statistics
from .texts import TextStatistics

__all__ = [
    "BM25",
    "BM25F",
    "Analyzer",
    "AxiomSearchError",
    "BM25Plus",
    "Changes",
    "Hit",
    "Hits",
    "Index",
    "Robertson",
    "Scorer",
    "Statistics",
    "TextStatistics",
    "get_analyzer",
    "is_index",
    "parse_scorer",
]
