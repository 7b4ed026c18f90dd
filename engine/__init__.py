"""Text to ranked hits."""

from .analysis import Analyzer, get_analyzer
from .api import Index
from .errors import AxiomSearchError
from .index.health import check_index
from .index.schema import Changes
from .index.storage import is_index
from .query.query import Query
from .results.hits import Hit, Hits
from .results.texts import TextStatistics
from .scoring import SCORERS, Scorer, parse_scorer
from .scoring.adaptive import BM25Adpt
from .scoring.bm25 import ATIRE, BM1, BM11, BM15, BM25, BM25L, BM25Plus, Lucene, Robertson, TfLdpIdf
from .scoring.fields import BM25F, BM25Fields
from .scoring.models import F2EXP, F2LOG, QueryLikelihood, TfIdf, TwoPoisson
from .search.feedback import RM3, RSJ
from .searchable import Searchable, explain_hits
from .shards import Shards, open_collection
from .statistics import Statistics

__all__ = [
    "ATIRE",
    "BM1",
    "BM11",
    "BM15",
    "BM25",
    "BM25F",
    "BM25L",
    "F2EXP",
    "F2LOG",
    "RM3",
    "RSJ",
    "SCORERS",
    "Analyzer",
    "AxiomSearchError",
    "BM25Adpt",
    "BM25Fields",
    "BM25Plus",
    "Changes",
    "Hit",
    "Hits",
    "Index",
    "Lucene",
    "Query",
    "QueryLikelihood",
    "Robertson",
    "Scorer",
    "Searchable",
    "Shards",
    "Statistics",
    "TextStatistics",
    "TfIdf",
    "TfLdpIdf",
    "TwoPoisson",
    "check_index",
    "explain_hits",
    "get_analyzer",
    "is_index",
    "open_collection",
    "parse_scorer",
]
