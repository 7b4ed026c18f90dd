"""Rankings of passages as rankings of documents, each of which stands where its best passage does."""

from collections.abc import Collection, Iterable, Sequence
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from axiomsearch.engine import BM25, Hits, Query, Statistics
from axiomsearch.engine.documents import id_text, parent_id
from axiomsearch.engine.jit.arrays import I64
from axiomsearch.engine.statistics import Frequencies, Matches

_UNREAD = 0
_WHOLE = 1


class DocumentHits(Hits):
    """Hits that have their documents' ids. In all else, each is the passage that stands for its document."""

    def __init__(self, passages: Hits, ids: list[str]) -> None:
        super().__init__(passages.statistics, passages.query, passages.docs, passages.scores, passages.scorer)
        self._ids = list(ids)

    def take(self, ranks: I64 | slice, scores: NDArray[np.floating[Any]] | None = None) -> Hits:
        taken = super().take(ranks, scores)
        ids = self.ids
        return DocumentHits(taken, [ids[rank] for rank in np.arange(len(ids))[ranks]])

    def without(self, id: str | int) -> Hits:
        return self.take(np.flatnonzero([own != id_text(id) for own in self.ids]))


class _Parents:
    """What each document of one unchanging collection was cut from. Each is read at most once."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._places = np.zeros(0, np.int32)  # in `ids`, by document number
        self.ids: list[str | None] = [None, None]

    def places(self, statistics: Statistics, docs: I64) -> NDArray[np.int32]:
        with self._lock:
            if (size := int(docs.max(initial=-1)) + 1) > len(self._places):
                self._places = np.concatenate([self._places, np.zeros(size, np.int32)])
            if len(new := docs[self._places[docs] == _UNREAD]):
                self._read(statistics, new)
            return self._places[docs]

    def _read(self, statistics: Statistics, docs: I64) -> None:
        ids = statistics.ids(docs)
        places = np.full(len(docs), _WHOLE)
        if rows := [row for row, id in enumerate(ids) if "#" in id]:
            for row, document in zip(rows, statistics.documents(docs[rows]), strict=True):
                if parent := parent_id(ids[row], document):
                    places[row] = len(self.ids)
                    self.ids.append(parent)
        self._places[docs] = places


_PARENTS: WeakKeyDictionary[Statistics, _Parents] = WeakKeyDictionary()


def parents(statistics: Statistics, docs: I64) -> dict[int, str]:
    """For each place in `docs` that holds a passage, the id of its document. A number may be -1."""
    known = _PARENTS.get(statistics) or _PARENTS.setdefault(statistics, _Parents())
    rows = np.flatnonzero(docs >= 0)
    places = known.places(statistics, docs[rows])
    cut = places > _WHOLE
    return {row: str(known.ids[at]) for row, at in zip(rows[cut].tolist(), places[cut].tolist(), strict=True)}


def passages(statistics: Statistics, ids: Iterable[str]) -> dict[str, list[int]]:
    """For each of these documents that the collection holds in passages, their numbers in order."""
    found: dict[str, list[int]] = {}
    wanted = list(dict.fromkeys(ids))
    first = 1
    while wanted:  # in growing rounds, which step over a passage that was deleted
        asked = [(id, f"{id}#{number}") for id in wanted for number in range(first, 2 * first + 2)]
        docs = statistics.numbers([passage for _, passage in asked])
        rows = [row for row, parent in parents(statistics, docs).items() if parent == asked[row][0]]
        for row in rows:
            found.setdefault(asked[row][0], []).append(int(docs[row]))
        wanted = list(dict.fromkeys(asked[row][0] for row in rows))
        first = 2 * first + 2
    return found


def held(statistics: Statistics, ids: Sequence[str]) -> dict[str, list[int]]:
    """For each of these ids that the collection holds, its own number or those of its passages."""
    whole = {id: [doc] for id, doc in zip(ids, statistics.numbers(ids).tolist(), strict=True) if doc >= 0}
    return whole | passages(statistics, (id for id in ids if id not in whole))


def first_places(
    statistics: Statistics, ids: Sequence[str], owners: dict[int, str], judged: Collection[str]
) -> dict[str, int]:
    """The ids that count, each with its first place. `owners` are the `parents` of `ids`.

    Once the judgments name a passage, only the documents that they name take their passages' places.
    """
    if parents(statistics, statistics.numbers([id for id in judged if "#" in id])):
        owners = {row: id for row, id in owners.items() if id in judged and ids[row] not in judged}
    places: dict[str, int] = {}
    for row, id in enumerate(ids):
        places.setdefault(owners.get(row, id), row)
    return places


def by_document(hits: Hits, judged: Collection[str] = ()) -> Hits:
    """Each document once, in the place of its best passage, unless the `judged` ids are of passages."""
    if isinstance(hits, DocumentHits) or not (owners := parents(hits.statistics, hits.docs)):
        return hits
    places = first_places(hits.statistics, hits.ids, owners, judged)
    return DocumentHits(hits.take(np.array(list(places.values()))), list(places))


def best_passages(
    statistics: Statistics, query: Query | str, documents: dict[str, list[int]]
) -> dict[str, int]:
    """Of each document's passages, the one that BM25 puts first."""
    docs = np.array([doc for own in documents.values() for doc in own], np.int64)
    weights = Query.of(query, statistics.analyzer).term_weights()
    df, cf = statistics.frequencies(list(weights))
    counts = statistics.occurrences(docs, list(weights)).counts.astype(np.float64)
    lengths = statistics.lengths(docs).astype(np.float64)
    scores = np.zeros(len(docs))
    for term, weight in enumerate(weights.values()):
        if len(rows := np.flatnonzero(counts[:, term])):
            matches = Matches(counts[rows, term], lengths[rows], _no_fields)
            frequencies = Frequencies(df[term : term + 1], cf[term : term + 1])
            scores[rows] += weight * BM25().term_scores(frequencies, matches, statistics)
    score = dict(zip(docs.tolist(), scores.tolist(), strict=True))
    return {id: max(own, key=score.__getitem__) for id, own in documents.items()}


def _no_fields() -> Any:
    raise AssertionError("BM25 does not read fields")
