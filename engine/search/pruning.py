"""Runs the pruning kernels over a batch of queries."""

from array import array
from functools import cached_property
from itertools import pairwise
from operator import is_
from typing import Any

import numpy as np

from ..arrays import F32, I64, U8
from ..index.layout import Entries, Positions
from ..index.snapshot import Snapshot
from ..jit import Table
from ..scoring import Scorer
from . import driver
from .batch import Needs
from .conjunction import FieldNumbers, Requirements
from .plan import Lists, Queries
from .prepared import ScorerTables, lists_of, scorer_tables, scratch_for

Ranked = list[tuple[I64, F32]]

_NO_ROWS: Table[Any] = Table([])
_KEPT_SCORERS = 8
_HITS_PER_CALL = 1 << 20  # bounds the buffers of one kernel call


class Pruner:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._tables: list[tuple[Scorer, list[Any], ScorerTables]] = []

    @cached_property
    def _lists(self) -> Table[Lists]:
        return Table(lists_of(part.segment) for part in self._snapshot.parts)

    @cached_property
    def _for_phrases(self) -> tuple[Table[Positions], Table[Entries], Table[FieldNumbers]]:
        segments = [part.segment for part in self._snapshot.parts]
        return (
            Table(segment.sections(Positions) for segment in segments),
            Table(segment.sections(Entries) for segment in segments),
            Table(map(FieldNumbers, self._snapshot.field_numbers)),
        )

    def scope(self, scorer: Scorer, allowed: U8) -> driver.Scope:
        for known, state, tables in self._tables:
            # A user's scorer may have had a parameter set since.
            if (known is scorer or known == scorer) and all(map(is_, state, vars(known).values())):
                return driver.Scope(self._lists, *tables, allowed)
        tables = scorer_tables(self._snapshot, scorer)
        self._tables = [(scorer, list(vars(scorer).values()), tables), *self._tables[: _KEPT_SCORERS - 1]]
        return driver.Scope(self._lists, *tables, allowed)

    def rank(
        self, scope: driver.Scope, queries: Queries, needs: Needs | None, k: int, use_wand: bool
    ) -> Ranked:
        count, share = len(queries.starts) - 1, max(1, _HITS_PER_CALL // k)
        if share >= count:
            return self._call(scope, queries, needs, k, use_wand)
        shares = (
            queries._replace(starts=queries.starts[at : at + share + 1]) for at in range(0, count, share)
        )
        return [hits for some in shares for hits in self._call(scope, some, needs, k, use_wand)]

    def _call(
        self, scope: driver.Scope, queries: Queries, needs: Needs | None, k: int, use_wand: bool
    ) -> Ranked:
        room = (len(queries.starts) - 1) * k
        ends: Any = array("q", bytes(8 * len(queries.starts)))
        docs, scores = np.empty(room, np.int64), np.empty(room, np.float32)
        arguments = scope, queries, scratch_for(len(queries.df), k), k, driver.Results(ends, docs, scores)
        if needs:
            tables = self._for_phrases if len(needs.phrases) else (_NO_ROWS, _NO_ROWS, _NO_ROWS)
            driver.search_conjunctions(*arguments, Requirements(*needs, *tables))
        else:
            (driver.search_wand if use_wand else driver.search_maxscore)(*arguments)
        return [(docs[start:end], scores[start:end]) for start, end in pairwise(ends)]
