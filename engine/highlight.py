"""Where a query's terms stand in a text, and the stretch of it that shows them best."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from .analysis import Analyzer
from .query import Query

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
    terms: list[str]

    def spans(self) -> list[Span]:
        """Overlapping tokens, such as a code and its parts, become one span."""
        merged: list[Span] = []
        for start, end in zip(self.starts, self.ends, strict=True):
            if merged and start < merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged


def find_matches(text: str, query: Query, analyzer: Analyzer) -> TextMatches:
    analysis, wanted = analyzer.analyze([text]), query.term_weights()
    tokens = np.flatnonzero(np.array([term in wanted for term in analysis.terms], np.bool_)[analysis.forms])
    starts, ends = analysis.characters
    tokens = tokens[np.argsort(starts[tokens], kind="stable")]
    terms = [analysis.terms[form] for form in analysis.forms[tokens].tolist()]
    return TextMatches(starts[tokens].tolist(), ends[tokens].tolist(), terms)


def _best_window(matches: TextMatches, width: int) -> tuple[tuple[int, int], Span]:
    """The stretch with the most distinct terms, then the most matches, and these two counts."""
    best, first = ((0, 0), (0, 0)), 0
    inside: Counter[str] = Counter()
    for last, term in enumerate(matches.terms):
        inside[term] += 1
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


def best_snippet(texts: dict[str, str], query: Query, analyzer: Analyzer, width: int) -> Snippet:
    if not texts:
        return Snippet("", "", [], False, False)
    matches = {name: find_matches(text, query, analyzer) for name, text in texts.items()}
    windows = {name: _best_window(found, width) for name, found in matches.items()}
    name = max(texts, key=lambda name: (windows[name][0], len(texts[name])))
    start, end = _widened(texts[name], windows[name][1], width)
    spans = [
        (max(a, start) - start, min(b, end) - start)
        for a, b in matches[name].spans()
        if a < end and b > start
    ]
    return Snippet(name, texts[name][start:end], spans, start > 0, end < len(texts[name]))
