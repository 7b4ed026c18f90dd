"""The tagger that ships with the package: logistic regression on the words of each sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.analysis import get_analyzer
from axiomsearch.engine.analysis.sentences import split_sentences
from axiomsearch.engine.jit.arrays import F64, I64, offsets, owners

from ..parameters import Described
from .tagger import Unit

MODEL_FILE = Path(__file__).with_name("model.npz")
BITS = 17
KINDS = "premise", "claim"

_STEM = 6  # a word's first bytes stand in for its stem
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Encoded(NamedTuple):
    """Sentences, and their features as the entries of a sparse sentences × 2**BITS matrix."""

    firsts: I64  # the sentences of text t are firsts[t] .. firsts[t + 1]
    starts: I64  # in characters of their own text
    ends: I64
    rows: I64
    columns: I64
    scales: F64  # the value of every entry of a row


def encode(texts: Sequence[str]) -> Encoded:
    """A sentence's features are its words, its pairs of neighbouring words and its length, hashed."""
    data = [text.encode(errors="replace") for text in texts]
    sentences = split_sentences(data)
    scan = get_analyzer("standard").scan(data)
    text, starts, ends = scan.spans.take(np.flatnonzero(~scan.stacked))
    count = len(sentences.starts)
    rows = np.searchsorted(sentences.starts, starts, side="right") - 1
    eights = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))[starts]
    masks = (np.uint64(1) << (8 * np.minimum(ends - starts, _STEM)).astype(np.uint64)) - np.uint64(1)
    words = ((eights | np.uint64(0x202020202020)) & masks) * _MULTIPLIER  # the bit makes lower case
    previous = np.roll(words, 1) * (np.diff(rows, prepend=-1) == 0)
    lengths = np.sqrt(np.minimum(sentences.words, 64)).astype(np.uint64) * _MULTIPLIER
    hashes = np.concatenate([words, (words + (previous >> np.uint64(7))) * _MULTIPLIER, lengths])
    rows = np.concatenate([rows, rows, np.arange(count)])
    known = rows >= 0
    rows = rows[known]
    columns = (hashes[known] >> np.uint64(64 - BITS)).astype(np.int64)
    continuations = np.flatnonzero(text & 0xC0 == 0x80)
    origins, first, last = (
        at - np.searchsorted(continuations, at)
        for at in (scan.bounds[owners(sentences.firsts)], sentences.starts, sentences.ends)
    )
    scales = 1 / np.sqrt(np.bincount(rows, minlength=count))
    return Encoded(sentences.firsts, first - origins, last - origins, rows, columns, scales)


def in_context(scores: F64, firsts: I64, pull: float) -> F64:
    """A weighted mean of each score and, with weight `pull`, its two neighbours in the same text."""
    links = pull * (np.diff(owners(firsts)) == 0)
    totals = scores.copy()
    weights = np.ones(len(scores))
    for here, there in (slice(1, None), slice(-1)), (slice(-1), slice(1, None)):
        totals[here] += links * scores[there]
        weights[here] += links
    return totals / weights


class Model(NamedTuple):
    """Row 0 tells units from other sentences, and row 1 claims from premises."""

    weights: F64
    thresholds: F64
    pull: float

    def scores(self, encoded: Encoded, row: int) -> F64:
        sums = np.bincount(encoded.rows, self.weights[row][encoded.columns], len(encoded.scales))
        scores: F64 = sums * encoded.scales - self.thresholds[row]
        return scores


@cache
def _shipped_model() -> Model:
    with np.load(MODEL_FILE, allow_pickle=False) as arrays:
        return Model(arrays["weights"].astype(np.float64), arrays["thresholds"], float(arrays["pull"]))


@dataclass(frozen=True, repr=False)
class LocalTagger(Described):
    """Marks whole sentences of English text as claims or premises."""

    def tag(self, texts: Sequence[str]) -> list[list[Unit]]:
        model = _shipped_model()
        encoded = encode(texts)
        chosen = in_context(model.scores(encoded, 0), encoded.firsts, model.pull) > 0
        kinds = [KINDS[claim] for claim in (model.scores(encoded, 1) > 0)[chosen].tolist()]
        units = list(map(Unit, encoded.starts[chosen].tolist(), encoded.ends[chosen].tolist(), kinds))
        return [units[first:last] for first, last in pairwise(offsets(chosen)[encoded.firsts].tolist())]
