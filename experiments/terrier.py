"""PyTerrier transformers. They need the extra `pyterrier`, and no Java."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from axiomsearch.axioms import DEFAULT_DEPTH, Axiom, parse_axioms, rerank
from axiomsearch.engine import Hits, Query, Scorer, Searchable, Statistics, TextStatistics, open_collection
from axiomsearch.engine.documents import field_text, field_value, id_text
from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.results.scores import strictly_decreasing

from .files.runs import ranked
from .outside import as_hits, examples
from .ranker import Ranker

try:
    import pandas as pd
    import pyterrier as pt
except ImportError as error:
    raise ImportError("the PyTerrier transformers need: pip install '.[pyterrier]'") from error

_WEIGHTED = re.compile(r"(.+)\^(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
_OPERATOR = re.compile(r"(?<!\S)#(?:combine|syn|band|base64|prefix|fuzzy|uw\d+|ow\d+|1)(?::\S*?)?\(")
_NO_PIPELINE = "applypipeline:off"  # Terrier's query expansion starts with it


class Retriever(pt.Transformer):  # type: ignore[misc]
    """Queries to their best `k` results. `metadata` names stored fields to add as columns.

    `drop_self` and `by_document` are as for `Ranker`.
    """

    def __init__(
        self,
        index: Searchable | str | os.PathLike[str],
        scorer: Scorer | str | None = None,
        k: int = 1000,
        metadata: Iterable[str] = (),
        *,
        drop_self: bool | None = None,
        by_document: bool = True,
    ) -> None:
        self.index = index if isinstance(index, Searchable) else open_collection(index)
        self.scorer = scorer
        self.k = k
        self.drop_self = drop_self
        self.by_document = by_document
        names = [metadata] if isinstance(metadata, str) else metadata
        self.metadata = [name for name in names if name != "docno"]  # which is always there
        if taken := {"qid", "query", "score", "rank"}.intersection(self.metadata):
            raise UsageError(f"metadata cannot replace the column {min(taken)}")

    def transform(self, queries: pd.DataFrame) -> pd.DataFrame:
        needed = "query_toks" if "query_toks" in queries else "query"
        pt.validate.query_frame(queries, extra_columns=[needed], context=self)
        ranker = Ranker(self.scorer, drop_self=self.drop_self, by_document=self.by_document)
        topics: Any = [(row["qid"], _query(row)) for row in queries.to_dict("records")]
        found = [hits for _, hits in ranker.run(self.index, topics, self.k)]
        rows = np.repeat(np.arange(len(found)), np.array([len(hits) for hits in found], np.int64))
        results = _ranked(queries.iloc[rows], found).assign(docno=[id for hits in found for id in hits.ids])
        for name in self.metadata:
            results[name] = self._column(name, found)
        return results

    def _column(self, name: str, found: list[Hits]) -> list[Any]:
        """A searched field as its text, and any other as it is stored."""
        documents = [document for hits in found for document in hits.documents]
        if name in self.index.fields:
            return [field_text(document, name) for document in documents]
        values = [field_value(document, name) for document in documents]
        if values and all(value is None for value in values) and not self.index.value_counts(name):
            raise UsageError(f"no document has a value in the field {name!r:.60}")
        return values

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
        rows = []
        reranked = []
        for _, group in results.groupby("qid", sort=False):
            row_of = dict(zip(map(id_text, group["docno"]), group.index, strict=True))
            if len(row_of) < len(group):
                raise InputError(
                    f"the results of the query {group['query'].iloc[0]!r:.60} list a document twice"
                )
            ids, scores = ranked(dict(zip(row_of, group["score"], strict=True)))
            hits = self._hits(results.loc[[row_of[id] for id in ids]], ids, scores)
            reranked.append(rerank(hits, self.axioms, self.depth))
            order = [ids[doc] for doc in reranked[-1].docs] if self.index is None else reranked[-1].ids
            rows += [row_of[id] for id in order]
        return _ranked(results.iloc[rows], reranked)

    def _hits(self, group: pd.DataFrame, ids: list[str], scores: Any) -> Hits:
        query = _query(group.iloc[0].to_dict())
        if self.index is None:
            texts = TextStatistics(group["text"].tolist())
            return Hits(texts, Query.of(query, texts.analyzer), np.arange(len(ids)), scores)
        statistics = self.index.statistics if isinstance(self.index, Searchable) else self.index
        hits, missing = as_hits(statistics, Query.of(query, statistics.analyzer), ids, scores)
        if missing:
            raise InputError(f"the index lacks {len(missing):,} of the results ({examples(missing)})")
        return hits

    def __repr__(self) -> str:
        return f"Reranker({self.axioms or ''})"


def _query(row: Mapping[str, Any]) -> str | dict[str, float]:
    """Plain text, or the weights that PyTerrier's rewriters give as `query_toks` or as `solar^0.9`."""
    if isinstance(row.get("query_toks"), Mapping):
        return dict(row["query_toks"])
    text = row.get("query")
    if not isinstance(text, str):
        raise InputError(f"the query of the topic {row['qid']!r:.40} must be a string, not {text!r:.40}")
    if operator := _OPERATOR.search(text):
        raise UsageError(f"Terrier's operator {operator[0]!r:.40} is not supported; use words and weights")
    words = [word for word in text.split() if word != _NO_PIPELINE]
    matches = list(map(_WEIGHTED.fullmatch, words))
    if not any(matches):
        return text.replace(_NO_PIPELINE, "")
    weights: dict[str, float] = {}
    for word, match in zip(words, matches, strict=True):
        term, weight = (match[1], float(match[2])) if match else (word, 1.0)
        weights[term] = weights.get(term, 0) + weight
    return weights


def _ranked(rows: pd.DataFrame, rankings: list[Hits]) -> pd.DataFrame:
    """Ranks count from 0. Scores strictly decrease, so that evaluators keep our order."""
    scores = np.concatenate(
        [np.empty(0), *(strictly_decreasing(hits.scores, np.float32) for hits in rankings)]
    )
    ranks = np.concatenate([np.arange(0), *(np.arange(len(hits)) for hits in rankings)])
    return rows.reset_index(drop=True).assign(score=scores, rank=ranks)
