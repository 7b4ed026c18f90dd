"""Whether a document holds a phrase, from the positions of its terms."""

import numpy as np

from ...index.format.layout import Extents, Positions
from ...index.format.postings import (
    read_position,
)
from ...jit import kernel, step
from ...jit.arrays import I64, U8, owners

# The columns of a slot, one place in a phrase. ROW is its term. TWIN is the previous slot with the same
# term, or -1. START, COUNT and WIDTH locate the term's positions; NEXT and AT are the cursor on them.
ROW, OFFSET, TWIN, COUNT, START, WIDTH, NEXT, AT = range(8)
SLOT = 8

ANY_FIELD = -1
_FAR = 1 << 40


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


@step
def _fits(data: U8, slots: I64, slop: int, low: int, high: int) -> bool:
    """Whether the phrase stands between two positions.

    Each term's position less its offset is where it would have the phrase start. Cursors move up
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
            least = max(
                low, latest - slop + own[OFFSET], slots[own[TWIN] * SLOT + AT] + 1 if own[TWIN] >= 0 else 0
            )
            while own[AT] < least:
                if own[NEXT] == own[COUNT]:
                    return False
                own[AT] = read_position(data, own[START] + own[NEXT] * own[WIDTH], own[WIDTH])
                own[NEXT] += 1
            if own[AT] >= high:
                return False
            latest = max(latest, own[AT] - own[OFFSET])
    return True


@step
def holds_phrase(
    data: U8, extents: Extents, fields: I64, doc: int, slots: I64, slop: int, field: int
) -> bool:
    """`fields` turns the segment's field numbers into the index's."""
    if not _fits(data, slots, slop, 0, _FAR):  # the usual end, and without reading where fields lie
        return False
    low = 0
    for extent in range(extents.doc_extents[doc], extents.doc_extents[doc + 1]):
        high = extents.extent_ends[extent]
        if field in (ANY_FIELD, fields[extents.extent_fields[extent]]) and _fits(
            data, slots, slop, low, high
        ):
            return True
        low = high
    return False


@kernel(cost=lambda cells: 5 * cells.size)
def find_phrase(
    positions: Positions,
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
            for column in range(3):
                slots[slot + COUNT + column] = cells[i * size + 3 * slots[slot + ROW] + column]
        found[i] = holds_phrase(positions.position_data, extents, fields, docs[i], slots, slop, field)
