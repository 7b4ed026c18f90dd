"""Which documents an id names, and which a newer document takes the place of."""

import numpy as np

from ..arrays import I64, joined
from ..strings import Spans
from .part import Part
from .segment import Segment

_ALL = np.iinfo(np.int64).max


def named_docs(segment: Segment, ids: Spans) -> I64:
    """The documents with these ids and all their passages, deleted ones too."""
    docs = segment.find("id", ids)
    return np.union1d(docs[docs >= 0], _passages_beyond(segment, ids, np.full(len(docs), -1)))


def outdated_passages(old: Segment, new: Part, is_one_input: bool) -> I64:
    """What `new` replaces in `old`, beyond the documents of the same ids.

    A shorter version of a document leaves no passages of the longer one. A whole document and its
    passages replace each other, unless they were given together.
    """
    found = []
    if new.segment.passages is not None:
        docs, parents, _ = new.segment.passages
        live = np.unique(parents[new.live[docs]])
        totals = new.segment.column("parent_totals", live)
        names = new.segment.strings("parent").take(live[totals > 0])
        found.append(_passages_beyond(old, names, totals[totals > 0]))
        if not is_one_input:
            wholes = old.find("id", names)
            found.append(wholes[wholes >= 0])
    if old.passages is not None and not is_one_input:
        ids = new.segment.strings("id").take(np.flatnonzero(new.live))
        found.append(_passages_beyond(old, ids, np.zeros(len(ids.starts), np.int64)))
    return joined(found, np.int64)


def _passages_beyond(segment: Segment, parents: Spans, last_kept: I64) -> I64:
    """For each of these parents, its passages with a higher number."""
    numbers = segment.find("parent", parents) if "parent_totals" in segment.file else np.zeros(0, np.int64)
    if not (numbers >= 0).any() or segment.passages is None:
        return np.zeros(0, np.int64)
    limits = np.full(len(segment.file["parent_totals"]), _ALL)
    limits[numbers[numbers >= 0]] = last_kept[numbers >= 0]
    docs, own_parents, own_numbers = segment.passages
    beyond: I64 = docs[own_numbers > limits[own_parents]].astype(np.int64)
    return beyond
