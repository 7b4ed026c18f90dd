"""What a scorer is."""

from typing import ClassVar

import numpy as np

from ..jit.arrays import F64
from ..parameters import Specified
from ..statistics import Frequencies, Matches, Statistics


class Scorer(Specified):
    """A document's score is the sum, over the query's terms that it holds, of weight × saturation.

    Override those two, and every search algorithm can prune for the scorer. A formula that does not
    split this way overrides `term_scores` instead, and is run exhaustively. As a dataclass,
    a scorer prints with its parameters, and they can be tuned.
    """

    unused_parameters: ClassVar[tuple[str, ...]] = ()  # inherited parameters that would change no score

    def weight(self, terms: Frequencies, statistics: Statistics) -> F64:
        """For each term: its importance, such as an IDF. No df is zero."""
        return np.ones(len(terms.df))

    def saturation(self, matches: Matches, statistics: Statistics) -> F64:
        """For each match: how much it counts, whatever the term."""
        return np.ones(len(matches.tf))

    def term_scores(self, term: Frequencies, matches: Matches, statistics: Statistics) -> F64:
        """What one term adds to each document that holds it. Fit to `matches.population or matches`."""
        return self.weight(term, statistics) * self.saturation(matches, statistics)

    def absent_scores(self, term: Frequencies, lengths: F64, statistics: Statistics) -> F64 | None:
        """What one term adds to hits of these lengths that lack it, if that is not nothing."""
        return None

    def field_shares(self, matches: Matches, statistics: Statistics) -> F64:
        """For each entry of `matches.by_field()`, its claim on its match's score, on any scale."""
        return matches.by_field().tf

    @property
    def is_separable(self) -> bool:
        kind = type(self)
        return kind.term_scores is Scorer.term_scores and kind.absent_scores is Scorer.absent_scores

    def check_fields(self, fields: tuple[str, ...]) -> None:
        """Raise `UsageError` if the scorer cannot be used with an index of these fields."""
