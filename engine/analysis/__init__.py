"""Text to terms. Documents, queries and highlights all pass through here."""

from .analyzer import ANALYZERS, Analysis, Analyzer, Scanned, Token, get_analyzer
from .standard import COMPOUND, PART, WORD

__all__ = [
    "ANALYZERS",
    "COMPOUND",
    "PART",
    "WORD",
    "Analysis",
    "Analyzer",
    "Scanned",
    "Token",
    "get_analyzer",
]
