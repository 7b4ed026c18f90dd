"""A score, broken down by term and field. The numbers come from the scorer's own methods."""

from typing import NamedTuple

import numpy as np

from ..errors import UsageError
from ..index.codes import term_matches
from ..index.snapshot import Snapshot
from ..jit.arrays import I64
from ..query.query import Query
from ..scoring import Scorer, checked
from ..statistics import Frequencies


class FieldScore(NamedTuple):
    field: str
    tf: int
    length: int
    score: float  # its share of the term's score


class TermScore(NamedTuple):
    term: str
    query_weight: float  # repeats in the query, or a given weight
    df: int
    tf: int
    weight: float | None  # the scorer's; None if it does not split into weight × saturation
    saturation: float | None
    score: float
    fields: tuple[FieldScore, ...]


class Explanation(NamedTuple):
    id: str
    scorer: str
    length: int
    score: float
    terms: tuple[TermScore, ...]  # the highest first; they add up to the score

    def __str__(self) -> str:
        lines = [f"{self.score:.4f} for {self.id!r} ({self.length} terms) by {self.scorer}"]
        for term in self.terms:
            line = f"  {term.score:8.4f}  {term.term!r}: tf {term.tf}, df {term.df}"
            if term.saturation is not None:
                line += (
                    f"; {term.query_weight:g} × weight {term.weight:.4f} × saturation {term.saturation:.4f}"
                )
            lines.append(line)
            lines += [f"    {f.score:8.4f}  in {f.field!r}: tf {f.tf} of {f.length}" for f in term.fields]
        return "\n".join(lines)


def explain(snapshot: Snapshot, query: Query, scorer: Scorer, docs: I64) -> list[Explanation]:
    if query.replaces_idf and not scorer.is_separable:
        raise UsageError(f"{scorer} has no IDF that relevance weights could replace")
    weights = query.term_weights()
    numbers, (df, cf) = snapshot.look_up(list(weights))
    lengths = snapshot.lengths(docs)
    columns = [
        _term_scores(
            snapshot, scorer, query, term, numbers[row], Frequencies(df[[row]], cf[[row]]), docs, lengths
        )
        for row, term in enumerate(weights)
        if df[row]
    ]
    explanations = []
    for row, id in enumerate(snapshot.ids(docs)):
        terms = sorted((column[row] for column in columns), key=lambda term: (not term.tf, -term.score))
        score = sum(term.score for term in terms)
        explanations.append(Explanation(id, str(scorer), int(lengths[row]), score, tuple(terms)))
    return explanations


def _term_scores(
    snapshot: Snapshot,
    scorer: Scorer,
    query: Query,
    term: str,
    numbers: I64,
    frequencies: Frequencies,
    docs: I64,
    lengths: I64,
) -> list[TermScore]:
    """What one term adds to each document."""
    holders, matches = term_matches(snapshot, numbers)
    factor = query.weights[term] if query.weights is not None else query.terms.count(term)
    weight = saturation = None
    if scorer.is_separable:
        weight = 1.0 if query.replaces_idf else float(checked.weight(scorer, frequencies, snapshot)[0])
        saturation = checked.saturation(scorer, matches, snapshot)
        scores = factor * weight * saturation
    else:
        scores = factor * checked.term_scores(scorer, frequencies, matches, snapshot)
    absent = checked.absent_scores(scorer, frequencies, lengths.astype(np.float64), snapshot)
    by_field = matches.by_field()
    claims = scorer.field_shares(matches, snapshot)
    found = []
    df = int(frequencies.df[0])
    for row, match in enumerate(np.minimum(holders.searchsorted(docs), len(holders) - 1).tolist()):
        if holders[match] != docs[row]:
            score = factor * float(absent[row]) or 0.0
            found.append(TermScore(term, factor, df, 0, weight, None, score, ()))
            continue
        entries = np.flatnonzero(by_field.match == match)[::-1]
        score = float(scores[match])
        shares = score * claims[entries] / (claims[entries].sum() or 1)
        fields = tuple(
            FieldScore(
                snapshot.fields[by_field.field[e]], int(by_field.tf[e]), int(by_field.length[e]), share
            )
            for e, share in zip(entries, shares.tolist(), strict=True)
        )
        own = None if saturation is None else float(saturation[match])
        found.append(TermScore(term, factor, df, int(matches.tf[match]), weight, own, score, fields))
    return found
