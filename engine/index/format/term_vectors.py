"""How each document's terms are encoded: twice the gap to the term before, plus one if a count follows."""

from ...jit import kernel
from ...jit.arrays import I32, I64, U8
from .layout import TermVectorData
from .varints import read_varint, write_varint

MOST_BYTES = 10  # for one term and its count


@kernel(cost=lambda cells: 2 * len(cells))
def encode_term_vectors(doc_starts: I32, cells: I64, data: U8, ends: I32) -> None:
    """A cell is a term above 32 bits of count. Each document's are sorted."""
    at = 0
    for doc in range(len(ends)):
        previous = 0
        for cell in range(doc_starts[doc], doc_starts[doc + 1]):
            term = cells[cell] >> 32
            tf = cells[cell] & 0xFFFFFFFF
            at = write_varint(data, at, 2 * (term - previous) + (tf > 1))
            if tf > 1:
                at = write_varint(data, at, tf)
            previous = term
        ends[doc] = at


@kernel(cost=lambda terms: 0.7 * len(terms))
def decode_term_vectors(encoded: TermVectorData, docs: I64, terms: I64, counts: I64) -> None:
    """The terms of these documents and their counts, one document after another."""
    cell = 0
    for i in range(len(docs)):
        starts = encoded.term_vector_starts
        data = encoded.term_vector_data[starts[docs[i]] : starts[docs[i] + 1]]
        at = term = 0
        while at < len(data):
            value, at = read_varint(data, at)
            term += value >> 1
            terms[cell] = term
            counts[cell] = 1
            if value & 1:
                counts[cell], at = read_varint(data, at)
            cell += 1
