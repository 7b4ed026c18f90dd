"""Relevance feedback: a better query, from documents that are known or assumed to be relevant."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..errors import UsageError
from ..jit.arrays import F64, I64, owners
from ..parameters import Specified, check_range, parse_spec
from ..query.query import Query
from ..results.hits import Hits

MAX_FEEDBACK = 10_000  # documents, and terms


def rsj_weight(df: I64, documents: int, r: I64, relevant: int) -> F64:
    """Robertson and Sparck Jones's weight of terms that `r` of the `relevant` documents hold."""
    weight: F64 = np.log(
        (r + 0.5) * (documents - df - relevant + r + 0.5) / ((df - r + 0.5) * (relevant - r + 0.5))
    )
    return weight


def _is_wordlike(term: str) -> bool:
    """Anserini's 2 to 20 letters and digits, in any script."""
    return 2 <= len(term) <= 20 and (term.isalnum() or not term.isascii())


def _best(values: dict[str, float], count: float) -> dict[str, float]:
    """Ties go by spelling, so that the choice does not depend on how the index numbers its terms."""
    return dict(sorted(values.items(), key=lambda item: (-item[1], item[0]))[: int(count)])


def _shares(values: dict[str, float]) -> dict[str, float]:
    total = sum(values.values())
    return {term: value / total for term, value in values.items()} if total else {}


@dataclass(frozen=True)
class Feedback(Specified, ABC):
    docs: int = 10  # of the first search, for pseudo-relevance feedback
    terms: int = 10

    def __post_init__(self) -> None:
        for name, least in ("docs", 1), ("terms", 0):
            check_range(name, getattr(self, name), least, MAX_FEEDBACK)
            if getattr(self, name) % 1:
                raise UsageError(f"{name} must be a whole number, not {getattr(self, name)}")
            object.__setattr__(self, name, int(getattr(self, name)))

    @abstractmethod
    def expand(self, relevant: Hits) -> Query:
        """A new query, from the query of these hits and their documents."""


@dataclass(frozen=True)
class RSJ(Feedback):
    """Relevance weights replace the IDFs, and telling new terms join, as in Anserini's BM25PRF."""

    name = "rsj"
    terms: int = 20
    weight: float = 0.2  # of a new term

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("weight", self.weight)

    def expand(self, relevant: Hits) -> Query:
        statistics = relevant.statistics
        own = relevant.query.term_weights()
        size = statistics.totals.documents
        vectors = statistics.term_vectors(relevant.docs)
        holders = np.bincount(vectors.terms, minlength=len(vectors.frequencies.df))
        shared = np.flatnonzero(holders >= 2)
        weights = rsj_weight(vectors.frequencies.df[shared], size, holders[shared], len(relevant))
        names = vectors.names(shared)
        offers = dict(zip(names, (weights * np.log(holders[shared])).tolist(), strict=True))
        new = _best(
            {t: v for t, v in offers.items() if t not in own and _is_wordlike(t) and not t.isdigit()},
            self.terms,
        )
        factors = own | dict.fromkeys(new, self.weight)
        terms = list(factors)
        r = np.count_nonzero(statistics.occurrences(relevant.docs, terms).counts, axis=0)
        final = rsj_weight(statistics.frequencies(terms).df, size, r, len(relevant)) * list(factors.values())
        floored = dict(zip(terms, np.maximum(final, 1e-6).tolist(), strict=True))
        return relevant.query.reweighted(floored, replaces_idf=True)


@dataclass(frozen=True)
class RM3(Feedback):
    """A relevance model of the documents' frequent terms, mixed with the query, as in Anserini."""

    name = "rm3"
    weight: float = 0.5  # of the original query

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("weight", self.weight, high=1)

    def expand(self, relevant: Hits) -> Query:
        vectors = relevant.statistics.term_vectors(relevant.docs)
        # A term in over a tenth of the documents says little; but a tiny corpus needs some shared terms.
        most = max(0.1 * relevant.statistics.totals.documents, 2)
        cells = np.flatnonzero(vectors.frequencies.df[vectors.terms] <= most)
        if not np.isfinite(relevant.scores).all():
            raise UsageError("rm3 weights documents by their scores, and these hits have none")
        counts: list[dict[str, float]] = [{} for _ in relevant.docs]
        columns = (
            owners(vectors.starts)[cells].tolist(),
            vectors.names(vectors.terms[cells]),
            vectors.counts[cells].tolist(),
        )
        for row, term, count in zip(*columns, strict=True):
            if _is_wordlike(term):
                counts[row][term] = count
        scores = relevant.scores.astype(np.float64)
        if (scores <= 0).any():  # log-probabilities, as `ql` gives
            scores = np.exp(scores - scores.max())
        model: dict[str, float] = {}
        for document, score in zip(counts, scores.tolist(), strict=True):
            for term, share in _shares(_best(document, self.terms)).items():
                model[term] = model.get(term, 0) + score * share
        if min(relevant.query.term_weights().values(), default=0) < 0:
            raise UsageError("rm3 takes the query's weights for probabilities, so none may be negative")
        mixed = {term: self.weight * share for term, share in _shares(relevant.query.term_weights()).items()}
        for term, share in _shares(_best(model, self.terms)).items():
            mixed[term] = mixed.get(term, 0) + (1 - self.weight) * share
        return relevant.query.reweighted({term: weight for term, weight in mixed.items() if weight})


FEEDBACK: dict[str, type[Feedback]] = {"rm3": RM3, "rsj": RSJ}


def as_feedback(feedback: Feedback | str) -> Feedback:
    return feedback if isinstance(feedback, Feedback) else parse_spec(str(feedback), FEEDBACK, "feedback")
