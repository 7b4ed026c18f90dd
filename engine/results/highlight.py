"""The matches in each of some documents, and the stretch of it that shows them best."""

import re
from typing import NamedTuple

import numpy as np

from ..documents import title_number
from ..jit import kernel, step
from ..jit.arrays import I64
from ..query.query import Query
from ..statistics import Statistics
from .matches import TextMatches, find_matches

Span = tuple[int, int]

_FIELD, _FIRST, _LAST = range(3)  # of a document's best window
_WINDOW = 3
_SPACE, _UP_TO_LAST_SPACE = re.compile(r"\s"), re.compile(r".*\s", re.DOTALL)


class Snippet(NamedTuple):
    field: str
    text: str
    spans: list[Span]  # the matches, in characters of `text`
    cut_before: bool
    cut_after: bool


@step
def _best_window(matches: TextMatches, text: int, width: int, inside: I64) -> tuple[int, int, int]:
    """The matches within `width` that have the most distinct terms, then are the most: merit, first, end."""
    first = best_first = best_end = matches.cuts[text]
    best = distinct = 0
    for last in range(first, matches.cuts[text + 1]):
        distinct += inside[matches.terms[last]] == 0
        inside[matches.terms[last]] += 1
        while first < last and matches.ends[last] - matches.starts[first] > width:
            inside[matches.terms[first]] -= 1
            distinct -= inside[matches.terms[first]] == 0
            first += 1
        merit = distinct << 32 | (last - first + 1)
        if merit > best:
            best = merit
            best_first = first
            best_end = last + 1
    for left in range(first, matches.cuts[text + 1]):
        inside[matches.terms[left]] = 0
    return best, best_first, best_end


@kernel(cost=lambda matches, sizes: 2 * (len(matches.starts) + len(sizes)))
def _best_windows(
    matches: TextMatches, sizes: I64, title: int, width: int, inside: I64, windows: I64
) -> None:
    """For each document the field with the best window, or else the longest. A title comes last."""
    fields = len(sizes) // (len(windows) // _WINDOW)
    for doc in range(len(windows) // _WINDOW):
        best = -2
        best_size = 0
        for field in range(fields):
            merit, first, end = _best_window(matches, doc * fields + field, width, inside)
            size = sizes[doc * fields + field]
            merit = -1 if field == title or not size else merit
            if merit > best or (merit == best and size > best_size):
                best = merit
                best_size = size
                own = windows[doc * _WINDOW :]
                own[_FIELD], own[_FIRST], own[_LAST] = field, first, end


def _widened(text: str, core_start: int, core_end: int, width: int) -> Span:
    """Add context, a third of it before, and cut at spaces where there are any."""
    start = max(0, min(core_start - max(0, width - core_end + core_start) // 3, len(text) - width))
    end = min(len(text), start + width)
    if start > 0 and (first := _SPACE.search(text, start - 1, core_start)):
        start = first.end()
    if end < len(text) and (last := _UP_TO_LAST_SPACE.match(text, max(core_end, start + 1), end + 1)):
        end = last.end() - 1
    return start, end


class Highlighter:
    """For some documents at once. `texts` are each one's fields in turn."""

    def __init__(self, statistics: Statistics, docs: I64, texts: list[str], query: Query) -> None:
        self._fields = statistics.fields
        self._texts = texts
        self._matches = find_matches(statistics, docs, texts, query)
        self._cuts, self._starts, self._ends = (array.tolist() for array in self._matches[:3])
        self._windows: dict[int, list[list[int]]] = {}

    def _spans(self, text: int, start: int, end: int) -> list[Span]:
        """The matches in a stretch, counted from its start. A compound and its parts become one span."""
        spans: list[Span] = []
        first = self._cuts[text]
        stop = self._cuts[text + 1]
        reached = -1
        for a, b in zip(self._starts[first:stop], self._ends[first:stop], strict=True):
            if a >= end:
                break
            if b > start and b > reached:
                opening = spans.pop()[0] if a < reached else a - start if a > start else 0
                spans.append((opening, (b if b < end else end) - start))
                reached = b
        return spans

    def highlights(self, row: int) -> dict[str, list[Span]]:
        fields = enumerate(self._fields, row * len(self._fields))
        return {
            name: spans for text, name in fields if (spans := self._spans(text, 0, len(self._texts[text])))
        }

    def snippet(self, row: int, width: int) -> Snippet:
        if not self._fields:
            return Snippet("", "", [], False, False)
        field, first, last = (self._windows.get(width) or self._find_windows(width))[row]
        number = row * len(self._fields) + field
        text = self._texts[number]
        start, end = (self._starts[first], self._ends[last - 1]) if last > first else (0, 0)
        start, end = _widened(text, start, end, width)
        return Snippet(
            self._fields[field], text[start:end], self._spans(number, start, end), start > 0, end < len(text)
        )

    def _find_windows(self, width: int) -> list[list[int]]:
        title = title_number(self._fields)
        sizes = np.array(list(map(len, self._texts)), np.int64)
        windows = np.empty((len(sizes) // len(self._fields), _WINDOW), np.int64)
        inside = np.zeros(self._matches.terms.max(initial=0) + 1, np.int64)
        _best_windows(self._matches, sizes, -1 if title is None else title, width, inside, windows)
        found: list[list[int]] = windows.tolist()
        self._windows[width] = found
        return found
