"""Partitions the pruning kernels over a batch of queries."""

from array import array
from collections.abc import Hashable
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np

from ..index.codes import all_matches
from ..index.format.layout import Extents, Positions, StopWords
from ..index.snapshot import Snapshot
from ..jit import Table
from ..jit.arrays import F32, I64, U8
from ..recent import Recent
from ..scoring import Scorer, checked
from ..scoring.spec import BUILT_IN, IMMUTABLE
from ..scoring.state import plain_state
from ..statistics import Matches
from .kernels import driver
from .kernels.conjunction import FieldNumbers, Required, Requirements
from .kernels.state import PostingLists, QueryTerms
from .tables import ScorerTables, lists_of, scorer_tables, scratch_for

Ranked = list[tuple[I64, F32]]

_NO_ROWS: Table[Any] = Table([])
_KEPT_SCORERS = 8
_SAMPLED_CODES = 256
_HITS_PER_CALL = 1 << 20  # bounds the buffers of one kernel call


class Pruner:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._tables: Recent[ScorerTables] = Recent(_KEPT_SCORERS)
        self._latest: tuple[Scorer | None, ScorerTables | None] = (
            None,
            None,
        )  # spares a single search the hashing

    @cached_property
    def _lists(self) -> Table[PostingLists]:
        return Table(lists_of(part.segment) for part in self._snapshot.parts)

    @cached_property
    def _for_phrases(self) -> tuple[Table[Positions], Table[StopWords], Table[Extents], Table[FieldNumbers]]:
        segments = [part.segment for part in self._snapshot.parts]
        return (
            Table(segment.whole(Positions) for segment in segments),
            Table(segment.stop_words(is_whole=True) for segment in segments),
            Table(segment.whole(Extents) for segment in segments),
            Table(map(FieldNumbers, self._snapshot.field_numbers)),
        )

    @cached_property
    def _sample(self) -> Matches:
        return all_matches(self._snapshot, _SAMPLED_CODES)[1]

    def _saturations(self, scorer: Scorer) -> tuple[I64, F32]:
        starts, matches = all_matches(self._snapshot)
        return starts, checked.saturation(scorer, matches, self._snapshot).astype(np.float32)

    def _key(self, scorer: Scorer) -> Any:
        """None if only the saturations themselves tell this scorer from another of its class."""
        state = plain_state(scorer)
        if state is None or type(scorer) in BUILT_IN:
            return state
        # A user's formula may also read a global or its class, which a sample of its values shows.
        sample = self._sample._replace(tf=self._sample.tf.copy(), length=self._sample.length.copy())
        return state, checked.saturation(scorer, sample, self._snapshot).tobytes()

    def scope(self, scorer: Scorer, allowed: U8) -> driver.Scope:
        latest, tables = self._latest
        if scorer is not latest or tables is None:
            tables = self._tables_of(scorer)
            if type(scorer) in BUILT_IN:  # it is frozen, and reads nothing else
                self._latest = scorer, tables
        return driver.Scope(self._lists, *tables, allowed)

    def _tables_of(self, scorer: Scorer) -> ScorerTables:
        """A key is equal only for scorers of one class that give the same saturations."""
        key: Any = scorer if type(scorer) in IMMUTABLE else self._key(scorer)
        saturations = None
        if key is None:
            saturations = self._saturations(scorer)
            key = saturations[1].tobytes()

        def tables() -> ScorerTables:
            return scorer_tables(self._snapshot, *(saturations or self._saturations(scorer)))

        return self._tables.get(cast(Hashable, (type(scorer), key)), tables)

    def rank(
        self, scope: driver.Scope, queries: QueryTerms, required: Required | None, k: int, use_wand: bool
    ) -> Ranked:
        count = len(queries.starts) - 1
        share = max(1, _HITS_PER_CALL // k)
        if share >= count:
            return self._call(scope, queries, required, k, use_wand)
        shares = (
            queries._replace(starts=queries.starts[at : at + share + 1]) for at in range(0, count, share)
        )
        return [hits for some in shares for hits in self._call(scope, some, required, k, use_wand)]

    def _call(
        self, scope: driver.Scope, queries: QueryTerms, required: Required | None, k: int, use_wand: bool
    ) -> Ranked:
        room = (len(queries.starts) - 1) * k
        ends: Any = array("q", bytes(8 * len(queries.starts)))
        docs, scores = np.empty(room, np.int64), np.empty(room, np.float32)
        arguments = scope, queries, scratch_for(len(queries.df), k), k, driver.HitArrays(ends, docs, scores)
        if required is not None:
            tables = self._for_phrases if len(required.phrases) else (_NO_ROWS, _NO_ROWS, _NO_ROWS, _NO_ROWS)
            driver.search_conjunctions(*arguments, Requirements(required, *tables))
        else:
            (driver.search_wand if use_wand else driver.search_maxscore)(*arguments)
        return [(docs[start:end], scores[start:end]) for start, end in pairwise(ends)]
