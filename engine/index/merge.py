"""Merges segments from their postings and positions. No text is analysed again."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import I32, I64, offsets
from ..documents import Document, field_value, is_text
from ..jit import kernel
from .batches import BATCH_DOCUMENTS, Stored, stored_form, values_by_key
from .builder import SegmentBuilder
from .inverter import ScannedBatch
from .layout import CODE_SHIFT, OFFSET_MASK, Positions, Runs, positions_start, read_position
from .part import Part
from .segment import Segment
from .store import unpack

_BATCH_TOKENS = 1 << 19
_FORM_BITS = 31  # of a token's key, under its position


@kernel
def _list_tokens(
    runs: Runs, positions: Positions, own_runs: I64, forms: I32, origins: I64, keys: I64
) -> None:
    """A key for each token in these runs of one window. `origins` has each document's first position."""
    count = 0
    for i in range(len(own_runs)):
        run = own_runs[i]
        codes = runs.window_codes[runs.run_windows[run]]
        first = runs.run_starts[run]
        at = positions_start(positions, runs.postings, codes, first)
        for posting in range(first, first + runs.run_sizes[run]):
            code = codes + (runs.postings[posting] >> CODE_SHIFT)
            origin = origins[runs.postings[posting] & OFFSET_MASK]
            width = positions.code_width[code]
            for _ in range(positions.code_tf[code]):
                if origin >= 0:  # else the document is deleted
                    position = origin + read_position(positions.position_data, at, width)
                    keys[count] = position << _FORM_BITS | forms[i]
                    count += 1
                at += width


def merge(parts: Sequence[Part], builder: SegmentBuilder, most_docs: int) -> None:
    """Give the builder the live documents of these parts, in their order."""
    for part in parts:
        terms = _copy_vocabulary(part, builder)
        term_of_form = np.arange(-1, builder.terms.count, dtype=np.int32)  # form 0 is any stop word
        for docs, scanned in _scanned_batches(part, terms + 1, min(most_docs, BATCH_DOCUMENTS)):
            documents, stored = read_stored(part.segment, docs, part.segment.origins(docs))
            builder.store(stored)
            fields = _copy_fields(part.segment, documents, stored, builder)
            builder.invert(scanned._replace(entry_fields=fields[scanned.entry_fields]), term_of_form)


def read_stored(segment: Segment, docs: I64, origins: I64) -> tuple[list[Document], Stored]:
    packed = list(segment.store.packed(docs))
    documents = list(map(unpack, packed))
    ids = segment.spelled("id", docs)
    return documents, stored_form(documents, packed, values_by_key(documents), ids, origins)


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
    live = np.flatnonzero(part.dictionary(lazily=False).df)
    terms = np.full(len(segment.file["df"]), -1, np.int32)
    terms[live] = builder.terms.intern(segment.strings("term").take(live))
    word_terms = terms[segment.file["word_terms"].whole()]
    kept = np.flatnonzero((part.word_counts > 0) & (word_terms >= 0))
    words = builder.words.table.intern(segment.words.spans().take(kept))
    builder.words.set_terms(words, word_terms[kept])
    builder.words.count(words, part.word_counts[kept])
    return terms


def _scanned_batches(part: Part, form_of_term: I32, most_docs: int) -> Iterator[tuple[I64, ScannedBatch]]:
    """Live documents, and their tokens as the analyzer gave them, with one form for each term."""
    segment = part.segment
    runs = segment.sections(Runs)
    run_forms = form_of_term.repeat(np.diff(runs.term_runs))
    by_window = runs.run_windows.argsort(kind="stable")
    bounds = runs.run_windows[by_window].searchsorted(np.arange(len(runs.window_docs)))
    for window, first in enumerate(runs.window_docs[:-1].tolist()):
        docs = first + np.flatnonzero(part.live[first : runs.window_docs[window + 1]])
        if len(docs):
            own = by_window[bounds[window] : bounds[window + 1]]
            yield from _cut(docs, _scan_window(segment, docs, first, own, run_forms[own]), most_docs)


def _scan_window(segment: Segment, docs: I64, first_doc: int, own_runs: I64, forms: I32) -> ScannedBatch:
    doc_entries, entries = segment.entries(docs)
    first_entries = offsets(doc_entries)
    ends = segment.column("entry_ends", entries)
    widths = np.diff(ends, prepend=0)
    opening = first_entries[:-1][doc_entries > 0]
    widths[opening] = ends[opening]
    starts = offsets(widths)  # of each entry, with positions counted on through the window
    origins = np.full(OFFSET_MASK + 1, -1)
    origins[docs - first_doc] = starts[first_entries[:-1]]
    keys = np.empty(segment.column("entry_lengths", entries).sum(), np.int64)
    segment.run(
        _list_tokens, 3 * len(keys) + 20 * len(forms), [Runs, Positions], own_runs, forms, origins, keys
    )
    is_gap = np.ones(starts[-1], np.bool_)
    is_gap[keys >> _FORM_BITS] = False
    keys = np.sort(np.append(keys, np.flatnonzero(is_gap) << _FORM_BITS))
    positions = keys >> _FORM_BITS
    tokens = (keys & ((1 << _FORM_BITS) - 1)).astype(np.int32) << 1
    tokens[1:] |= positions[1:] == positions[:-1]
    entry_sizes = np.diff(positions.searchsorted(starts))
    return ScannedBatch(tokens, entry_sizes, segment.column("entry_fields", entries), doc_entries)


def _cut(docs: I64, scanned: ScannedBatch, most_docs: int) -> Iterator[tuple[I64, ScannedBatch]]:
    first_entries = offsets(scanned.doc_entries)
    first_tokens = offsets(scanned.entry_sizes)[first_entries]
    for first, end in batch_bounds(first_tokens, most_docs):
        entries = slice(first_entries[first], first_entries[end])
        yield (
            docs[first:end],
            ScannedBatch(
                scanned.tokens[first_tokens[first] : first_tokens[end]],
                scanned.entry_sizes[entries],
                scanned.entry_fields[entries],
                scanned.doc_entries[first:end],
            ),
        )


def batch_bounds(first_tokens: I64, most_docs: int) -> Iterator[tuple[int, int]]:
    """Ranges of documents of a bounded size, from where each document's tokens start and the last ends."""
    first, count = 0, len(first_tokens) - 1
    while first < count:
        end = int(first_tokens.searchsorted(first_tokens[first] + _BATCH_TOKENS))
        end = min(end, first + most_docs, count)
        yield first, end
        first = end
