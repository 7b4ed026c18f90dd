"""The matches in each of some documents, and the stretch of it that shows them best."""

from bisect import bisect_left
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..documents import FILE_FIELDS, Document, is_title
from ..jit import kernel, step
from ..jit.arrays import I64
from ..query.query import Query
from ..statistics import Statistics
from .locations import anchors, file_of
from .matches import TextMatches, find_matches
from .stretches import Span, widened

_FIELD, _FIRST, _LAST = range(3)  # of a document's best window
_WINDOW = 3
_ANCHORS_TRIED = 100
_TITLE, _OF_FILE, _EMPTY = -1, -2, -3  # the merits of fields that are shown only for want of a text


class Snippet(NamedTuple):
    field: str
    text: str
    spans: list[Span]  # the matches, in characters of `text`
    cut_before: bool
    cut_after: bool
    start: int = 0  # of `text` in the field's whole text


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
    matches: TextMatches, sizes: I64, handicaps: I64, width: int, inside: I64, windows: I64
) -> None:
    """For each document the field with the best window, or else the longest. A handicap is a fixed merit."""
    fields = len(sizes) // (len(windows) // _WINDOW)
    for doc in range(len(windows) // _WINDOW):
        best = _EMPTY - 1
        best_size = 0
        for field in range(fields):
            merit, first, end = _best_window(matches, doc * fields + field, width, inside)
            size = sizes[doc * fields + field]
            if not size:
                merit = _EMPTY
            elif handicaps[field]:
                merit = handicaps[field]
            if merit > best or (merit == best and size > best_size):
                best = merit
                best_size = size
                own = windows[doc * _WINDOW :]
                own[_FIELD], own[_FIRST], own[_LAST] = field, first, end


class Highlighter:
    """For some documents at once. `texts` are each one's fields in turn."""

    def __init__(
        self, statistics: Statistics, docs: I64, documents: list[Document], texts: list[str], query: Query
    ) -> None:
        self._documents = documents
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

    def matches(self, row: int, field: str) -> list[Span]:
        number = row * len(self._fields) + self._fields.index(field)
        return self._spans(number, 0, len(self._texts[number]))

    def snippet(self, row: int, width: int) -> Snippet:
        if not self._fields:
            return Snippet("", "", [], False, False)
        field, first, last = (self._windows.get(width) or self._find_windows(width))[row]
        number = row * len(self._fields) + field
        text = self._texts[number]
        start, end = (self._starts[first], self._ends[last - 1]) if last > first else (0, 0)
        start, end = widened(text, start, end, width)
        spans = self._spans(number, start, end)
        return Snippet(self._fields[field], text[start:end], spans, start > 0, end < len(text), start)

    def best_match(self, row: int, width: int) -> Span:
        """In the snippet's window, the first match on the line with the most terms. Else the text's start."""
        field, first, last = (self._windows.get(width) or self._find_windows(width))[row]
        if first == last:
            return 0, 0
        text = self._texts[row * len(self._fields) + field]
        lines = {first: 0}
        for match in range(first + 1, last):
            between = text[self._starts[match - 1] : self._starts[match]]
            lines[match] = lines[match - 1] + ("\n" in between or "\f" in between)
        by_line = [list(own) for _, own in groupby(lines, lines.get)]
        best = max(by_line, key=lambda own: len(set(self._matches.terms[own].tolist())))[0]
        return self._starts[best], self._ends[best]

    def _find_windows(self, width: int) -> list[list[int]]:
        fields = self._fields
        handicaps = np.array(
            [_OF_FILE if name in FILE_FIELDS else _TITLE if is_title(name) else 0 for name in fields],
            np.int64,
        )
        sizes = np.array(list(map(len, self._texts)), np.int64)
        windows = np.empty((len(self._documents), _WINDOW), np.int64)
        inside = np.zeros(self._matches.terms.max(initial=0) + 1, np.int64)
        files = self._files_with_text()
        for row in files:  # its tags are no more its text than its title is
            sizes[row * len(fields) : (row + 1) * len(fields)] = [name == "text" for name in fields]
        _best_windows(self._matches, sizes, handicaps, width, inside, windows)
        found: list[list[int]] = windows.tolist()
        for row in files:
            field, first, last = found[row]
            marked = anchors(file_of(self._documents[row]))
            found[row][_FIRST:] = self._at_anchor(row * len(fields) + field, first, last, marked, width)
        self._windows[width] = found
        return found

    def _files_with_text(self) -> list[int]:
        if "text" not in self._fields:
            return []
        texts = self._texts[self._fields.index("text") :: len(self._fields)]
        return [
            row for row, own in enumerate(self._documents) if "file" in own and file_of(own) and texts[row]
        ]

    def _at_anchor(self, text: int, first: int, last: int, marked: list[Span], width: int) -> Span:
        """A window with as many terms that opens on the line of a heading or a defined name, if there is one.

        The best of these holds the most terms itself, and then the least else.
        """
        low = self._cuts[text]
        high = self._cuts[text + 1]
        terms = self._matches.terms
        needed = len(set(terms[first:last].tolist()))
        ranked = []
        for start, end in marked:
            a = bisect_left(self._starts, start, low, high)
            b = bisect_left(self._starts, end, a, high)
            if a < b:
                covered = {at for own in range(a, b) for at in range(self._starts[own], self._ends[own])}
                ranked.append((-len(set(terms[a:b].tolist())), end - start - len(covered), a))
        for *_, a in sorted(ranked)[:_ANCHORS_TRIED]:
            b = a + 1
            line_start = self._texts[text].rfind("\n", 0, self._starts[a]) + 1
            opening = min(self._starts[a], max(line_start, self._ends[a] - width))
            a = bisect_left(self._starts, opening, low, a)
            while b < high and self._ends[b] - self._starts[a] <= width:
                b += 1
            if len(set(terms[a:b].tolist())) >= needed:
                return a, b
        return first, last
