"""Where a query's terms stand in a text, and the stretch of it that shows them best."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .analysis.standard import is_code
from .arrays import I64, owners
from .statistics import Statistics

Span = tuple[int, int]


class Snippet(NamedTuple):
    field: str
    text: str
    spans: list[Span]  # the matches, in characters of `text`
    cut_before: bool
    cut_after: bool


class TextMatches(NamedTuple):
    """Matching tokens, ordered by where they start."""

    starts: list[int]
    ends: list[int]
    terms: list[int]

    def spans(self) -> list[Span]:
        """Overlapping tokens, such as a code and its parts, become one span."""
        merged: list[Span] = []
        for start, end in zip(self.starts, self.ends, strict=True):
            if merged and start < merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


NO_MATCHES = TextMatches([], [], [])


def find_matches(statistics: Statistics, docs: I64, texts: list[str], terms: list[str]) -> list[TextMatches]:
    """The matches in `texts`, which are each document's fields in turn.

    The index knows at which positions the terms stand, so the texts are only cut up, not stemmed.
    """
    found, field_ends = statistics.occurrences(docs, terms), statistics.field_sizes(docs).ends
    rows, columns = np.divmod(owners(found.starts), max(len(terms), 1))
    is_earlier = field_ends[rows] <= found.positions[:, None]
    holders = rows * len(statistics.fields) + is_earlier.sum(axis=1)
    positions = found.positions - (field_ends[rows] * is_earlier).max(axis=1, initial=0)

    scan = statistics.analyzer.scan([text.encode(errors="replace") for text in texts])
    tokens = scan.tokens_at(
        holders, positions, np.array([is_code(term) for term in terms], np.bool_)[columns]
    )
    starts, ends = scan.characters(holders, tokens)
    order = np.lexsort((starts, holders))
    cuts = holders[order].searchsorted(np.arange(len(texts) + 1)).tolist()
    ordered = starts[order].tolist(), ends[order].tolist(), columns[order].tolist()
    return [
        TextMatches(*(values[a:b] for values in ordered)) if a < b else NO_MATCHES for a, b in pairwise(cuts)
    ]


def _best_window(matches: TextMatches, width: int) -> tuple[tuple[int, int], Span]:
    """The stretch with the most distinct terms, then the most matches, and these two counts."""
    if matches.terms and max(matches.ends) - matches.starts[0] <= width:
        return (len(set(matches.terms)), len(matches.terms)), (matches.starts[0], max(matches.ends))
    best, first = ((0, 0), (0, 0)), 0
    inside: dict[int, int] = {}
    for last, term in enumerate(matches.terms):
        inside[term] = inside.get(term, 0) + 1
        while first < last and matches.ends[last] - matches.starts[first] > width:
            inside[matches.terms[first]] -= 1
            if not inside[matches.terms[first]]:
                del inside[matches.terms[first]]
            first += 1
        if (len(inside), last - first + 1) > best[0]:
            best = (len(inside), last - first + 1), (matches.starts[first], matches.ends[last])
    return best


def _widened(text: str, core: Span, width: int) -> Span:
    """Add context, a third of it before, and cut at spaces where there are any."""
    start = max(0, min(core[0] - max(0, width - core[1] + core[0]) // 3, len(text) - width, core[0]))
    end = min(len(text), start + width)
    if start > 0:
        start = text.find(" ", start - 1, core[0]) + 1 or start
    if end < len(text) and (space := text.rfind(" ", core[1], end + 1)) > start:
        end = space
    return start, end


def best_snippet(fields: dict[str, tuple[str, TextMatches]], width: int) -> Snippet:
    """From the field with the best window, or else the longest. A title is shown apart, so it comes last."""
    best: tuple[tuple[bool, tuple[int, int], int], str, Span] | None = None
    for name, (text, matches) in fields.items():
        counts, core = _best_window(matches, width)
        merit = bool(text) and name.lower() != "title", counts, len(text)
        if best is None or merit > best[0]:
            best = merit, name, core
    if best is None:
        return Snippet("", "", [], False, False)
    text, matches = fields[best[1]]
    start, end = _widened(text, best[2], width)
    spans = [
        (max(a, start) - start, min(b, end) - start) for a, b in matches.spans() if a < end and b > start
    ]
    return Snippet(best[1], text[start:end], spans, start > 0, end < len(text))
