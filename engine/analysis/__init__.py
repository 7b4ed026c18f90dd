"""Text to terms. Documents, queries and highlights all pass through here."""

from .analyzer import ANALYZERS, Analysis, Analyzer, Token, get_analyzer

__all__ = ["ANALYZERS", "Analysis", "Analyzer", "Token", "get_analyzer"]
