"""Axioms that give each hit a grade."""
