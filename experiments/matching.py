"""The run of any system, as hits in our collection."""

from collections.abc import Collection, Mapping

import numpy as np

from axiomsearch.engine import Hits, Searchable, Statistics
from axiomsearch.engine.errors import InputError

from .runs import Run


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


def match_run(
    index: Searchable | Statistics,
    topics: Mapping[str, str],
    run: Mapping[str, Mapping[str, float]],
    skip_missing: bool = False,
) -> Rankings:
    """Each topic's documents as hits, by falling score. Equal scores keep their order.

    A topic without a query or a document that is not indexed is an error, unless `skip_missing`.
    """
    statistics = index.statistics if isinstance(index, Searchable) else index
    has_scores = not isinstance(run, Run) or run.has_scores
    rankings = Rankings()
    for topic, ranking in run.items():
        if topic not in topics:
            rankings.missing_topics.append(topic)
            continue
        ids, scores = list(map(str, ranking)), np.array(list(ranking.values()), np.float64)
        docs, order = statistics.numbers(ids), np.argsort(-scores, kind="stable")
        rankings.missing_documents += [(topic, ids[rank]) for rank in np.flatnonzero(docs < 0)]
        kept = order[docs[order] >= 0]
        shown = scores[kept] if has_scores else np.full(len(kept), np.nan)
        rankings[topic] = Hits(statistics, topics[topic], docs[kept], shown)
    if problems := ", and ".join(rankings.problems()):
        if not any(rankings.values()):
            raise InputError(f"nothing in the run matches: {problems}")
        if not skip_missing:
            raise InputError(f"{problems}; --skip-missing (in Python, skip_missing=True) leaves them out")
    return rankings
