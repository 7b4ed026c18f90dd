"""A field of vectors, such as embeddings. They are kept in single precision, apart from their documents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...jit.arrays import F32, I64
from ..format.container import ContainerWriter
from ..format.layout import Vectors

MAX_DIMENSIONS = 65_536


def as_vector(field: str, value: Any, dimensions: int | None) -> F32:
    """A copy. Raises ValueError, with the cause."""
    given = np.asarray(value)
    if given.ndim != 1 or given.dtype.kind not in "fiu" or not 0 < len(given) <= MAX_DIMENSIONS:
        raise ValueError(f"{field!r:.40} must be a list of 1 to {MAX_DIMENSIONS:,} numbers")
    if dimensions not in (None, len(given)):
        raise ValueError(
            f"{field!r:.40} has {len(given)} numbers, but the vectors before it have {dimensions}"
        )
    with np.errstate(over="ignore"):
        vector = given.astype(np.float32)
    if not np.isfinite(vector).all():
        raise ValueError(f"{field!r:.40} holds NaN, or a number too large for single precision")
    return vector


def stacked(vectors: dict[int, F32]) -> Vectors:
    """From the vectors of some rows."""
    return Vectors(np.array(list(vectors), np.int64), np.stack(list(vectors.values())))


def taken(vectors: Vectors, docs: I64) -> Vectors:
    """Those of these ascending documents, with their rows among them."""
    places = np.minimum(vectors.docs.searchsorted(docs), len(vectors.docs) - 1)
    rows = np.flatnonzero(vectors.docs[places] == docs)
    return Vectors(rows, vectors.values[places[rows]])


def write_vectors(out: ContainerWriter, prefix: str, batches: Sequence[Vectors]) -> None:
    out.add_narrowed(f"{prefix}docs", np.concatenate([batch.docs for batch in batches]))
    out.add(f"{prefix}values", (batch.values.ravel() for batch in batches))
