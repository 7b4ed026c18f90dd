"""A query after parsing and analysis. Search, explanations, highlights and axioms all read this one value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..analysis import WORD, Analyzer, Scanned
from ..errors import UsageError
from ..parameters import MAX_PARAMETER, check_range
from .conditions import Condition, Phrase

MAX_QUERY_CHARACTERS = 1_000_000
_HEAVIEST = MAX_PARAMETER * MAX_QUERY_CHARACTERS  # the weights of a repeated term add up


def check_text(text: str) -> None:
    if not isinstance(text, str):
        raise UsageError(f"a query is a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"a query may have at most {MAX_QUERY_CHARACTERS:,} characters, not {len(text):,}")


class QueryToken(NamedTuple):
    term: str  # "" for a stop word
    word: str  # normalised but not stemmed
    position: int
    role: int  # WORD, or PART or COMPOUND, which share the position of the word before them


class Correction(NamedTuple):
    """What is searched in place of a word."""

    typed: str
    words: tuple[str, ...]  # the likeliest first


def query_tokens(scanned: Scanned) -> tuple[QueryToken, ...]:
    tokens = []
    position = -1
    for term, word, role in zip(*scanned, strict=True):
        position += role == WORD
        tokens.append(QueryToken(term, word, position, role))
    return tuple(tokens)


@dataclass(frozen=True)
class Query:
    text: str
    tokens: Sequence[QueryToken]  # the user's words in order, with repeats and stop words
    weights: Mapping[str, float] | None = None  # the terms that are scored, if not `terms` once each
    replaces_idf: bool = False  # otherwise the weights multiply the scorer's own
    condition: Condition | None = None
    phrases: tuple[Phrase, ...] = ()  # those in quotes that are not excluded
    corrections: tuple[Correction, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "tokens", tuple(self.tokens))
        if not {QueryToken}.issuperset(map(type, self.tokens)):
            raise UsageError("make a query with Query.of(text, analyzer)")
        if self.weights is not None:
            object.__setattr__(self, "weights", dict(self.weights))
            for term, weight in self.weights.items():
                if type(term) is not str or type(weight) is not float or not abs(weight) <= _HEAVIEST:
                    check_text(term)
                    check_range(f"the weight of {term!r:.40}", weight, -_HEAVIEST, _HEAVIEST)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """Without stop words. `words` and `positions` run parallel to them."""
        return tuple(token.term for token in self.tokens if token.term)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(token.word for token in self.tokens if token.term)

    @cached_property
    def positions(self) -> tuple[int, ...]:
        return tuple(token.position for token in self.tokens if token.term)

    @property
    def needs_a_term(self) -> bool:
        """Whether every hit holds a scored term. One for "to be or not to be" does not."""
        return self.condition is None or all(phrase.terms for phrase in self.phrases)

    @classmethod
    def of(cls, query: "QueryLike", analyzer: Analyzer) -> "Query":
        if isinstance(query, Query):
            return query if query.weights is None else replace(query)  # with weights of its own
        return cls.weighted(query, analyzer) if isinstance(query, Mapping) else cls.plain(query, analyzer)

    @classmethod
    def plain(cls, text: str, analyzer: Analyzer) -> "Query":
        check_text(text)
        return cls(text, query_tokens(analyzer.scan_one(text)))

    @classmethod
    def weighted(cls, pieces: Mapping[str, float], analyzer: Analyzer) -> "Query":
        """From words, or stretches of words, and how much each counts."""
        tokens: list[QueryToken] = []
        weights: dict[str, float] = {}
        for piece, weight in pieces.items():
            check_text(piece)
            check_range(f"the weight of {piece!r:.40}", weight, -MAX_PARAMETER)
            append_tokens(tokens, weights, query_tokens(analyzer.scan_one(piece)), weight)
        text = " ".join(pieces)
        check_text(text)
        return cls(text, tokens, weights)

    def reweighted(self, weights: Mapping[str, float], replaces_idf: bool = False) -> "Query":
        return replace(self, weights=weights, replaces_idf=replaces_idf)

    def term_weights(self) -> dict[str, float]:
        """Each distinct term that is scored, and how much it counts."""
        if self.weights is not None:
            return dict(self.weights)
        counts = dict.fromkeys(self.terms, 0.0)
        for term in self.terms:
            counts[term] += 1
        return counts


def append_tokens(
    tokens: list[QueryToken], weights: dict[str, float], more: Sequence[QueryToken], weight: float
) -> None:
    """Add the next piece of a query, each of whose terms has this weight."""
    first = tokens[-1].position + 1 if tokens else 0
    for term, word, position, role in more:
        tokens.append(QueryToken(term, word, first + position, role))
        if term:
            weights[term] = weights.get(term, 0) + weight


QueryLike = str | Mapping[str, float] | Query
