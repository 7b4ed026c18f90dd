"""An existing tantivy index, as statistics for axioms."""

from .statistics import TantivyStatistics

__all__ = ["TantivyStatistics"]
