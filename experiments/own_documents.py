"""Topics that are documents of the collection, as in ArguAna. BEIR does not count such a topic's own hit."""

from collections.abc import Collection, Mapping

import numpy as np

from axiomsearch.engine import Hits, Statistics
from axiomsearch.engine.documents import title_key
from axiomsearch.engine.query.query import Query, QueryLike

from .passages import held

_SHORTEST_TEXT = 12  # letters; fewer are a name or a few keywords

Judged = Mapping[str, Collection[str]]


def own_documents(
    statistics: Statistics, topics: Mapping[str, QueryLike], qrels: Judged | None, drop_self: bool | None
) -> dict[str, list[int]]:
    """For each topic whose own document is left out, its number or those of its passages.

    By default the document must have the topic's text as well as its id, and not be judged for it.
    """
    if drop_self is not None:
        return held(statistics, list(topics)) if drop_self else {}
    found = held(statistics, [id for id in topics if id not in (qrels or {}).get(id, ())])
    return {
        id: docs
        for id, docs in found.items()
        if _is_own_text(statistics, docs, topics[id], qrels is not None)
        and not any(part in (qrels or {}).get(id, ()) for part in statistics.ids(np.array(docs)))
    }


def _is_own_text(statistics: Statistics, docs: list[int], query: QueryLike, is_unjudged: bool) -> bool:
    """A title or a name may be a search for a known item, which only the judgments can rule out."""
    text = query.text if isinstance(query, Query) else query if isinstance(query, str) else " ".join(query)
    columns = zip(*statistics.texts(np.array(docs)), strict=True)
    fields = {name: list(map(_letters, c)) for name, c in zip(statistics.fields, columns, strict=True)}
    title = fields.pop(title_key(fields) or "", [""])[0]  # every passage repeats it
    bodies = ["".join(parts) for parts in fields.values()]
    bodies.append("".join(bodies))
    forms = [title + bodies[-1], *(f for body in bodies if body for f in (body, title + body, body + title))]
    if is_unjudged:
        return _letters(text) in filter(None, [*forms, title])
    return len(_letters(text)) >= _SHORTEST_TEXT and _letters(text) in forms


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def without_own(hits: Hits, docs: list[int] | None) -> Hits:
    return hits.take(np.flatnonzero(~np.isin(hits.docs, docs))) if docs else hits


def own_notices(
    statistics: Statistics, topics: Mapping[str, str], qrels: Judged | None, drop_self: bool | None
) -> list[str]:
    """What the default does to these topics, if anything."""
    if drop_self is not None or not (own := own_documents(statistics, topics, qrels, None)):
        return []
    return [
        f"{len(own):,} of {len(topics):,} topics are documents of the index, and their own hit is left out, "
        "as in BEIR; --keep-self (in Python, drop_self=False) keeps it"
    ]
