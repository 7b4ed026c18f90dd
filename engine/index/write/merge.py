"""Merges segments from their postings and positions. No text is analysed again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...documents import Document, field_value, is_text
from ...errors import DocumentError
from ...jit import kernel
from ...jit.arrays import I32, I64, offsets
from ..format.layout import Partitions, Positions, StopWords, WordStatistics
from ..format.postings import (
    MAX_WINDOW,
    code_of,
    offset_of,
    positions_start,
    read_position,
)
from ..format.segment import Segment
from ..format.stop_words import MAX_STOP_WORDS, read_stop_word
from ..format.store import unpack
from ..part import Part
from .batches import BATCH_DOCUMENTS, Stored, stored_form, values_by_key
from .builder import SegmentBuilder
from .inverter import ScannedBatch
from .vectors import taken
from .weights import term_weights

_BATCH_TOKENS = 1 << 19
_FORM_BITS = 31  # of a token's key, under its position


@kernel(cost=lambda keys, forms: 3 * len(keys) + 20 * len(forms))
def _list_tokens(
    partitions: Partitions, positions: Positions, own_partitions: I64, forms: I32, doc_starts: I64, keys: I64
) -> None:
    """A key for each token in these partitions. `doc_starts` has each document's first position."""
    count = 0
    for i in range(len(own_partitions)):
        partition = own_partitions[i]
        codes = partitions.window_codes[partitions.partition_windows[partition]]
        first = partitions.partition_starts[partition]
        at = positions_start(positions, partitions.postings, codes, first)
        for posting in range(first, first + partitions.partition_sizes[partition]):
            code = codes + code_of(partitions.postings[posting])
            doc_start = doc_starts[offset_of(partitions.postings[posting])]
            width = positions.code_width[code]
            for _ in range(positions.code_tf[code]):
                if doc_start >= 0:  # else the document is deleted
                    position = doc_start + read_position(positions.position_data, at, width)
                    keys[count] = position << _FORM_BITS | forms[i]
                    count += 1
                at += width


@kernel(cost=lambda keys: 2 * len(keys))
def _list_stop_words(stored: StopWords, docs: I64, doc_starts: I64, forms: I32, keys: I64) -> int:
    """The same for the stop words of these documents. Returns how many there are."""
    count = 0
    for i in range(len(docs)):
        at = stored.stop_starts[docs[i]]
        position = -1
        while at < stored.stop_starts[docs[i] + 1]:
            number, position, at = read_stop_word(stored.stop_data, at, position)
            keys[count] = (doc_starts[i] + position) << _FORM_BITS | forms[number]
            count += 1
    return count


class _Forms(NamedTuple):
    """One form for each of a segment's terms and stop words. Those of stop words are the lower."""

    of_terms: I32
    of_stop_words: I32


def merge(parts: Sequence[Part], builder: SegmentBuilder, most_docs: int) -> None:
    """Give the builder the live documents of these parts, in their order."""
    for part in parts:
        terms = _copy_vocabulary(part, builder)
        term_of_form = np.arange(-MAX_STOP_WORDS, builder.terms.count, dtype=np.int32)
        stop_terms = builder.stop_terms(part.segment.stop_words(is_whole=True).stop_keys.tolist())
        forms = _Forms(terms + MAX_STOP_WORDS, np.array(stop_terms, np.int32) + MAX_STOP_WORDS)
        for docs, scanned in _scanned_batches(part, forms, min(most_docs, BATCH_DOCUMENTS)):
            documents, stored = read_stored(part.segment, docs, part.segment.origins(docs))
            builder.store(stored)
            fields = _copy_fields(part.segment, documents, stored, builder)
            builder.invert(scanned._replace(extent_fields=fields[scanned.extent_fields]), term_of_form)


def read_stored(segment: Segment, docs: I64, origins: I64) -> tuple[list[Document], Stored]:
    packed = list(segment.store.packed(docs))
    documents = list(map(unpack, packed))
    ids = segment.decode("id", docs)
    stored = stored_form(documents, packed, values_by_key(documents), ids, origins)
    weights = {name: term_weights(name, documents, DocumentError) for name in segment.weight_fields}
    vectors = {name: taken(segment.vectors(name), docs) for name in segment.vector_fields}
    return documents, stored._replace(weights=weights, vectors=vectors)


def fields_in_use(segment: Segment, documents: list[Document], stored: Stored) -> list[str]:
    """A field that only deleted documents had goes with them."""
    names = (name for name in segment.fields if name in stored.columns or "." in name)
    return [name for name in names if any(is_text(field_value(document, name)) for document in documents)]


def _copy_fields(segment: Segment, documents: list[Document], stored: Stored, builder: SegmentBuilder) -> I64:
    """The builder's number for each of the segment's fields."""
    used = fields_in_use(segment, documents, stored)
    numbers = dict(zip(used, builder.field_numbers(used).tolist(), strict=True))
    return np.array([numbers.get(name, -1) for name in segment.fields], np.int64)


def _copy_vocabulary(part: Part, builder: SegmentBuilder) -> I32:
    """The live terms and words. Returns the builder's number for each of the segment's terms, or -1."""
    segment = part.segment
    live = np.flatnonzero(part.whole_dictionary().df)
    terms = np.full(len(part.dictionary.df), -1, np.int32)
    terms[live] = builder.terms.intern(segment.strings("term").take(live))
    word_terms = terms[segment.lazy(WordStatistics).word_terms[:]]
    kept = np.flatnonzero((part.word_counts > 0) & (word_terms >= 0))
    words = builder.words.table.intern(segment.words.spans().take(kept))
    builder.words.set_terms(words, word_terms[kept])
    builder.words.count(words, part.word_counts[kept])
    return terms


def _scanned_batches(part: Part, forms: _Forms, most_docs: int) -> Iterator[tuple[I64, ScannedBatch]]:
    """Live documents, and their tokens as the analyzer gave them, with one form for each term."""
    segment = part.segment
    partitions = segment.whole(Partitions)
    partition_forms = forms.of_terms.repeat(np.diff(partitions.term_partitions))
    by_window = partitions.partition_windows.argsort(kind="stable")
    bounds = partitions.partition_windows[by_window].searchsorted(np.arange(len(partitions.window_docs)))
    for window, first in enumerate(partitions.window_docs[:-1].tolist()):
        docs = first + np.flatnonzero(part.live[first : partitions.window_docs[window + 1]])
        if len(docs):
            own = by_window[bounds[window] : bounds[window + 1]]
            yield from _cut(
                docs,
                _scan_window(segment, docs, first, own, partition_forms[own], forms.of_stop_words),
                most_docs,
            )


def _scan_window(
    segment: Segment, docs: I64, first_doc: int, own_partitions: I64, forms: I32, stop_forms: I32
) -> ScannedBatch:
    first_extents, fields, lengths, ends = segment.extents(docs)
    doc_extents = np.diff(first_extents).astype(np.int64)
    widths = np.diff(ends, prepend=0)
    opening = first_extents[:-1][doc_extents > 0]
    widths[opening] = ends[opening]
    starts = offsets(widths)  # of each extent, with positions counted on through the window
    doc_starts = np.full(MAX_WINDOW + 1, -1)
    doc_starts[docs - first_doc] = starts[first_extents[:-1]]
    keys = np.empty(lengths.sum(), np.int64)
    _list_tokens(segment.whole(Partitions), segment.whole(Positions), own_partitions, forms, doc_starts, keys)
    more = np.empty(starts[-1], np.int64)
    count = _list_stop_words(segment.stop_words(), docs, starts[first_extents[:-1]], stop_forms, more)
    keys = np.sort(np.append(keys, more[:count]))
    positions = keys >> _FORM_BITS
    tokens = (keys & ((1 << _FORM_BITS) - 1)).astype(np.int32) << 1
    tokens[1:] |= positions[1:] == positions[:-1]
    extent_sizes = np.diff(positions.searchsorted(starts))
    return ScannedBatch(tokens, extent_sizes, fields.astype(np.int64), doc_extents)


def _cut(docs: I64, scanned: ScannedBatch, most_docs: int) -> Iterator[tuple[I64, ScannedBatch]]:
    first_extents = offsets(scanned.doc_extents)
    first_tokens = offsets(scanned.extent_sizes)[first_extents]
    for first, end in batch_bounds(first_tokens, most_docs):
        extents = slice(first_extents[first], first_extents[end])
        yield (
            docs[first:end],
            ScannedBatch(
                scanned.tokens[first_tokens[first] : first_tokens[end]],
                scanned.extent_sizes[extents],
                scanned.extent_fields[extents],
                scanned.doc_extents[first:end],
            ),
        )


def batch_bounds(first_tokens: I64, most_docs: int) -> Iterator[tuple[int, int]]:
    """Ranges of documents of a bounded size, from where each document's tokens start and the last ends."""
    first = 0
    count = len(first_tokens) - 1
    while first < count:
        end = int(first_tokens.searchsorted(first_tokens[first] + _BATCH_TOKENS))
        end = min(end, first + most_docs, count)
        yield first, end
        first = end
