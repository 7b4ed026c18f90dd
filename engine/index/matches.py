"""Codes, spelled out as the `Matches` that scorers read."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import I64, joined, offsets
from ..statistics import FieldMatches, Matches
from .segment import Segment
from .snapshot import Snapshot


class _Codes(NamedTuple):
    segment: Segment
    field_numbers: I64  # the snapshot's number for each of the segment's fields
    codes: I64
    books: I64  # the first code of each code's book

    def links(self, first_match: int) -> list[tuple[I64, I64, I64, I64]]:
        """Follow each chain from its last field to its first."""
        found, rows, codes = [], np.arange(len(self.codes)), self.codes
        while len(rows):
            parents, fields, tf, lengths = (
                self.segment.column(f"code_{name}", codes)
                for name in ("parent", "field", "field_tf", "field_length")
            )
            found.append((first_match + rows, self.field_numbers[fields], tf, lengths))
            rows = rows[parents > 0]
            codes = self.books[rows] + parents[parents > 0] - 1
        return found


def _matches(pieces: Sequence[_Codes]) -> Matches:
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

    tf, length = (
        joined([piece.segment.file[name][piece.codes] for piece in pieces], np.float64)
        for name in ("code_tf", "code_length")
    )
    return Matches(tf, length, by_field)


def term_matches(snapshot: Snapshot, numbers: I64) -> tuple[I64, Matches]:
    """The live documents that hold a term, given its number in each segment, and their matches."""
    all_docs, pieces = [], []
    for home, part in enumerate(snapshot.parts):
        if numbers[home] >= 0:
            docs, codes, books = part.segment.postings(int(numbers[home]))
            live = part.live[docs] if part.deletions.docs else slice(None)
            all_docs.append(docs[live] + snapshot.bases[home])
            pieces.append(_Codes(part.segment, snapshot.field_numbers[home], codes[live], books[live]))
    return joined(all_docs, np.int64), _matches(pieces)


def all_matches(snapshot: Snapshot, most: int | None = None) -> tuple[I64, Matches]:
    """Every code of every segment, or a spread of the `most` in each, and where each segment's start."""
    pieces = []
    for part, field_numbers in zip(snapshot.parts, snapshot.field_numbers, strict=True):
        count = len(part.segment.file["code_tf"])
        firsts = np.unique(np.append(0, part.segment.file["window_codes"].whole()))
        books = np.repeat(firsts, np.diff(firsts, append=count))
        codes = np.arange(0, count, count // most + 1 if most else 1)
        pieces.append(_Codes(part.segment, field_numbers, codes, books[codes] if most else books))
    return offsets([len(piece.codes) for piece in pieces]), _matches(pieces)
