"""A query after analysis."""

from dataclasses import dataclass

from .analysis import Analyzer


@dataclass(frozen=True)
class Query:
    """The terms that are scored, in order and with repeats; the other tuples run parallel to them."""

    text: str
    terms: tuple[str, ...]
    words: tuple[str, ...]  # folded but not stemmed
    positions: tuple[int, ...]  # a stop word leaves a gap; a whole code shares its last part's position

    @classmethod
    def plain(cls, text: str, analyzer: Analyzer) -> "Query":
        kept = [token for token in analyzer.tokens(text) if token.term]
        return cls(
            text,
            tuple(token.term for token in kept),
            tuple(token.word for token in kept),
            tuple(token.position for token in kept),
        )
