"""Kernels that read what a segment holds about given terms and documents."""

from ...jit import Table, kernel
from ...jit.arrays import I64, U8
from ...jit.strings import Strings, find_slot
from .layout import Dictionary, Extents, Partitions, Positions
from .postings import code_of, find_posting, positions_start, read_position, window_of


@kernel(cost=lambda numbers: 20 * numbers.size)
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


@kernel(cost=lambda cells: 15 * cells.size)
def find_matches(partitions: Partitions, positions: Positions, docs: I64, terms: I64, cells: I64) -> None:
    """For each document and term, three numbers: its count, and its positions' start and width."""
    for row in range(len(docs)):
        window = window_of(partitions.window_docs, docs[row])
        codes = partitions.window_codes[window]
        for column in range(len(terms)):
            posting = find_posting(partitions, terms[column], window, docs[row]) if terms[column] >= 0 else -1
            if posting >= 0:
                code = codes + code_of(partitions.postings[posting])
                cell = 3 * (row * len(terms) + column)
                cells[cell] = positions.code_tf[code]
                cells[cell + 1] = positions_start(positions, partitions.postings, codes, posting)
                cells[cell + 2] = positions.code_width[code]


@kernel(cost=lambda out: 2 * len(out))
def read_positions(positions: Positions, cells: I64, starts: I64, out: I64) -> None:
    """Decode the cells of `find_matches`, each to its own place in `out`."""
    for cell in range(len(starts)):
        at, width = cells[3 * cell + 1], cells[3 * cell + 2]
        for i in range(cells[3 * cell]):
            out[starts[cell] + i] = read_position(positions.position_data, at + i * width, width)


@kernel(cost=lambda lengths: 20 * lengths.size)
def read_field_sizes(extents: Extents, docs: I64, fields: I64, lengths: I64, ends: I64) -> None:
    """Fill two zeroed matrices with a row for each document. `fields` gives each field's column."""
    width = len(lengths) // max(len(docs), 1)
    for row in range(len(docs)):
        for extent in range(extents.doc_extents[docs[row]], extents.doc_extents[docs[row] + 1]):
            cell = row * width + fields[extents.extent_fields[extent]]
            lengths[cell], ends[cell] = extents.extent_lengths[extent], extents.extent_ends[extent]
        for cell in range(row * width + 1, (row + 1) * width):
            ends[cell] = max(ends[cell], ends[cell - 1])
