"""Stored documents as batches again, for when their terms must be found anew."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...errors import DocumentError
from ...jit.arrays import I64
from ..format.segment import Segment
from ..part import Part
from .batches import BATCH_DOCUMENTS, DocumentBatch, Texts
from .merge import batch_bounds, fields_in_use, read_stored


def stored_batches(
    parts: Sequence[Part], most_docs: int, origins: Callable[[Segment, I64], I64]
) -> Iterator[DocumentBatch]:
    """The live documents under their ids, each with the fields that it was indexed with."""
    for part in parts:
        segment = part.segment
        live = np.flatnonzero(part.live)
        for first, end in batch_bounds(segment.first_tokens(live), min(most_docs, BATCH_DOCUMENTS)):
            docs = live[first:end]
            yield _batch(segment, docs, origins(segment, docs))


def _batch(segment: Segment, docs: I64, origins: I64) -> DocumentBatch:
    documents, stored = read_stored(segment, docs, origins)
    fields = fields_in_use(segment, documents, stored)
    places = np.array([fields.index(name) if name in fields else -1 for name in segment.fields], np.int64)
    extents = segment.extents(docs)
    texts = Texts(
        fields,
        [text.encode() for text in segment.indexed_texts(docs, documents)],
        np.arange(len(docs)).repeat(np.diff(extents.doc_extents)),
        places[extents.extent_fields],
        len(docs),
    )
    return DocumentBatch(stored, texts, {}, DocumentError)
