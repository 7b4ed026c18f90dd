"""Filters on stored fields."""
