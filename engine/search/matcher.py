"""The documents that satisfy a condition, as a roaring bitmap. Deleted ones may be among them."""

from collections.abc import Mapping

import numpy as np
from pyroaring import BitMap

from ..errors import UsageError
from ..index.format.layout import Extents, Positions
from ..index.part import to_bitmap, to_numbers
from ..index.snapshot import Snapshot
from ..jit.arrays import Bool
from ..query.conditions import AllOf, AnyOf, Condition, Not, Phrase
from .kernels.phrases import ANY_FIELD, find_phrase, make_slots, stop_word_row

_CHUNK_CELLS = 1 << 20  # documents × terms that are located at a time


def field_number(snapshot: Snapshot, phrase: Phrase) -> int:
    if phrase.field is None:
        return ANY_FIELD
    if phrase.field not in snapshot.fields:  # the query was parsed for another index
        raise UsageError(f"the query names the field {phrase.field!r}, which is not searched here")
    return snapshot.fields.index(phrase.field)


def slot_columns(phrase: Phrase, row_of_term: Mapping[str, int]) -> tuple[list[int], list[int]]:
    """The row and the offset of each word, terms first."""
    rows = [
        *map(row_of_term.__getitem__, phrase.terms),
        *(stop_word_row(word) for word, _ in phrase.stop_words),
    ]
    return rows, [*phrase.offsets, *(offset for _, offset in phrase.stop_words)]


def to_mask(snapshot: Snapshot, docs: BitMap) -> Bool:
    mask = np.zeros(snapshot.bases[-1], np.bool_)
    mask[to_numbers(docs)] = True
    return mask


class Matcher:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._known: dict[str, BitMap] = {}  # `cache` on a method would be a cycle, and keep files mapped

    def _holders(self, term: str) -> BitMap:
        if term not in self._known:
            self._known[term] = self._find_holders(term)
        return self._known[term]

    def _find_holders(self, term: str) -> BitMap:
        snapshot = self._snapshot
        found = BitMap()
        for base, part, number in zip(
            snapshot.bases, snapshot.parts, snapshot.look_up([term])[0][0], strict=False
        ):
            if number >= 0:
                found |= to_bitmap(base + part.segment.postings(int(number)).docs)
        return found

    def matching(self, condition: Condition, among: BitMap | None = None) -> BitMap:
        among = BitMap(range(self._snapshot.bases[-1])) if among is None else among
        if isinstance(condition, Not):
            return among - self.matching(condition.part, among)
        if isinstance(condition, AnyOf):
            found = BitMap()
            for part in condition.parts:
                found |= self.matching(part, among)
            return found
        if isinstance(condition, AllOf):
            for part in sorted(condition.parts, key=lambda part: isinstance(part, Not)):
                among = self.matching(part, among)
            return among
        for term in condition.terms:
            among = among & self._holders(term)
        return self._with_phrase(condition, among) if condition.needs_positions and among else among

    def _with_phrase(self, phrase: Phrase, among: BitMap) -> BitMap:
        snapshot = self._snapshot
        kept = BitMap()
        rows = {term: row for row, term in enumerate(dict.fromkeys(phrase.terms))}
        numbers = snapshot.look_up(list(rows))[0]
        own_rows, places = slot_columns(phrase, rows)
        slots = make_slots(np.array(own_rows), np.array(places), np.array([0, len(own_rows)]))
        candidates = to_numbers(among)
        size = _CHUNK_CELLS // len(own_rows) + 1
        for first in range(0, len(candidates), size):
            for home, _, docs in snapshot.split(candidates[first : first + size]):
                segment = snapshot.parts[home].segment
                stops = segment.stop_words()
                if not rows and not len(stops.stop_starts):
                    continue
                found = np.empty(len(docs), np.uint8)
                cells = segment.find_matches(docs, numbers[:, home].copy())
                arguments = (
                    snapshot.field_numbers[home],
                    docs,
                    cells,
                    slots,
                    phrase.slop,
                    field_number(snapshot, phrase),
                )
                find_phrase(segment.sections(Positions), stops, segment.sections(Extents), *arguments, found)
                kept |= to_bitmap(snapshot.bases[home] + docs[found > 0])
        return kept
