"""Hits that were sent to another process, without their index."""

import copy
import copyreg
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ..analysis import Analyzer
from ..documents import Document, field_text
from ..errors import UsageError
from ..jit.arrays import I64
from ..query.query import Query
from ..scoring import Scorer
from .hits import Hits
from .texts import TextStatistics

_NO_INDEX = "hits from another process lack their index; re-rank them where they were found"


class _Detached(TextStatistics):
    """Knows the hits' own documents, but nothing of the collection that they came from."""

    def __init__(
        self, ids: list[str], stored: list[Document], analyzer: Analyzer, fields: Sequence[str]
    ) -> None:
        super().__init__(
            [{name: field_text(d, name) for name in fields} | {"_id": n} for n, d in enumerate(stored)],
            analyzer,
            fields,
        )
        self._given_ids = ids
        self._stored = stored

    def ids(self, docs: I64) -> list[str]:
        return [self._given_ids[doc] for doc in self.checked(docs)]

    def numbers(self, ids: Sequence[str]) -> I64:
        known = {id: number for number, id in enumerate(self._given_ids)}
        return np.array([known.get(id, -1) for id in ids], np.int64)

    def documents(self, docs: I64) -> list[Document]:
        return [copy.deepcopy(self._stored[doc]) for doc in self.checked(docs)]

    def frequencies(self, terms: Sequence[str]) -> NoReturn:
        raise UsageError(_NO_INDEX)

    def term_vectors(self, docs: I64) -> NoReturn:
        raise UsageError(_NO_INDEX)


def _detached_hits(
    ids: list[str],
    documents: list[Document],
    scores: NDArray[np.floating[Any]],
    query: Query,
    scorer: Scorer | None,
    analyzer: Analyzer,
    fields: Sequence[str],
) -> Hits:
    return Hits(_Detached(ids, documents, analyzer, fields), query, np.arange(len(ids)), scores, scorer)


def _reduced(hits: Hits) -> tuple[Any, ...]:
    """A worker can return hits. They take their ids and documents along, but not the index."""
    statistics = hits.statistics
    kept = hits.ids, hits.documents, hits.scores, hits.query, hits.scorer
    return _detached_hits, (*kept, statistics.analyzer, statistics.fields)


copyreg.pickle(Hits, _reduced)
