"""Scoring formulas. Each is written once, in NumPy, and chosen per query."""

from .bm25 import BM25, BM25Plus, Robertson
from .fields import BM25F
from .scorer import Scorer
from .spec import parse_scorer

__all__ = ["BM25", "BM25F", "BM25Plus", "Robertson", "Scorer", "parse_scorer"]
