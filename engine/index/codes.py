"""The codes of postings, decoded into the `Matches` that scorers read."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..jit.arrays import I64, joined, offsets
from ..statistics import FieldMatches, Matches
from .format.layout import Codes, Partitions
from .snapshot import Snapshot


class _Chosen(NamedTuple):
    """Some codes of one segment."""

    table: Codes
    field_numbers: I64  # the snapshot's number for each of the segment's fields
    codes: I64
    codebooks: I64  # the first code of each code's codebook

    def links(self, first_match: int) -> list[tuple[Any, ...]]:
        """Follow each chain from its last field to its first."""
        found = []
        table = self.table
        rows = np.arange(len(self.codes))
        codes = self.codes
        while len(rows):
            fields = self.field_numbers[table.code_field[codes]]
            found.append(
                (first_match + rows, fields, table.code_field_tf[codes], table.code_field_length[codes])
            )
            parents = table.code_parent[codes]
            rows = rows[parents > 0]
            codes = self.codebooks[rows] + parents[parents > 0] - 1
        return found


def _matches(pieces: Sequence[_Chosen]) -> Matches:
    @cache
    def by_field() -> FieldMatches:
        firsts = offsets([len(piece.codes) for piece in pieces]).tolist()
        links = [link for piece, first in zip(pieces, firsts, strict=False) for link in piece.links(first)]
        match, field, tf, length = ([link[column] for link in links] for column in range(4))
        return FieldMatches(
            joined(match, np.int64),
            joined(field, np.int64),
            joined(tf, np.float64),
            joined(length, np.float64),
        )

    tf = joined([piece.table.code_tf[piece.codes] for piece in pieces], np.float64)
    length = joined([piece.table.code_length[piece.codes] for piece in pieces], np.float64)
    return Matches(tf, length, by_field)


def term_matches(snapshot: Snapshot, numbers: I64) -> tuple[I64, Matches]:
    """The live documents that hold a term, given its number in each segment, and their matches."""
    all_docs = []
    pieces = []
    for home, part in enumerate(snapshot.parts):
        if numbers[home] >= 0:
            docs, codes, codebooks = part.segment.postings(int(numbers[home]))
            live = part.live[docs] if part.deleted else slice(None)
            all_docs.append(docs[live] + snapshot.bases[home])
            table = part.segment.lazy(Codes)
            pieces.append(_Chosen(table, snapshot.field_numbers[home], codes[live], codebooks[live]))
    return joined(all_docs, np.int64), _matches(pieces)


def all_matches(snapshot: Snapshot, most: int | None = None) -> tuple[I64, Matches]:
    """Every code of every segment, or a spread of the `most` in each, and where each segment's start."""
    pieces = []
    for part, field_numbers in zip(snapshot.parts, snapshot.field_numbers, strict=True):
        table = part.segment.lazy(Codes)
        count = len(table.code_tf)
        firsts = np.unique(np.append(0, part.segment.lazy(Partitions).window_codes[:]))
        codebooks = np.repeat(firsts, np.diff(firsts, append=count))
        codes = np.arange(0, count, count // most + 1 if most else 1)
        pieces.append(_Chosen(table, field_numbers, codes, codebooks[codes] if most else codebooks))
    return offsets([len(piece.codes) for piece in pieces]), _matches(pieces)
