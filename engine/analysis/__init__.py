"""Text to terms. Documents, queries and highlights all pass through here."""

from .analyzer import ANALYZERS, Analysis, Analyzer, Scanned, Token, get_analyzer

__all__ = ["ANALYZERS", "Analysis", "Analyzer", "Scanned", "Token", "get_analyzer"]
