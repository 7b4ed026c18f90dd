"""A query after analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from .analysis import Analyzer
from .conditions import Condition
from .errors import UsageError
from .specs import MAX_PARAMETER, check_range

MAX_QUERY_CHARACTERS = 1_000_000
_HEAVIEST = MAX_PARAMETER * MAX_QUERY_CHARACTERS  # the weights of a repeated term add up


def check_text(text: str) -> None:
    if not isinstance(text, str):
        raise UsageError(f"a query is a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise UsageError(f"a query may have at most {MAX_QUERY_CHARACTERS:,} characters, not {len(text):,}")


@dataclass(frozen=True)
class Query:
    """The user's terms, in order and with repeats. `words` and `positions` run parallel to them."""

    text: str
    terms: tuple[str, ...]
    words: tuple[str, ...]  # folded but not stemmed
    positions: tuple[int, ...]  # a stop word leaves a gap; a whole code shares its last part's position
    weights: Mapping[str, float] | None = None  # the terms that are scored, if not `terms` once each
    replaces_idf: bool = False  # otherwise the weights multiply the scorer's own
    condition: Condition | None = None

    def __post_init__(self) -> None:
        if (
            type(self.terms) is not tuple
            or type(self.words) is not tuple
            or type(self.positions) is not tuple
        ):
            for name in "terms", "words", "positions":
                given = getattr(self, name)
                if isinstance(given, str):
                    raise UsageError(f"a query's {name} are a list, not one string")
                object.__setattr__(self, name, tuple(given))
        if not len(self.terms) == len(self.words) == len(self.positions):
            raise UsageError("a query needs one word and one position for each term")
        if self.weights is not None:
            object.__setattr__(self, "weights", dict(self.weights))
            for term, weight in self.weights.items():
                if (
                    type(term) is not str
                    or type(weight) is not float
                    or not -_HEAVIEST <= weight <= _HEAVIEST
                ):
                    check_text(term)
                    check_range(f"the weight of {term!r:.40}", weight, -_HEAVIEST, _HEAVIEST)

    @classmethod
    def of(cls, query: "QueryLike", analyzer: Analyzer) -> "Query":
        if isinstance(query, Query):
            return query if query.weights is None else replace(query)  # with weights of its own
        return cls.weighted(query, analyzer) if isinstance(query, Mapping) else cls.plain(query, analyzer)

    @classmethod
    def plain(cls, text: str, analyzer: Analyzer) -> "Query":
        check_text(text)
        kept = [token for token in analyzer.tokens(text) if token.term]
        return cls(
            text,
            tuple(token.term for token in kept),
            tuple(token.word for token in kept),
            tuple(token.position for token in kept),
        )

    @classmethod
    def weighted(cls, pieces: Mapping[str, float], analyzer: Analyzer) -> "Query":
        """From words, or stretches of words, and how much each counts."""
        weights: dict[str, float] = {}
        for piece, weight in pieces.items():
            check_text(piece)
            check_range(f"the weight of {piece!r:.40}", weight, -MAX_PARAMETER)
            for term in analyzer.terms(piece):
                weights[term] = weights.get(term, 0) + weight
        return cls.plain(" ".join(pieces), analyzer).reweighted(weights)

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


QueryLike = str | Mapping[str, float] | Query
