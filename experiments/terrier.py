"""PyTerrier transformers. They need the extra `pyterrier`, and no Java."""

import os
from collections.abc import Iterable

import numpy as np

from axiomsearch.axioms import DEFAULT_DEPTH, Axiom, parse_axioms, rerank
from axiomsearch.engine import Hits, Scorer, Searchable, Statistics, TextStatistics, open_collection
from axiomsearch.engine.documents import field_text
from axiomsearch.engine.errors import InputError

from .matching import examples
from .runs import strictly_decreasing

try:
    import pandas as pd
    import pyterrier as pt
except ImportError as error:
    raise ImportError("the PyTerrier transformers need: pip install '.[pyterrier]'") from error


class Retriever(pt.Transformer):  # type: ignore[misc]
    """Queries to their best `k` results. `metadata` names stored fields to add as columns."""

    def __init__(
        self,
        index: Searchable | str | os.PathLike[str],
        scorer: Scorer | str | None = None,
        k: int = 1000,
        metadata: Iterable[str] = (),
    ) -> None:
        self.index = index if isinstance(index, Searchable) else open_collection(index)
        self.scorer, self.k = scorer, k
        self.metadata = [metadata] if isinstance(metadata, str) else list(metadata)

    def transform(self, queries: pd.DataFrame) -> pd.DataFrame:
        pt.validate.query_frame(queries, extra_columns=["query"], context=self)
        found = self.index.search_many(queries["query"].tolist(), self.k, self.scorer)
        rows = np.repeat(np.arange(len(found)), np.array([len(hits) for hits in found], np.int64))
        results = _ranked(queries.iloc[rows], found).assign(docno=[id for hits in found for id in hits.ids])
        for name in self.metadata:
            results[name] = [field_text(document, name) for hits in found for document in hits.documents]
        return results

    def __repr__(self) -> str:
        return f"Retriever({self.scorer or 'bm25'})"


class Reranker(pt.Transformer):  # type: ignore[misc]
    """Any system's results, re-ranked by axioms.

    Without an index it reads the column `text`, and each query's results are the whole collection.
    """

    def __init__(
        self,
        index: Searchable | Statistics | str | os.PathLike[str] | None = None,
        axioms: Axiom | str | None = None,
        depth: int = DEFAULT_DEPTH,
    ) -> None:
        self.index = open_collection(index) if isinstance(index, str | os.PathLike) else index
        self.axioms = parse_axioms(axioms) if isinstance(axioms, str) else axioms
        self.depth = depth

    def transform(self, results: pd.DataFrame) -> pd.DataFrame:
        needed = ["query", "score", *["text"] * (self.index is None)]
        pt.validate.result_frame(results, extra_columns=needed, context=self)
        results = results.reset_index(drop=True)
        rows, reranked = [], []
        for _, group in results.groupby("qid", sort=False):
            keys = ["score", "rank"] if "rank" in group else ["score"]
            group = group.sort_values(keys, ascending=[key == "rank" for key in keys], kind="stable")
            hits = self._hits(group)
            reranked.append(rerank(hits, self.axioms, self.depth))
            row_of = dict(zip(hits.docs.tolist(), group.index, strict=True))
            rows += [row_of[doc] for doc in reranked[-1].docs.tolist()]
        return _ranked(results.iloc[rows], reranked)

    def _hits(self, group: pd.DataFrame) -> Hits:
        query, ids = group["query"].iloc[0], group["docno"].astype(str).tolist()
        scores = group["score"].to_numpy(np.float64)
        if len(set(ids)) < len(ids):
            raise InputError(f"the results of the query {query!r:.60} list a document twice")
        if self.index is None:
            return TextStatistics(group["text"].tolist()).hits(query, scores)
        statistics = self.index.statistics if isinstance(self.index, Searchable) else self.index
        docs = statistics.numbers(ids)
        if missing := [ids[rank] for rank in np.flatnonzero(docs < 0)]:
            raise InputError(f"the index lacks {len(missing):,} of the results ({examples(missing)})")
        return Hits(statistics, query, docs, scores)

    def __repr__(self) -> str:
        return f"Reranker({self.axioms or ''})"


def _ranked(rows: pd.DataFrame, rankings: list[Hits]) -> pd.DataFrame:
    """Ranks count from 0. Scores strictly decrease, so that evaluators keep our order."""
    scores = np.concatenate([np.empty(0), *(strictly_decreasing(hits.scores) for hits in rankings)])
    ranks = np.concatenate([np.arange(0), *(np.arange(len(hits)) for hits in rankings)])
    return rows.reset_index(drop=True).assign(score=scores, rank=ranks)
