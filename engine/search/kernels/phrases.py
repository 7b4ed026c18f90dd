"""Whether a document holds a phrase, from the positions of its terms."""

from typing import NamedTuple

import numpy as np

from ...index.format.layout import Extents, Positions, StopWords
from ...index.format.postings import (
    read_position,
)
from ...index.format.stop_words import read_stop_word, stop_word_key
from ...jit import kernel, step
from ...jit.arrays import I64, U8, U32, owners

# The columns of a slot, one place in a phrase. ROW is its term. TWIN is the previous slot with the same
# term, or -1. START, COUNT and WIDTH locate the term's positions; NEXT and AT are the cursor on them.
# A stop word has -1 less its key as its ROW, and its cursor walks all the document's stop words.
ROW, OFFSET, TWIN, COUNT, START, WIDTH, NEXT, AT = range(8)
SLOT = 8

ANY_FIELD = -1
_FAR = 1 << 40


def stop_word_row(word: str) -> int:
    return -1 - stop_word_key(word)


def make_slots(rows: I64, places: I64, bounds: I64) -> I64:
    """The slots of phrases that follow one another: each one's term, and its place in its phrase."""
    slots = np.zeros((len(rows), SLOT), np.int64)
    phrases = owners(bounds)
    slots[:, ROW], slots[:, OFFSET], slots[:, TWIN] = rows, places, -1
    order = np.lexsort((rows, phrases))
    earlier, later = order[:-1], order[1:]
    twins = (rows[earlier] == rows[later]) & (phrases[earlier] == phrases[later])
    slots[later[twins], TWIN] = (earlier - bounds[phrases[earlier]])[twins]
    return slots


class Text(NamedTuple):
    """What a phrase is sought in: one document."""

    position_data: U8
    stop_data: U8
    stop_keys: U32


@step
def _advance_term(data: U8, slot: I64, least: int) -> bool:
    while slot[AT] < least:
        if slot[NEXT] == slot[COUNT]:
            return False
        slot[AT] = read_position(data, slot[START] + slot[NEXT] * slot[WIDTH], slot[WIDTH])
        slot[NEXT] += 1
    return True


@step
def _advance_stop_word(text: Text, slot: I64, least: int) -> bool:
    is_there = slot[AT] >= least
    while not is_there and slot[NEXT] < len(text.stop_data):
        number, slot[AT], slot[NEXT] = read_stop_word(text.stop_data, slot[NEXT], slot[AT])
        is_there = slot[AT] >= least and text.stop_keys[number] == -1 - slot[ROW]
    return bool(is_there)


@step
def _fits(text: Text, slots: I64, slop: int, low: int, high: int, is_exact: bool) -> bool:
    """Whether the phrase stands between two positions. Unless `is_exact`, stop words are passed over.

    Each word's position less its offset is where it would have the phrase start. Cursors move up
    until all those starts are within `slop` of the latest.
    """
    for slot in range(0, len(slots), SLOT):
        slots[slot + NEXT], slots[slot + AT] = 0, -1
    latest = -_FAR
    settled = -_FAR - 1
    while settled < latest:
        settled = latest
        for slot in range(0, len(slots), SLOT):
            own = slots[slot:]
            if own[ROW] < 0 and not is_exact:
                continue
            after_twin = slots[own[TWIN] * SLOT + AT] + 1 if own[TWIN] >= 0 else 0
            least = max(low, latest - slop + own[OFFSET], after_twin)
            if own[ROW] < 0:
                is_there = _advance_stop_word(text, own, least)
            else:
                is_there = _advance_term(text.position_data, own, least)
            if not is_there or own[AT] >= high:
                return False
            latest = max(latest, own[AT] - own[OFFSET])
    return True


@step
def holds_phrase(
    data: U8, stops: StopWords, extents: Extents, fields: I64, doc: int, slots: I64, slop: int, field: int
) -> bool:
    """`fields` turns the segment's field numbers into the index's."""
    text = Text(data, stops.stop_data, stops.stop_keys)
    if not _fits(text, slots, slop, 0, _FAR, False):  # the usual end, and without reading anything more
        return False
    is_exact = len(stops.stop_starts) > 0
    if is_exact:
        text = Text(
            data, stops.stop_data[stops.stop_starts[doc] : stops.stop_starts[doc + 1]], stops.stop_keys
        )
    low = 0
    for extent in range(extents.doc_extents[doc], extents.doc_extents[doc + 1]):
        high = extents.extent_ends[extent]
        is_wanted = field in (ANY_FIELD, fields[extents.extent_fields[extent]])
        if is_wanted and _fits(text, slots, slop, low, high, is_exact):
            return True
        low = high
    return False


@kernel(cost=lambda cells, docs, slots: 5 * cells.size + 30 * len(docs) * (slots[:, ROW] < 0).sum())
def find_phrase(
    positions: Positions,
    stops: StopWords,
    extents: Extents,
    fields: I64,
    docs: I64,
    cells: I64,
    slots: I64,
    slop: int,
    field: int,
    found: U8,
) -> None:
    """`cells` are those of `gather.find_matches`, for these documents and the phrase's distinct terms."""
    size = len(cells) // len(docs)
    for i in range(len(docs)):
        for slot in range(0, len(slots), SLOT):
            for column in range(3 if slots[slot + ROW] >= 0 else 0):
                slots[slot + COUNT + column] = cells[i * size + 3 * slots[slot + ROW] + column]
        found[i] = holds_phrase(positions.position_data, stops, extents, fields, docs[i], slots, slop, field)
