"""Kernels that turn the tokens of a window of documents into postings, positions and term vectors.

A posting holds a code instead of a count. The code stands for all that a scorer may ask of a
match: the document's length, and the term's count and the field's length in each field that holds
the term. It is a chain with one link for each such field, so a scorer becomes a lookup table.
"""

from typing import NamedTuple

from ..arrays import I32, I64, U8, U32
from ..jit import kernel, step
from .layout import CODE_SHIFT, MARK_BITS, MAX_CODES, OFFSET_MASK

# The columns of a code. PARENT is the previous link plus one; TF adds up the whole chain.
PARENT, FIELD, FIELD_TF, FIELD_LENGTH, LENGTH, WIDTH, TF, USES = range(8)
CODE_COLUMNS = 8
# The columns of a term's tally. After counting, POSTINGS and BYTES become write cursors.
LAST, POSTINGS, BYTES, OCCURRENCES = range(4)
TALLY_COLUMNS = 4


class Tokens(NamedTuple):
    """An entry is one field of one document. Entries without tokens are left out."""

    tokens: I32  # twice the form, then the term (-1: a stop word); plus one if stacked on the token before
    entry_starts: I64
    entry_fields: I64
    doc_entries: I64


class Sizes(NamedTuple):
    entry_lengths: I32
    entry_ends: I32
    doc_lengths: I32
    doc_widths: U8


class CodeBook(NamedTuple):
    rows: I32
    slots: I32
    size: I64  # one element


class Matches(NamedTuple):
    """A window's postings in document order."""

    doc_starts: I32
    terms: I32
    codes: I32  # plus one
    counts: I32  # in the field at hand
    touched: I32


@kernel
def mark_terms(tokens: I32, term_of_form: I32, used: U8) -> None:
    """Set `used[term + 1]` for the term of each token."""
    for i in range(len(tokens)):
        used[term_of_form[tokens[i] >> 1] + 1] = 1


@kernel
def measure(text: Tokens, term_of_form: I32, sizes: Sizes) -> None:
    """Replace each token's form by its term, and find every field's length and last position."""
    for doc in range(len(text.doc_entries) - 1):
        position = length = 0
        for entry in range(text.doc_entries[doc], text.doc_entries[doc + 1]):
            before = length
            for i in range(text.entry_starts[entry], text.entry_starts[entry + 1]):
                term, stacked = term_of_form[text.tokens[i] >> 1], text.tokens[i] & 1
                text.tokens[i] = 2 * term + stacked
                position += 1 - stacked
                length += term >= 0
            sizes.entry_lengths[entry] = length - before
            sizes.entry_ends[entry] = position
        sizes.doc_lengths[doc] = length
        sizes.doc_widths[doc] = 1 + (position > 1 << 8) + (position > 1 << 16) + (position > 1 << 24)


@step
def _code(
    book: CodeBook, parent: int, field: int, tf: int, field_length: int, length: int, width: int
) -> int:
    """The code of this link plus one, or zero if it is new and the book is full."""
    mixed = (((parent * 8191 + field) * 524_287 + tf) * 131_071 + field_length) * 8_388_617 + length
    mask = len(book.slots) - 1
    slot = ((mixed * 0x2545F4914F6CDD1D) >> 33) & mask
    while book.slots[slot]:
        row = book.rows[(book.slots[slot] - 1) * CODE_COLUMNS :]
        differs = (row[PARENT] ^ parent) | (row[FIELD] ^ field) | (row[FIELD_TF] ^ tf) | (row[WIDTH] ^ width)
        if not differs | (row[FIELD_LENGTH] ^ field_length) | (row[LENGTH] ^ length):
            return int(book.slots[slot])
        slot = (slot + 1) & mask
    if book.size[0] == MAX_CODES:
        return 0
    row = book.rows[book.size[0] * CODE_COLUMNS :]
    row[PARENT], row[FIELD], row[FIELD_TF] = parent, field, tf
    row[FIELD_LENGTH], row[LENGTH], row[WIDTH] = field_length, length, width
    row[TF] = tf + (book.rows[(parent - 1) * CODE_COLUMNS + TF] if parent else 0)
    book.size[0] += 1
    book.slots[slot] = book.size[0]
    return int(book.size[0])


@step
def _count_field(tokens: I32, tally: I32, matches: Matches, first: int, end: int) -> tuple[int, int]:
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
            matches.terms[posting] = term
            end += is_new
            matches.touched[touched] = posting
            touched += matches.counts[posting] == 0
            matches.counts[posting] += 1
    return end, touched


@kernel
def collect(text: Tokens, sizes: Sizes, first_doc: int, book: CodeBook, tally: I32, matches: Matches) -> int:
    """Gather postings from `first_doc` on. Returns the document at which the book ran full, or the end."""
    end = 0
    for doc in range(first_doc, len(text.doc_entries) - 1):
        first, length, width = end, sizes.doc_lengths[doc], sizes.doc_widths[doc]
        for entry in range(text.doc_entries[doc], text.doc_entries[doc + 1]):
            tokens = text.tokens[text.entry_starts[entry] : text.entry_starts[entry + 1]]
            field, field_length = text.entry_fields[entry], sizes.entry_lengths[entry]
            end, touched = _count_field(tokens, tally, matches, first, end)
            once = 0  # the commonest code: a single occurrence, and none in an earlier field
            for i in range(touched):
                posting = matches.touched[i]
                parent, tf = matches.codes[posting], matches.counts[posting]
                is_once = parent + tf == 1
                code = (
                    once if is_once and once else _code(book, parent, field, tf, field_length, length, width)
                )
                if not code:
                    return doc
                once = code if is_once else once
                matches.codes[posting], matches.counts[posting] = code, 0
        for posting in range(first, end):
            row, tf = (
                matches.terms[posting] * TALLY_COLUMNS,
                book.rows[(matches.codes[posting] - 1) * CODE_COLUMNS + TF],
            )
            tally[row + POSTINGS] += 1
            tally[row + BYTES] += tf * width
            tally[row + OCCURRENCES] += tf
        matches.doc_starts[doc - first_doc + 1] = end
    return len(text.doc_entries) - 1


@kernel
def scatter(text: Tokens, widths: U8, matches: Matches, cursors: I32, postings: U32, positions: U8) -> None:
    """The second half of a counting sort: move postings and positions into term order."""
    for doc in range(len(widths)):
        for posting in range(matches.doc_starts[doc], matches.doc_starts[doc + 1]):
            cursor = matches.terms[posting] * TALLY_COLUMNS + POSTINGS
            postings[cursors[cursor]] = (matches.codes[posting] - 1) << CODE_SHIFT | doc
            cursors[cursor] += 1
        position, width = -1, widths[doc]
        for i in range(
            text.entry_starts[text.doc_entries[doc]], text.entry_starts[text.doc_entries[doc + 1]]
        ):
            position += 1 - (text.tokens[i] & 1)
            if text.tokens[i] >= 0:
                cursor = (text.tokens[i] >> 1) * TALLY_COLUMNS + BYTES
                at = cursors[cursor]
                cursors[cursor] = at + width
                positions[at] = position & 0xFF
                for byte in range(1, width):
                    positions[at + byte] = (position >> (8 * byte)) & 0xFF


@kernel
def transpose(
    run_terms: I32, run_starts: I64, postings: U32, codes: I32, next_cell: I32, cells: I64, marks: I32
) -> None:
    """Put (term, tf) back into document order, now sorted by term, and mark where positions start."""
    at = 0
    for run in range(len(run_terms)):
        for posting in range(run_starts[run], run_starts[run + 1]):
            row, doc = (postings[posting] >> CODE_SHIFT) * CODE_COLUMNS, postings[posting] & OFFSET_MASK
            cells[next_cell[doc]] = run_terms[run] << 32 | codes[row + TF]
            next_cell[doc] += 1
            codes[row + USES] += 1
            if posting & ((1 << MARK_BITS) - 1) == 0:
                marks[posting >> MARK_BITS] = at
            at += codes[row + TF] * codes[row + WIDTH]


@kernel
def renumber(postings: U32, codes: I32) -> None:
    for i in range(len(postings)):
        postings[i] = codes[postings[i] >> CODE_SHIFT] << CODE_SHIFT | postings[i] & OFFSET_MASK


@step
def _write_varint(data: U8, at: int, value: int) -> int:
    while value >= 0x80:
        data[at] = value & 0x7F | 0x80
        value >>= 7
        at += 1
    data[at] = value
    return at + 1


@kernel
def encode_vectors(doc_starts: I32, cells: I64, data: U8, ends: I32) -> None:
    """For each term: twice the gap to the one before, plus one if a count above 1 follows."""
    at = 0
    for doc in range(len(ends)):
        previous = 0
        for cell in range(doc_starts[doc], doc_starts[doc + 1]):
            term, tf = cells[cell] >> 32, cells[cell] & 0xFFFFFFFF
            at = _write_varint(data, at, 2 * (term - previous) + (tf > 1))
            if tf > 1:
                at = _write_varint(data, at, tf)
            previous = term
        ends[doc] = at
