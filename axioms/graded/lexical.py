"""Graded axioms that look at one document at a time. Each grade is from 0 to 1."""

import numpy as np

from axiomsearch.engine.documents import title_number
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.engine.scoring.bm25 import BM25, normalised, saturated, smoothed_idf
from axiomsearch.engine.scoring.files import default_spec

from ..features.features import Features
from ..features.positions import first_positions
from ..features.weighted import WeightedTerms, anchor, best_passages, pair_counts, relative, weighted_terms
from ..grades import GradedRule
from ..pairs import Values

_PASSAGE_WORDS = 50
_NEAR_WORDS = 8
_HALF_AS_EARLY = 20  # the position at which a term counts half


class ANCHOR(GradedRule):
    """Prefer the document with the higher first-stage score."""

    label = "first-stage score on BM25's scale"

    def value(self, features: Features) -> Values:
        return features.shared(anchor)


class SURPLUS(GradedRule):
    """Prefer the document that the first stage rates higher than BM25 does."""

    label = "first-stage score beyond BM25's"

    def value(self, features: Features) -> Values:
        # Our own weights for files are no second opinion. They overrate a question's words in headings.
        if features.hits.is_scored_by(default_spec(features.hits.statistics.fields)):
            return np.zeros(features.size)
        # Rounded, since BM25 itself is summed in single precision.
        return (features.shared(anchor) - relative(features.shared(weighted_terms).bm25)).round(5) + 0.0


class Lexical(GradedRule):
    def terms(self, features: Features) -> WeightedTerms:
        return features.shared(weighted_terms)


class ELITE(GradedRule):
    """Prefer the document that matches terms which, where they occur at all, tend to recur."""

    label = "match of recurring terms"

    def value(self, features: Features) -> Values:
        terms = features.shared(weighted_terms)
        df, cf = terms.frequencies
        if (cf < 0).any():  # the collection does not tell, so the hits stand in for it
            df = np.count_nonzero(terms.occurrences.counts, axis=0)
            cf = terms.occurrences.counts.sum(axis=0)
        return relative(saturated(terms.counts, BM25.k1) @ (terms.weights * (1 - df / (cf + 1))))


class EARLY(Lexical):
    """Prefer the document that mentions the query's terms sooner."""

    label = "earliness of query terms"

    def value(self, features: Features) -> Values:
        terms = self.terms(features)
        found = terms.occurrences
        return _presence(terms, (found.counts > 0) / (1 + first_positions(found) / _HALF_AS_EARLY))


class TITLE(Lexical):
    """Prefer the document that has more of the query in its title."""

    label = "match in the title"

    def value(self, features: Features) -> Values:
        field = title_number(features.hits.statistics.fields)
        terms = self.terms(features)
        found = terms.occurrences
        if field is None:
            return np.zeros(features.size)
        ends = features.field_sizes.ends
        sizes = found.counts.sum(axis=1)
        inside = found.positions < np.repeat(ends[:, field], sizes)
        if field:
            inside &= found.positions >= np.repeat(ends[:, field - 1], sizes)
        held = np.diff(np.append(0, inside.cumsum())[found.starts]).reshape(found.counts.shape)
        return _presence(terms, held > 0)


class EXACT_TITLE(GradedRule):
    """Prefer the document whose title is the query, word for word."""

    label = "title is the query"

    def value(self, features: Features) -> Values:
        field = title_number(features.hits.statistics.fields)
        hits = features.hits
        exact = np.zeros(features.size)
        if field is None or not hits.query.terms:
            return exact
        # Stored text is slow to read, and few titles have the query's length and terms.
        rows = np.flatnonzero(features.field_sizes.lengths[:, field] == len(hits.query.terms))
        rows = rows[features.complete[rows]]
        if len(rows):
            asked = [token.word for token in hits.query.tokens]
            titles = (fields[field] for fields in hits.statistics.texts(hits.docs[rows]))
            exact[rows] = [hits.statistics.analyzer.scan_one(title).words == asked for title in titles]
        return exact


class PHRASE(Lexical):
    """Prefer the document that keeps neighbouring query terms side by side, above all where few hits do."""

    label = "query pairs side by side"

    def value(self, features: Features) -> Values:
        return _pair_score(features, self.terms(features), None)


class NEAR(Lexical):
    """Prefer the document that has neighbouring query terms within eight words, in either order."""

    label = "query pairs nearby"

    def value(self, features: Features) -> Values:
        return _pair_score(features, self.terms(features), _NEAR_WORDS)


class PASSAGE(Lexical):
    """Prefer the document whose best stretch of 50 words matches the query better."""

    label = "match of the best passage"

    def value(self, features: Features) -> Values:
        return relative(best_passages(self.terms(features), _PASSAGE_WORDS))


class SCOPE(GradedRule):
    """Prefer the longer document, since it has room to say more."""

    label = "length, saturated"

    def value(self, features: Features) -> Values:
        return relative(saturated(features.shared(weighted_terms).relative_lengths[:, 0], 1.0), 1.0)


def _presence(terms: WeightedTerms, shares: Values) -> F64:
    """The weight of the terms that are present, on the anchor's scale: one mention is half a term's worth."""
    return relative(shares @ terms.weights / 2, terms.best)


def _pair_score(features: Features, terms: WeightedTerms, window: int | None) -> F64:
    """BM25 over pairs, with the hits as the collection: a pair that all of them hold decides nothing."""
    counts, sizes = pair_counts(features, terms, window)
    rarity = smoothed_idf(np.count_nonzero(counts, axis=0), features.size) * sizes
    counts = normalised(counts, terms.relative_lengths, 1.0, BM25.b)
    return relative(saturated(counts, BM25.k1) @ rarity, terms.best)
