"""Axioms that do not read the documents."""

import numpy as np

from .base import ValueRule
from .features import Features
from .pairs import Values


class ORIG(ValueRule):
    """Prefer the document that was ranked higher."""

    label = "rank"
    prefers_larger = False

    def value(self, features: Features) -> Values:
        return np.arange(1, features.size + 1, dtype=np.int32)
