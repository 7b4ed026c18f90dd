"""The weights of a query's terms."""

import numpy as np

from ..index.snapshot import Snapshot
from ..jit.arrays import F64
from ..scoring import Scorer, checked
from ..scoring.spec import BUILT_IN
from ..statistics import Frequencies

# NumPy takes as long to start on one query's terms as to weigh this many.
_TERMS_PER_CALL = 500


class Weigher:
    """A built-in scorer's weight depends on df alone. One that is much used gets a table of them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._latest: tuple[Scorer | None, int, F64 | None] = None, 0, None  # with its calls and its table

    def weights(self, scorer: Scorer, terms: Frequencies) -> F64:
        latest, calls, table = self._latest
        if scorer is latest and table is not None:
            return table[terms.df]
        if not scorer.is_separable:
            return np.ones(len(terms.df))
        calls = calls + 1 if scorer is latest else 0
        documents = self._snapshot.totals.documents
        if calls * _TERMS_PER_CALL > documents and type(scorer) in BUILT_IN:
            every = np.arange(documents + 1)
            self._latest = scorer, calls, self._computed(scorer, Frequencies(every, every))
        else:
            self._latest = scorer, calls, None
        return self._computed(scorer, terms)

    def _computed(self, scorer: Scorer, terms: Frequencies) -> F64:
        if 0 in terms.df[:64].tolist() or len(terms.df) > 64:  # scorers are promised that no df is zero
            terms = Frequencies(np.maximum(terms.df, 1), np.maximum(terms.cf, 1))
        return np.ascontiguousarray(checked.weight(scorer, terms, self._snapshot), np.float64)
