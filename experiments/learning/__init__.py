"""Fitting the weights of axioms."""
