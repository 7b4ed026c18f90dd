"""Why a search found nothing."""

from typing import NamedTuple

from ..index.snapshot import Snapshot
from ..query.filters import Where
from ..query.query import Query
from ..query.spelling import Spelling, likely, within
from .searcher import Searcher

_MOST_CORRECTED = 8  # words; each is compared with the whole vocabulary


class NoHits(NamedTuple):
    reason: str
    suggestion: str | None = None  # the query, with its unknown words replaced by the index's own

    def __str__(self) -> str:
        return f'{self.reason} Did you mean "{self.suggestion}"?' if self.suggestion else self.reason


def why_no_hits(searcher: Searcher, query: Query, where: Where | None) -> NoHits:
    snapshot = searcher.snapshot
    if not snapshot.totals.documents:
        return NoHits("The index is empty.")
    if not query.term_weights() and query.condition is None:
        if "*" in query.text and query.weights is not None:
            return NoHits("No word of the index starts that way.")
        if query.tokens:
            return NoHits("The query has only stop words, which are found only in a phrase.")
        return NoHits("The query has no words to search for.")
    if unfiltered := int(searcher.matches(query, None).sum()):
        return NoHits(f"{unfiltered:,} match the query, but {_filter_fault(searcher, where or {})}.")
    df = snapshot.frequencies(query.terms).df
    unknown = list(dict.fromkeys(word for word, count in zip(query.words, df, strict=True) if not count))
    if not unknown:
        return NoHits("The words are in the index, but no document has them as the query demands.")
    shown = unknown[:_MOST_CORRECTED]
    reason = f"No document holds {', '.join(f'{word!r:.60}' for word in shown)}{' …' * (shown != unknown)}."
    return NoHits(
        reason,
        _corrected(
            searcher, query.text, {word: own[0].word for word in shown if (own := _spellings(snapshot, word))}
        ),
    )


def _spellings(snapshot: Snapshot, word: str) -> list[Spelling]:
    """A suggestion may go further than a search does unasked."""
    return likely(snapshot, word) or (
        within(snapshot, word, 1 + (len(word) > 5)) if 2 < len(word) <= 40 else []
    )


def _filter_fault(searcher: Searcher, where: Where) -> str:
    from ..query.filters.where import value_counts

    everything = searcher.matches(None, None)
    for name, wanted in where.items():
        if not searcher.matches(None, {name: wanted}).any():
            if value_counts(searcher.snapshot, name, everything):
                return f"no document passes the filter on {name!r}"
            return f"no document has a value in the field {name!r}"
    return "none of them passes the filter"


def _corrected(searcher: Searcher, text: str, corrections: dict[str, str]) -> str | None:
    pieces: list[str] = []
    done = 0
    for token in searcher.snapshot.analyzer.tokens(text):
        if token.word in corrections and token.start >= done:
            pieces += text[done : token.start], corrections[token.word]
            done = token.end
    return "".join(pieces) + text[done:] if pieces else None
