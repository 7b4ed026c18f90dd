"""The run of any system, as hits in our collection."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axiomsearch.engine import Hits, Query, Searchable, Statistics
from axiomsearch.engine.errors import InputError

from .files.given import aligned, as_run, as_topics
from .files.runs import Run, ranked
from .own_documents import Judged, own_documents, without_own
from .passages import DocumentHits, best_passages, by_document, passages


class Rankings(dict[str, Hits]):
    """The hits of each topic, and what `skip_missing` left out."""

    def __init__(self) -> None:
        self.missing_topics: list[str] = []  # in the run, but without a query
        self.missing_documents: list[tuple[str, str]] = []  # topic and id: in the run, but not indexed

    def problems(self) -> list[str]:
        """A sentence on each kind of mismatch."""
        ids = list(dict.fromkeys(id for _, id in self.missing_documents))
        kinds = ("topics file", "topics", self.missing_topics), ("index", "documents", ids)
        return [
            f"the {holder} lacks {len(missing):,} of the run's {kind} ({examples(missing)})"
            for holder, kind, missing in kinds
            if missing
        ]


def examples(ids: Collection[str]) -> str:
    return ", ".join([f"{id!r:.60}" for id in list(ids)[:3]] + ["..."] * (len(ids) > 3))


def as_hits(
    statistics: Statistics, query: Query | str, ids: list[str], scores: NDArray[np.floating[Any]]
) -> tuple[Hits, list[str]]:
    """These documents in this order, and the ids of those that the collection lacks."""
    docs = statistics.numbers(ids)
    if cut := passages(statistics, (ids[rank] for rank in np.flatnonzero(docs < 0))):
        best = best_passages(statistics, query, cut)
        docs = np.array([best.get(id, doc) for id, doc in zip(ids, docs.tolist(), strict=True)], np.int64)
    kept = np.flatnonzero(docs >= 0)
    hits = Hits(statistics, query, docs[kept], scores[kept])
    missing = [ids[rank] for rank in np.flatnonzero(docs < 0)]
    return DocumentHits(hits, [ids[rank] for rank in kept]) if cut else hits, missing


def without_own_documents(
    rankings: Mapping[str, Hits], qrels: Judged | None, drop_self: bool | None
) -> dict[str, Hits]:
    """Each topic's hits without its own document, as in `Ranker`."""
    own = {}
    for statistics in {hits.statistics for hits in rankings.values()}:
        topics = {id: hits.query for id, hits in rankings.items() if hits.statistics is statistics}
        own.update(own_documents(statistics, topics, qrels, drop_self))
    return {topic: without_own(hits, own.get(topic)) for topic, hits in rankings.items()}


def as_judged(rankings: Mapping[str, Hits], qrels: Judged | None, drop_self: bool | None) -> dict[str, Hits]:
    """The hits that count: none of a topic's own document, and documents where those are judged."""
    kept = without_own_documents(rankings, qrels, drop_self)
    return kept if qrels is None else {id: by_document(hits, qrels.get(id, ())) for id, hits in kept.items()}


def match_run(
    index: Searchable | Statistics,
    topics: Mapping[str, str],
    run: Mapping[str, Mapping[str, float]],
    skip_missing: bool = False,
) -> Rankings:
    """Each topic's documents as hits, in trec_eval's order. One that was cut up is read at its best passage.

    A topic without a query or a document that is not indexed is an error, unless `skip_missing`.
    """
    statistics = index.statistics if isinstance(index, Searchable) else index
    has_scores = not isinstance(run, Run) or run.has_scores
    rankings = Rankings()
    topics = as_topics(topics)
    for topic, ranking in aligned(as_run(run), topics).items():
        if topic not in topics:
            rankings.missing_topics.append(topic)
            continue
        ids, scores = ranked(ranking)
        shown = scores if has_scores else np.full(len(ids), np.nan)
        rankings[topic], missing = as_hits(statistics, topics[topic], ids, shown)
        rankings.missing_documents += [(topic, id) for id in missing]
    if problems := ", and ".join(rankings.problems()):
        if not any(rankings.values()):
            raise InputError(f"nothing in the run matches: {problems}")
        if not skip_missing:
            raise InputError(f"{problems}; --skip-missing (in Python, skip_missing=True) leaves them out")
    return rankings
