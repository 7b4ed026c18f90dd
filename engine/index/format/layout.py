"""The sections of a segment, in the groups in which they are read. docs/format.md explains each."""

from typing import NamedTuple

from ...jit.arrays import F32, I32, I64, U8, U16, U32


class Dictionary(NamedTuple):
    term_text: U8
    term_starts: I32
    term_slots: I32
    df: I32
    cf: I32


class Partitions(NamedTuple):
    """A partition is the postings of one term in one window."""

    term_partitions: I32
    partition_starts: I32
    partition_sizes: U16
    partition_windows: U16
    window_docs: I32
    window_codes: I32
    postings: U32


class Codes(NamedTuple):
    """What the code of a posting stands for: a chain, with one link for each field that holds the term."""

    code_parent: I32
    code_field: U16
    code_field_tf: I32
    code_field_length: I32
    code_tf: I32
    code_length: I32


class Positions(NamedTuple):
    position_skips: I32
    position_data: U8
    code_tf: I32
    code_width: U8  # bytes for each position


class Extents(NamedTuple):
    """An extent is the stretch of a document's positions that one field takes. Empty ones are left out."""

    doc_extents: I32
    extent_fields: U16
    extent_lengths: I32
    extent_ends: I32


class TermVectorData(NamedTuple):
    term_vector_starts: I32
    term_vector_sizes: I32
    term_vector_data: U8


class StopWords(NamedTuple):
    stop_starts: I32
    stop_data: U8
    stop_keys: U32


class WordStatistics(NamedTuple):
    word_terms: I32
    word_counts: I64


class Origins(NamedTuple):
    origin_docs: I64
    origins: I64


class Passages(NamedTuple):
    passage_docs: I64
    passage_parents: I32
    passage_numbers: I32
    parent_totals: I64


class WeightCodes(NamedTuple):
    """In a field of term weights, a posting's code stands for its weight alone."""

    code_weight: F32


class Vectors(NamedTuple):
    docs: I64  # those that have a vector
    values: F32


def weights_prefix(number: int) -> str:
    """Of the sections of a segment's Nth field of term weights, which has its own dictionary and postings."""
    return f"weights{number}_"


def vectors_prefix(number: int) -> str:
    return f"vectors{number}_"
