"""Tests a scorer against the retrieval constraints."""

from .diagnosis import Collection, Finding, diagnose

__all__ = ["Collection", "Finding", "diagnose"]
