"""Text to ranked hits."""

from .analysis import Analyzer, get_analyzer
from .errors import AxiomSearchError
from .hits import Hit, Hits
from .statistics import Statistics
from .texts import TextStatistics

__all__ = ["Analyzer", "AxiomSearchError", "Hit", "Hits", "Statistics", "TextStatistics", "get_analyzer"]
