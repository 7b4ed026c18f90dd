"""What the argument axioms know of one ranked list: its units, and the query terms inside them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import I64, Bool, offsets, owners

from ..features.features import Features
from .local import LocalTagger
from .tagger import Tagger, Unit, checked_units


class TermsInUnits(NamedTuple):
    counts: I64  # n × m
    firsts: I64  # n × m: the first position, from 1, or 0 for none
    widths: I64  # the positions of each hit, stop words too


class Tagged:
    """Each field of each hit is tagged as a text of its own."""

    def __init__(self, features: Features, tagger: Tagger) -> None:
        self.tagger = tagger
        self._features = features
        self._units = _tag(tagger, features.texts)
        self._first_texts = np.arange(features.size + 1) * len(features.hits.statistics.fields)
        self._first_units = offsets([len(units) for units in self._units])
        self.unit_counts = np.diff(self._first_units[self._first_texts])

    @cached_property
    def terms(self) -> TermsInUnits:
        features = self._features
        analysis = self._features.analysis
        numbers = {term: number for number, term in enumerate(features.terms)}
        terms = np.array([numbers.get(term, -1) for term in analysis.terms], np.int64)[analysis.forms]
        tokens = np.flatnonzero(terms >= 0)
        tokens = tokens[self._inside(tokens)]
        first_tokens = analysis.firsts[self._first_texts]
        hits = np.searchsorted(first_tokens, tokens, side="right") - 1
        before = offsets(~analysis.scan.stacked)
        cells, earliest, counts = np.unique(
            hits * len(numbers) + terms[tokens], return_index=True, return_counts=True
        )
        matrices = np.zeros((2, features.size * len(numbers)), np.int64)
        matrices[:, cells] = counts, (before[tokens + 1] - before[first_tokens[hits]])[earliest]
        counts, firsts = matrices.reshape(2, features.size, len(numbers))
        return TermsInUnits(counts, firsts, np.diff(before[first_tokens]))

    def _inside(self, tokens: I64) -> Bool:
        """Whether each token begins in a unit. Units may overlap."""
        analysis = self._features.analysis
        origins = offsets([len(text) for text in self._features.texts])
        spans = np.array([unit[:2] for units in self._units for unit in units], np.int64).reshape(-1, 2)
        starts, ends = np.sort(spans.T + origins[owners(self._first_units)])
        places = (analysis.characters[0] + origins[owners(analysis.firsts)])[tokens]
        inside: Bool = np.searchsorted(starts, places, "right") > np.searchsorted(ends, places, "right")
        return inside


def _tag(tagger: Tagger, texts: list[str]) -> list[list[Unit]]:
    if type(tagger) is LocalTagger:  # its units need no checking
        return tagger.tag(texts)
    found = list(tagger.tag(list(texts)))
    name = f"{type(tagger).__name__}.tag"
    if len(found) != len(texts):
        raise UsageError(f"{name} must give one list of units for each of the {len(texts)} texts")
    return [checked_units(text, spans, name) for text, spans in zip(texts, found, strict=True)]


def _taggings(features: Features) -> list[Tagged]:
    return []


def tagged(features: Features, tagger: Tagger) -> Tagged:
    """Equal taggers run once for all axioms. They are kept in a list, as a user's need not be hashable."""
    known = features.shared(_taggings)
    for entry in known:
        if entry.tagger is tagger or entry.tagger == tagger:
            return entry
    known.append(Tagged(features, tagger))
    return known[-1]
