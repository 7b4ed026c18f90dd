"""Kernels that turn the tokens of a window of documents into postings, positions and term vectors.

A posting holds a code instead of a count. The code stands for all that a scorer may ask of a
match: the document's length, and the term's count and the field's length in each field that holds
the term. It is a chain with one link for each such field, so a scorer becomes a lookup table.
"""

from typing import NamedTuple

from ...jit import kernel, step
from ...jit.arrays import I32, I64, U8, U32
from ..format.postings import (
    MAX_CODES,
    code_of,
    has_skip,
    offset_of,
    position_width,
    posting_of,
    skip_before,
    write_position,
)
from ..format.stop_words import write_stop_word

# The columns of a code. PARENT is the previous link plus one; TF adds up the whole chain.
PARENT, FIELD, FIELD_TF, FIELD_LENGTH, LENGTH, WIDTH, TF, USES = range(8)
CODE_COLUMNS = 8
# The columns of a term's tally. After counting, POSTINGS and BYTES become write cursors.
LAST, POSTINGS, BYTES, OCCURRENCES = range(4)
TALLY_COLUMNS = 4


class Tokens(NamedTuple):
    """An extent is one field of one document. Extents without tokens are left out."""

    tokens: I32  # twice the form, then the term (a stop word's is negative); plus one if it is stacked
    extent_starts: I64
    extent_fields: I64
    doc_extents: I64


class Sizes(NamedTuple):
    extent_lengths: I32
    extent_ends: I32
    doc_lengths: I32
    doc_widths: U8


class Codebook(NamedTuple):
    rows: I32
    slots: I32
    size: I64  # one element


class DocPostings(NamedTuple):
    """A window's postings in document order."""

    doc_starts: I32
    terms: I32
    codes: I32  # plus one
    counts: I32  # in the field at hand
    touched: I32


@kernel(cost=lambda tokens: 0.2 * len(tokens))
def mark_terms(tokens: I32, term_of_form: I32, used: U8) -> None:
    """Set `used[term + 1]` for the term of each token."""
    for i in range(len(tokens)):
        used[max(term_of_form[tokens[i] >> 1], -1) + 1] = 1


@kernel(cost=lambda text: 2 * len(text.tokens))
def measure(text: Tokens, term_of_form: I32, sizes: Sizes) -> None:
    """Replace each token's form by its term, and find every field's length and last position."""
    for doc in range(len(text.doc_extents) - 1):
        position = length = 0
        for extent in range(text.doc_extents[doc], text.doc_extents[doc + 1]):
            before = length
            for i in range(text.extent_starts[extent], text.extent_starts[extent + 1]):
                term = term_of_form[text.tokens[i] >> 1]
                stacked = text.tokens[i] & 1
                text.tokens[i] = 2 * term + stacked
                position += 1 - stacked
                length += term >= 0
            sizes.extent_lengths[extent] = length - before
            sizes.extent_ends[extent] = position
        sizes.doc_lengths[doc] = length
        sizes.doc_widths[doc] = position_width(position)


@kernel(cost=lambda text: len(text.tokens))
def encode_stop_words(text: Tokens, data: U8, ends: I32) -> None:
    at = 0
    for doc in range(len(ends)):
        gap = 0
        for i in range(
            text.extent_starts[text.doc_extents[doc]], text.extent_starts[text.doc_extents[doc + 1]]
        ):
            token = text.tokens[i]
            if token < 0 and not token & 1:
                at = write_stop_word(data, at, -1 - (token >> 1), gap)
                gap = 0
            else:
                gap += 1 - (token & 1)
        ends[doc] = at


@step
def _code(
    codebook: Codebook, parent: int, field: int, tf: int, field_length: int, length: int, width: int
) -> int:
    """The code of this link plus one, or zero if it is new and the codebook is full."""
    mixed = (((parent * 8191 + field) * 524_287 + tf) * 131_071 + field_length) * 8_388_617 + length
    mask = len(codebook.slots) - 1
    slot = ((mixed * 0x2545F4914F6CDD1D) >> 33) & mask
    while codebook.slots[slot]:
        row = codebook.rows[(codebook.slots[slot] - 1) * CODE_COLUMNS :]
        differs = (row[PARENT] ^ parent) | (row[FIELD] ^ field) | (row[FIELD_TF] ^ tf) | (row[WIDTH] ^ width)
        if not differs | (row[FIELD_LENGTH] ^ field_length) | (row[LENGTH] ^ length):
            return int(codebook.slots[slot])
        slot = (slot + 1) & mask
    if codebook.size[0] == MAX_CODES:
        return 0
    row = codebook.rows[codebook.size[0] * CODE_COLUMNS :]
    row[PARENT], row[FIELD], row[FIELD_TF] = parent, field, tf
    row[FIELD_LENGTH], row[LENGTH], row[WIDTH] = field_length, length, width
    row[TF] = tf + (codebook.rows[(parent - 1) * CODE_COLUMNS + TF] if parent else 0)
    codebook.size[0] += 1
    codebook.slots[slot] = codebook.size[0]
    return int(codebook.size[0])


@step
def _count_field(tokens: I32, tally: I32, by_doc: DocPostings, first: int, end: int) -> tuple[int, int]:
    """Count one field into the postings `first .. end` of its document.

    Returns their new end, and how many of them the field touched.
    """
    touched = 0
    for i in range(len(tokens)):
        term = tokens[i] >> 1
        if term >= 0:
            last = tally[term * TALLY_COLUMNS + LAST]
            is_new = last <= first
            posting = end if is_new else last - 1
            tally[term * TALLY_COLUMNS + LAST] = posting + 1
            by_doc.terms[posting] = term
            end += is_new
            by_doc.touched[touched] = posting
            touched += by_doc.counts[posting] == 0
            by_doc.counts[posting] += 1
    return end, touched


@kernel(cost=lambda by_doc: 6 * len(by_doc.terms))
def collect(
    text: Tokens, sizes: Sizes, first_doc: int, codebook: Codebook, tally: I32, by_doc: DocPostings
) -> int:
    """Gather postings from `first_doc` on. Returns the document that filled the codebook, or the end."""
    end = 0
    for doc in range(first_doc, len(text.doc_extents) - 1):
        first = end
        length = sizes.doc_lengths[doc]
        width = sizes.doc_widths[doc]
        for extent in range(text.doc_extents[doc], text.doc_extents[doc + 1]):
            tokens = text.tokens[text.extent_starts[extent] : text.extent_starts[extent + 1]]
            field = text.extent_fields[extent]
            field_length = sizes.extent_lengths[extent]
            end, touched = _count_field(tokens, tally, by_doc, first, end)
            once = 0  # the commonest code: a single occurrence, and none in an earlier field
            for i in range(touched):
                posting = by_doc.touched[i]
                parent = by_doc.codes[posting]
                tf = by_doc.counts[posting]
                is_once = parent + tf == 1
                code = (
                    once
                    if is_once and once
                    else _code(codebook, parent, field, tf, field_length, length, width)
                )
                if not code:
                    return doc
                once = code if is_once else once
                by_doc.codes[posting], by_doc.counts[posting] = code, 0
        for posting in range(first, end):
            row = by_doc.terms[posting] * TALLY_COLUMNS
            tf = codebook.rows[(by_doc.codes[posting] - 1) * CODE_COLUMNS + TF]
            tally[row + POSTINGS] += 1
            tally[row + BYTES] += tf * width
            tally[row + OCCURRENCES] += tf
        by_doc.doc_starts[doc - first_doc + 1] = end
    return len(text.doc_extents) - 1


@kernel(cost=lambda postings: 2 * len(postings))
def scatter(
    text: Tokens, widths: U8, by_doc: DocPostings, cursors: I32, postings: U32, positions: U8
) -> None:
    """The second half of a counting sort: move postings and positions into term order."""
    for doc in range(len(widths)):
        for posting in range(by_doc.doc_starts[doc], by_doc.doc_starts[doc + 1]):
            cursor = by_doc.terms[posting] * TALLY_COLUMNS + POSTINGS
            postings[cursors[cursor]] = posting_of(by_doc.codes[posting] - 1, doc)
            cursors[cursor] += 1
        position = -1
        width = widths[doc]
        for i in range(
            text.extent_starts[text.doc_extents[doc]], text.extent_starts[text.doc_extents[doc + 1]]
        ):
            position += 1 - (text.tokens[i] & 1)
            if text.tokens[i] >= 0:
                cursor = (text.tokens[i] >> 1) * TALLY_COLUMNS + BYTES
                at = cursors[cursor]
                cursors[cursor] = at + width
                write_position(positions, at, width, position)


@kernel(cost=lambda postings: 2 * len(postings))
def transpose(
    partition_terms: I32,
    partition_starts: I64,
    postings: U32,
    codes: I32,
    next_cell: I32,
    cells: I64,
    skips: I32,
) -> None:
    """Put (term, tf) back into document order, now sorted by term, and set the skip pointers."""
    at = 0
    for partition in range(len(partition_terms)):
        for posting in range(partition_starts[partition], partition_starts[partition + 1]):
            row = code_of(postings[posting]) * CODE_COLUMNS
            doc = offset_of(postings[posting])
            cells[next_cell[doc]] = partition_terms[partition] << 32 | codes[row + TF]
            next_cell[doc] += 1
            codes[row + USES] += 1
            if has_skip(posting):
                skips[skip_before(posting)] = at
            at += codes[row + TF] * codes[row + WIDTH]


@kernel(cost=lambda postings: 0.5 * len(postings))
def renumber(postings: U32, codes: I32) -> None:
    for i in range(len(postings)):
        postings[i] = posting_of(codes[code_of(postings[i])], offset_of(postings[i]))
