"""Answers the API's questions from the latest commit. Knows nothing of HTTP."""

import copy
import dataclasses
import json
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from axiomsearch.axioms import GRADED, Axiom, explain_rerank
from axiomsearch.engine import SCORERS, Hit, Hits, Index, Query, Shards, explain_hits
from axiomsearch.engine.documents import FRONT_MATTER, ID_KEYS, PASSAGE_COUNT, field_text
from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.query.filters import Where
from axiomsearch.engine.results.locations import file_of
from axiomsearch.engine.searchable import Searchable
from axiomsearch.experiments import Ranker, explain_pair

from ..views.results import (
    SNIPPET_CHARACTERS,
    excerpt_below,
    explanation_record,
    own_title,
    path_of,
    title_of,
)
from .models import (
    DEFAULT_DEPTH,
    MAX_FILTERS,
    MAX_K,
    MAX_OFFSET,
    MAX_VALUES,
    Lookup,
    OneHit,
    Ranking,
    Search,
    TwoHits,
)

Answer = dict[str, Any]

_SAMPLE = 200  # documents that show which fields suit filters
_FACETS = 5
_SHORT_VALUE = 60
_NO_FACETS = *ID_KEYS, "title", "text", PASSAGE_COUNT, "parent.id", f"{FRONT_MATTER}.tags"
_FILE_FACETS = "file.type", "file.folders"


class UnknownId(UsageError):
    pass


class Service:
    def __init__(self, collection: Index | Shards, name: str, axioms: Axiom | None = None) -> None:
        self.collection = collection
        self._name = name
        self._axioms = axioms

    def _latest(self) -> Searchable:
        """A copy, which stays at one commit for the whole request."""
        collection = self.collection
        collection.refresh()
        return copy.copy(collection)

    def _ranker(self, asked: Ranking) -> Ranker:
        if asked.depth != DEFAULT_DEPTH and not asked.rerank:
            raise UsageError("depth says how many hits are re-ranked, so it needs rerank=true")
        depth = asked.depth if asked.rerank else 0
        return Ranker(
            asked.scorer or None,
            depth,
            self._axioms,
            where=_filters(asked.where),
            syntax=asked.syntax,
            fuzzy=asked.fuzzy,
        )

    def warm_up(self) -> None:
        """Load the kernels and verify the files now, so that the first visitor does not wait."""
        statistics = self.collection.statistics
        for texts in statistics.texts(statistics.live_docs()[:1]):
            self.search(Search.model_validate({"q": " ".join(texts)[:100], "rerank": True, "total": True}))

    def about(self) -> Answer:
        index = self._latest()
        return {
            "name": self._name,
            "documents": len(index),
            "analyzer": index.analyzer.name,
            "fields": index.fields,
            "facets": _facets(index),
            "scorer": str(index.default_scorer),
            "scorers": dict(_scorer_defaults()),
        }

    def search(self, asked: Search) -> Answer:
        start = time.perf_counter()
        index = self._latest()
        ranker = self._ranker(asked)
        end = asked.offset + asked.k
        found = ranker.first_stage(index, asked.q, max(end + 1, asked.ids))
        ranked = ranker.reorder(found)
        where = ranker.where
        earlier = {doc: rank for rank, doc in enumerate(found.docs[: ranker.depth].tolist(), 1)}
        page = ranked[asked.offset : end]
        rows = enumerate(zip(page, page.docs.tolist(), strict=True), asked.offset + 1)
        reason, suggestion = (None, None) if found else index.why_no_hits(found.query, where=where)
        return {
            "hits": [_found(hit, rank, earlier.get(doc, rank)) for rank, (hit, doc) in rows],
            "more": len(found) > end,
            "ids": ranked[: asked.ids].ids if asked.ids else [],
            "total": index.count(found.query, where=where) if asked.total else None,
            "counts": {field: _counts(index, field, found.query, where or {}) for field in asked.counts},
            "reason": reason,
            "suggestion": suggestion,
            "corrections": [correction._asdict() for correction in found.query.corrections],
            "milliseconds": round((time.perf_counter() - start) * 1000, 2),
        }

    def document(self, asked: Lookup) -> Answer:
        index = self._latest()
        hit = _alone(index, index.search(asked.q, 0, syntax=asked.syntax, fuzzy=asked.fuzzy), asked.id)[0]
        document = hit.document
        texts = {name: field_text(document, name) for name in index.fields}
        marks = hit.highlights()
        fields = {
            name: {"text": text, "highlights": marks.get(name, [])} for name, text in texts.items() if text
        }
        snippet = hit.snippet(SNIPPET_CHARACTERS)
        best = snippet.start + snippet.spans[0][0] if snippet.field == "text" and snippet.spans else None
        return {"id": hit.id, "document": document, "fields": fields, "best_match": best}

    def why(self, asked: OneHit) -> Answer:
        index = self._latest()
        ranker = self._ranker(asked)
        found = ranker.first_stage(index, asked.q, 0)
        (explanation,) = explain_hits(_alone(index, found, asked.id))
        has_parts = ranker.depth and (self._axioms is None or self._axioms.addends() is not None)
        moves = explain_rerank(found, self._axioms, ranker.depth) if has_parts else []
        parts = [part for move in moves if move.id == asked.id for part in move.parts]
        axioms = [part._asdict() | {"description": _description(part.axiom)} for part in parts]
        words = next(({"near": move.near, "light": move.light} for move in moves if move.id == asked.id), {})
        return explanation_record(explanation) | {"axioms": axioms} | words

    def pair(self, asked: TwoHits) -> Answer:
        index = self._latest()
        ranker = self._ranker(asked)
        found = ranker.first_stage(index, asked.q, MAX_OFFSET + MAX_K)
        for id in asked.first, asked.second:
            _alone(index, found, id)
        return dataclasses.asdict(explain_pair(found, asked.first, asked.second))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise UsageError('where gives a name twice; write a range as {"year":{"gte":2000,"lt":2010}}')
    return found


def _filters(text: str) -> Where | None:
    try:
        where = json.loads(text, object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(f"where is not JSON: {error}") from None
    if not isinstance(where, dict) or len(where) > MAX_FILTERS:
        raise UsageError(f"where must be a JSON object of at most {MAX_FILTERS} fields")
    return where or None


def _alone(index: Searchable, found: Hits, id: str) -> Hits:
    """This document as the only hit of the same search."""
    docs = index.statistics.numbers([id])
    if docs[0] < 0:
        raise UnknownId(f"no document has the id {id!r:.80}")
    return Hits(index.statistics, found.query, docs, np.zeros(1), found.scorer)


def _found(hit: Hit, rank: int, original_rank: int) -> Answer:
    title = title_of(hit)
    name = _name(hit)
    heading = own_title(hit)
    excerpt = excerpt_below(heading, hit)
    return {
        "rank": rank,
        "original_rank": original_rank,
        "id": hit.id,
        "score": hit.score,
        "title": {"text": title.text if title else "", "highlights": title.spans if title else []},
        "heading": {"text": heading.text, "highlights": heading.spans} if heading else name,
        "name": name["text"],
        "location": hit.location(SNIPPET_CHARACTERS).known(),
        "snippet": {
            "field": excerpt.field,
            "text": excerpt.text,
            "highlights": excerpt.spans,
            "cut_before": excerpt.cut_before,
            "cut_after": excerpt.cut_after,
            "is_code": excerpt.is_code,
        },
    }


def _name(hit: Hit) -> Answer:
    """A file's folders and name, with their matches."""
    document = hit.document
    if not (path := path_of(hit)) or not file_of(document).get("name"):
        return {"text": hit.id, "highlights": []}
    folders = field_text(document, "file.folders").replace("\n", "/")
    before = f"{folders}/" if folders else ""
    marks = hit.highlights()
    spans = [(len(before) + start, len(before) + end) for start, end in marks.get("file.name", [])]
    return {
        "text": before + field_text(document, "file.name") + hit.id.removeprefix(path),
        "highlights": marks.get("file.folders", []) + spans,
    }


def _counts(index: Searchable, field: str, query: Query, where: Where) -> list[tuple[Any, int]]:
    others = {name: wanted for name, wanted in where.items() if name != field}
    counts = index.value_counts(field, query, where=others or None)
    return list(islice(((value, count) for value, count in counts.items() if _is_short(value)), MAX_VALUES))


def _is_short(value: Any) -> bool:
    return (
        0 < len(value) <= _SHORT_VALUE
        if isinstance(value, str)
        else isinstance(value, int) or abs(value) < np.inf
    )


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and name.count(".") < 2:
        for key, inner in value.items():
            yield from _leaves(inner, f"{name}.{key}" if name else str(key))
    else:
        items = value if isinstance(value, list) else [value]
        yield from ((name, item) for item in items if isinstance(item, str | int | float))


def _facets(index: Searchable) -> list[str]:
    """Fields whose values are short and repeat, in a sample that is spread over the collection."""
    docs = index.statistics.live_docs()
    seen = dict[str, list[Any]]()
    for doc in docs[:: max(len(docs) // _SAMPLE, 1)]:  # one at a time, as documents may be large
        for name, value in _leaves(index.statistics.documents(np.array([doc]))[0]):
            is_fact = name.startswith("file.") and name not in _FILE_FACETS
            if _is_short(value) and name.lower() not in _NO_FACETS and not is_fact:
                seen.setdefault(name, []).append(value)
    suited = [
        name
        for name, values in seen.items()
        if 1
        < len(set(values))
        <= (len(values) if name in _FILE_FACETS else min(len(values) * 2 / 3, MAX_VALUES))
    ]
    return sorted(suited, key=lambda name: -len(seen[name]))[:_FACETS]


def _scorer_defaults() -> Iterator[tuple[str, dict[str, Any]]]:
    for name, kind in SCORERS.items():
        fields = [field for field in kind.declared() if field.default_factory is dataclasses.MISSING]
        if all(field.default is not dataclasses.MISSING for field in fields):
            yield (
                name,
                {field.name: field.default for field in fields if field.name not in kind.unused_parameters},
            )


def _description(axiom: str) -> str:
    kind = GRADED.get(axiom.partition("(")[0])
    return kind().description if kind else ""
