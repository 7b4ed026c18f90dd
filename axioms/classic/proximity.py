"""Term proximity axioms (Hagen et al. 2016, after Tao and Zhai 2007)."""

import numpy as np

from ..features.features import Features
from ..features.positions import first_positions, groupings, pair_distances, phrase_starts
from ..pairs import Matrix, Values, close, larger
from ..rules import Rule, ValueRule

_ROUNDING = 1e-11


class _SameTerms(ValueRule):
    """Prefers the smaller value, between documents that hold the same query terms."""

    prefers_larger = False

    def decide(self, features: Features) -> Matrix:
        return super().decide(features) * features.same_terms

    def reasons(self, features: Features) -> dict[str, Values]:
        return super().reasons(features) | features.counts_by_term()


class PROX1(_SameTerms):
    """Prefer the document whose query terms stand closer together, pair by pair."""

    label = "words between query terms"

    def value(self, features: Features) -> Values:
        return features.shared(pair_distances) - features.matched * (features.matched - 1) // 2

    def decide(self, features: Features) -> Matrix:
        return super().decide(features) * ~close(features.shared(pair_distances), _ROUNDING)


class PROX2(_SameTerms):
    """Prefer the document whose query terms first occur earlier."""

    label = "sum of first positions"

    def value(self, features: Features) -> Values:
        sums: Values = first_positions(features.occurrences).sum(axis=1)
        return sums


class PROX3(_SameTerms):
    """Prefer the document in which the whole query occurs earlier as a phrase."""

    label = "position of the phrase"

    def value(self, features: Features) -> Values:
        return features.shared(phrase_starts)


class PROX4(Rule):
    """Prefer the document that groups all query terms with fewer other words, or does so more often."""

    def decide(self, features: Features) -> Matrix:
        gaps, ties, _ = features.shared(groupings)
        closer = -larger(gaps)
        return np.where(closer, closer, larger(ties))

    def reasons(self, features: Features) -> dict[str, Values]:
        gaps, ties, _ = features.shared(groupings)
        return {"other words in the closest grouping": gaps, "closest groupings": ties}


class PROX5(ValueRule):
    """Prefer the document in which all query terms are, on average, nearer to each occurrence."""

    label = "mean span of all query terms"
    prefers_larger = False

    def value(self, features: Features) -> Values:
        return features.shared(groupings).spans
