"""Scoring formulas. Each is written once, in NumPy, and chosen per query."""

from .scorer import Scorer
from .spec import SCORERS, as_scorer, parse_scorer

__all__ = ["SCORERS", "Scorer", "as_scorer", "parse_scorer"]
