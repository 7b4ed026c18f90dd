"""Argumentative axioms (Bondarenko et al. 2022)."""

import os
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from axiomsearch.engine.analysis.sentences import split_sentences
from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import F64, offsets

from ..features.features import Features
from ..pairs import Matrix, Values, larger, signs
from ..preconditions import LEN, Precondition
from ..rules import Rule, ValueRule
from .labels import Labels
from .local import LocalTagger
from .tagged import Tagged, tagged
from .tagger import Tagger
from .targer import Targer

_MAX_PARAMETER = 1e9


def get_tagger(choice: object) -> Tagger:
    """A tagger, or its name: `local`, the URL of a server with an optional `#model`, or a file of labels."""
    if choice == "local":
        return LocalTagger()
    if isinstance(choice, str) and "://" in choice:
        url, _, model = choice.partition("#")
        return Targer(url, model) if model else Targer(url)
    if isinstance(choice, str) and os.path.exists(os.path.expanduser(choice)):
        return Labels(choice)
    if isinstance(choice, Tagger) and not isinstance(choice, type):
        return choice
    raise UsageError(
        "tagger must be 'local', a server's http:// URL, an existing file of labels "
        f"or an object with a tag method, not {choice!r:.80}"
    )


@dataclass(frozen=True, repr=False)
class _TaggerRule(Rule):
    tagger: Tagger | str = field(default="local", kw_only=True)
    precondition: Precondition | None = field(default=LEN(), kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.tagger, os.PathLike):  # so that it prints as an expression
            object.__setattr__(self, "tagger", os.fspath(self.tagger))
        _ = self._chosen  # a bad name fails here, not at the first query

    @cached_property
    def _chosen(self) -> Tagger:
        return get_tagger(self.tagger)

    def _tagged(self, features: Features) -> Tagged:
        return tagged(features, self._chosen)


class ArgUC(_TaggerRule, ValueRule):
    """Prefer the document with more argumentative units."""

    label = "argumentative units"

    def value(self, features: Features) -> Values:
        return self._tagged(features).unit_counts


class QTArg(_TaggerRule, ValueRule):
    """Prefer the document with more query terms inside argumentative units."""

    label = "query terms in argumentative units"

    def value(self, features: Features) -> Values:
        return self._tagged(features).terms.counts @ features.repeats


@dataclass(frozen=True, repr=False)
class QTPArg(_TaggerRule):
    """Prefer the document in which query terms stand earlier inside argumentative units."""

    penalty: float | None = 100_000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.penalty is not None:
            self._check_number("penalty", 0, _MAX_PARAMETER)

    def decide(self, features: Features) -> Matrix:
        found, missed = self._sums(features)
        if self.penalty is not None:
            return -larger(found + self.penalty * missed)
        widths = self._tagged(features).terms.widths
        return signs(found - found[:, None] + np.maximum.outer(widths, widths) * (missed - missed[:, None]))

    def reasons(self, features: Features) -> dict[str, Values]:
        found, missed = self._sums(features)
        return {"sum of first positions in units": found, "query terms in no unit": missed}

    def _sums(self, features: Features) -> tuple[Values, Values]:
        """Sums order the hits as means do, and keep ties exact."""
        firsts = self._tagged(features).terms.firsts
        return firsts @ features.repeats, (firsts == 0) @ features.repeats


@dataclass(frozen=True, repr=False)
class aSL(Rule):
    """Prefer the document whose sentences have 12 to 20 words on average."""

    min_sentence_length: float = 12
    max_sentence_length: float = 20
    precondition: Precondition | None = field(default=LEN(), kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_number("min_sentence_length", 0, _MAX_PARAMETER)
        self._check_number("max_sentence_length", self.min_sentence_length, _MAX_PARAMETER)

    def decide(self, features: Features) -> Matrix:
        means = features.shared(_sentence_lengths)
        return larger((means > 0) & (self.min_sentence_length <= means) & (means <= self.max_sentence_length))

    def reasons(self, features: Features) -> dict[str, Values]:
        return {"words per sentence": features.shared(_sentence_lengths)}


aSLDoc = aSL


def _sentence_lengths(features: Features) -> F64:
    """0 for a hit without sentences."""
    sentences = split_sentences([text.encode(errors="replace") for text in features.texts])
    firsts = sentences.firsts[np.arange(features.size + 1) * len(features.hits.statistics.fields)]
    means: F64 = np.diff(offsets(sentences.words)[firsts]) / np.maximum(np.diff(firsts), 1)
    return means
