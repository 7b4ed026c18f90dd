"""Kernels that read what a segment holds about given terms and documents."""

from ..arrays import I32, I64, U8
from ..jit import Table, kernel, step
from ..strings import Strings, find_slot
from .layout import (
    CODE_SHIFT,
    OFFSET_MASK,
    Dictionary,
    Entries,
    Positions,
    Runs,
    Vectors,
    positions_start,
    read_position,
    seek,
)


@kernel
def look_up(dictionaries: Table[Dictionary], text: U8, numbers: I64, df: I64, cf: I64) -> None:
    """Find the NUL-ended terms of `text` in each segment, and add up their frequencies.

    `numbers` is terms × segments, with -1 where a segment lacks the term.
    """
    start = 0
    for term in range(len(df)):
        end = start
        while text[end]:
            end += 1
        df[term] = cf[term] = 0
        for segment in range(len(dictionaries)):
            words = dictionaries[segment]
            strings = Strings(words.term_text, words.term_starts, words.term_slots)
            number = strings.slots[find_slot(strings, text, start, end)] - 1
            numbers[term * len(dictionaries) + segment] = number
            if number >= 0:
                df[term] += words.df[number]
                cf[term] += words.cf[number]
        start = end + 1


@step
def _find_posting(runs: Runs, term: int, window: int, doc: int) -> int:
    """The document's posting for this term, or -1."""
    run, size = runs.term_runs[term], runs.term_runs[term + 1] - runs.term_runs[term]
    while size > 1:
        half = size >> 1
        run += half * (runs.run_windows[run + half] <= window)
        size -= half
    if runs.run_windows[run] != window:
        return -1
    offset = doc - runs.window_docs[window]
    posting = seek(runs.postings, runs.run_starts[run], runs.run_starts[run] + runs.run_sizes[run], offset)
    return posting if runs.postings[posting] & OFFSET_MASK == offset else -1


@step
def _window_of(window_docs: I32, doc: int) -> int:
    window, size = 0, len(window_docs) - 1
    while size > 1:
        half = size >> 1
        window += half * (window_docs[window + half] <= doc)
        size -= half
    return window


@kernel
def find_matches(runs: Runs, positions: Positions, docs: I64, terms: I64, cells: I64) -> None:
    """For each document and term, three numbers: its count, and its positions' start and width."""
    for row in range(len(docs)):
        window = _window_of(runs.window_docs, docs[row])
        codes = runs.window_codes[window]
        for column in range(len(terms)):
            posting = _find_posting(runs, terms[column], window, docs[row]) if terms[column] >= 0 else -1
            if posting >= 0:
                code, cell = codes + (runs.postings[posting] >> CODE_SHIFT), 3 * (row * len(terms) + column)
                cells[cell] = positions.code_tf[code]
                cells[cell + 1] = positions_start(positions, runs.postings, codes, posting)
                cells[cell + 2] = positions.code_width[code]


@kernel
def read_positions(positions: Positions, cells: I64, starts: I64, out: I64) -> None:
    """Decode the cells of `find_matches`, each to its own place in `out`."""
    for cell in range(len(starts)):
        at, width = cells[3 * cell + 1], cells[3 * cell + 2]
        for i in range(cells[3 * cell]):
            out[starts[cell] + i] = read_position(positions.position_data, at + i * width, width)


@kernel
def read_field_sizes(entries: Entries, docs: I64, fields: I64, lengths: I64, ends: I64) -> None:
    """Fill two zeroed matrices with a row for each document. `fields` gives each field's column."""
    width = len(lengths) // max(len(docs), 1)
    for row in range(len(docs)):
        for entry in range(entries.doc_entries[docs[row]], entries.doc_entries[docs[row] + 1]):
            cell = row * width + fields[entries.entry_fields[entry]]
            lengths[cell], ends[cell] = entries.entry_lengths[entry], entries.entry_ends[entry]
        for cell in range(row * width + 1, (row + 1) * width):
            ends[cell] = max(ends[cell], ends[cell - 1])


@step
def _read_varint(data: U8, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] >= 0x80:
        value |= (data[at] & 0x7F) << shift
        shift += 7
        at += 1
    return value | data[at] << shift, at + 1


@kernel
def read_vectors(vectors: Vectors, docs: I64, terms: I64, counts: I64) -> None:
    """The terms of these documents and their counts, one document after another."""
    cell = 0
    for i in range(len(docs)):
        at, end, term = vectors.vector_starts[docs[i]], vectors.vector_starts[docs[i] + 1], 0
        while at < end:
            value, at = _read_varint(vectors.vector_data, at)
            term += value >> 1
            terms[cell], counts[cell] = term, 1
            if value & 1:
                counts[cell], at = _read_varint(vectors.vector_data, at)
            cell += 1
