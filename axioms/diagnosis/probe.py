"""Scores of documents that do not exist: for plotting a scorer's curves, and testing its constraints."""

import numpy as np
from numpy.typing import ArrayLike

from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.scoring.scorer import Scorer
from axiomsearch.engine.statistics import FieldMatches, Frequencies, Matches, Statistics


class Probe:
    """One term in `df` documents of a collection. It occurs `burstiness` times in each, on average."""

    def __init__(self, scorer: Scorer, statistics: Statistics, df: int, burstiness: float = 2.0) -> None:
        self.scorer = scorer
        self.statistics = statistics
        self.df = df
        self.burstiness = burstiness
        self._term = Frequencies(np.array([df]), np.array([max(df, round(df * burstiness))]))
        self._field = int(np.argmax(statistics.totals.field_lengths))
        self._population = None
        if not scorer.is_separable:  # such a scorer may look at all of the term's matches
            quantiles = (np.arange(df) + 0.5) / df
            tf = 1 + np.floor(np.log(quantiles) / np.log(max(1 - 1 / burstiness, 1e-9)))  # geometric
            self._population = self._matches(tf, np.full(df, statistics.totals.mean_length))

    def _matches(self, tf: F64, lengths: F64) -> Matches:
        """Each document is one field, the collection's largest."""
        by_field = FieldMatches(np.arange(len(tf)), np.full(len(tf), self._field), tf, lengths)
        return Matches(tf, lengths, lambda: by_field, self._population)

    def __call__(self, tf: ArrayLike, length: ArrayLike) -> F64:
        """What the term adds to the score of documents with these counts, zero too, and lengths."""
        counts, lengths = np.broadcast_arrays(np.asarray(tf, np.float64), np.asarray(length, np.float64))
        scores = np.zeros(counts.shape)
        held = counts > 0
        scores[held] = self.scorer.term_scores(
            self._term, self._matches(counts[held], lengths[held]), self.statistics
        )
        absent = self.scorer.absent_scores(self._term, lengths[~held], self.statistics)
        scores[~held] = 0 if absent is None else absent
        return scores
