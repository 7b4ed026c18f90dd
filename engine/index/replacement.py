"""Which documents an id names, and which a newer document takes the place of."""

import numpy as np

from ..jit.arrays import I64, joined
from ..jit.strings import Spans
from .format.segment import Segment
from .part import Part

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
        docs, parents, _, all_totals = new.segment.passages
        live = np.unique(parents[new.live[docs]])
        totals = all_totals[live]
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
    numbers = np.zeros(0, np.int64) if segment.passages is None else segment.find("parent", parents)
    if segment.passages is None or not (numbers >= 0).any():
        return np.zeros(0, np.int64)
    docs, own_parents, own_numbers, totals = segment.passages
    limits = np.full(len(totals), _ALL)
    limits[numbers[numbers >= 0]] = last_kept[numbers >= 0]
    beyond: I64 = docs[own_numbers > limits[own_parents]]
    return beyond
