"""A window of a query with required terms and phrases.

The shortest required partition supplies the candidates. Those that hold the other required terms are
scored as MaxScore scores them, and positions are read only for one that would enter the top k.
"""

from typing import NamedTuple

from ...index.format.layout import Extents, Positions, StopWords
from ...index.format.postings import (
    MAX_WINDOW,
    code_of,
    offset_of,
    positions_start,
    seek,
)
from ...jit import Table, step
from ...jit.arrays import I64, U8
from ...jit.primitives import single
from .maxscore import Candidates, add_probed, take_alone
from .phrases import COUNT, ROW, SLOT, START, WIDTH, holds_phrase
from .state import QueryTerms, Terms, Window, posting_in_bitmap
from .topk import Pool, offer

# The columns of a phrase: where its slots start and end, its slop and its field.
FIRST, END, SLOP, FIELD = range(4)
PHRASE = 4


class FieldNumbers(NamedTuple):
    numbers: I64  # the index's number for each of a segment's fields


class Required(NamedTuple):
    """Every query that has a term requires at least one."""

    rows: U8  # whether each is required
    token_phrases: I64  # where a query starts: how many phrases the queries before it have
    phrases: I64
    slots: I64


class Requirements(NamedTuple):
    required: Required
    positions: Table[Positions]  # these four for each segment, if there are phrases
    stop_words: Table[StopWords]
    extents: Table[Extents]
    fields: Table[FieldNumbers]


@step
def _find(window: Window, terms: Terms, term: int, offset: int) -> int:
    """The term's posting for this document, or -1."""
    if terms.bitmaps[term]:
        posting, present = posting_in_bitmap(window.bitmaps[terms.bitmaps[term] :], offset)
    else:
        posting = seek(window.postings, terms.starts[term], terms.ends[term], offset)
        present = int(offset_of(window.postings[posting]) == offset)
    return posting | (present - 1)


@step
def _keep_holders(window: Window, terms: Terms, term: int, found: Candidates, count: int) -> int:
    kept = 0
    for i in range(count):
        offset = found.offsets[i]
        found.offsets[kept] = offset
        kept += _find(window, terms, term, offset) >= 0
    return kept


@step
def _shortest_required(terms: Terms, tokens: I64, df: I64, required: U8, places: I64) -> int:
    """The required term with the fewest postings here, or -1 if one has none. Fills `places`."""
    for term in range(len(terms.rows)):
        places[terms.rows[term]] = term
    lead = -1
    least = MAX_WINDOW + 1
    for token in range(len(tokens)):
        if required[tokens[token]]:
            term = places[tokens[token]]
            size = terms.ends[term] - terms.starts[term] if df[tokens[token]] else 0
            if not size:
                return -1
            if size < least:
                lead = term
                least = size
    return lead


@step
def _holds_phrases(
    window: Window, terms: Terms, places: I64, needs: Requirements, phrases: I64, offset: int
) -> bool:
    for phrase in range(0, len(phrases), PHRASE):
        positions = needs.positions[window.segment]
        slots = needs.required.slots[phrases[phrase + FIRST] : phrases[phrase + END]]
        for slot in range(0, len(slots), SLOT):
            if slots[slot + ROW] < 0:
                continue
            posting = _find(window, terms, places[slots[slot + ROW]], offset)
            code = window.codebook + code_of(window.postings[posting])
            slots[slot + COUNT], slots[slot + WIDTH] = positions.code_tf[code], positions.code_width[code]
            slots[slot + START] = positions_start(positions, window.postings, window.codebook, posting)
        stops = needs.stop_words[window.segment]
        extents = needs.extents[window.segment]
        fields = needs.fields[window.segment].numbers
        doc = window.first - window.base + offset
        slop = phrases[phrase + SLOP]
        field = phrases[phrase + FIELD]
        if not holds_phrase(positions.position_data, stops, extents, fields, doc, slots, slop, field):
            return False
    return True


@step
def search_window(
    window: Window,
    terms: Terms,
    queries: QueryTerms,
    needs: Requirements,
    found: Candidates,
    places: I64,
    pool: Pool,
) -> None:
    """The query at hand is the first of `queries`."""
    start, end = queries.starts[0], queries.starts[1]
    lead = _shortest_required(terms, queries.tokens[start:end], queries.df, needs.required.rows, places)
    if lead < 0:
        return
    need = single(pool.threshold[0] - (terms.rest[0] - terms.bounds[lead]))
    postings = window.postings[terms.starts[lead] : terms.ends[lead]]
    count = take_alone(postings, window.table, terms.weights[lead], need, found)
    for term in range(len(terms.rows)):
        if needs.required.rows[terms.rows[term]] and term != lead:
            count = _keep_holders(window, terms, term, found, count)
    for i in range(count):
        found.scores[i] = 0
    phrases = needs.required.phrases[
        needs.required.token_phrases[start] * PHRASE : needs.required.token_phrases[end] * PHRASE
    ]
    for i in range(add_probed(window, terms, 0, found, count, pool)):
        offset = found.offsets[i]
        score = found.scores[i]
        if score >= pool.threshold[0] and _holds_phrases(window, terms, places, needs, phrases, offset):
            offer(pool, score, window.first + offset)
