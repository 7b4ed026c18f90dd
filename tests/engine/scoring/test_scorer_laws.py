"""One suite for every built-in scorer."""

import random

import numpy as np
import pytest
from naive import ALGORITHMS, random_index, random_text, ranking

from axiomsearch.engine import SCORERS, explain_hits, parse_scorer
from axiomsearch.engine.statistics import FieldMatches, Frequencies, Matches

SPECS = [{"two-poisson": "two-poisson:p1=0.5,p0=0.05,lambda1=2,lambda0=0.3"}.get(n, n) for n in SCORERS]
MAY_BE_NEGATIVE = {"robertson", "bm1", "bm15", "bm11", "ql"}
NOT_BY_RARITY = {"bm25-adpt", "bm25-fields", "ql"}  # their weights come from other counts than df

pytestmark = pytest.mark.parametrize("spec", SPECS)


@pytest.fixture(scope="module")
def index():
    return random_index(random.Random(11), 600, 200)[0]


@pytest.fixture(scope="module")
def queries():
    rng = random.Random(3)
    return [random_text(rng, 220, 7) for _ in range(20)]


def grid_scores(spec, index, df):
    """Scores for extreme counts (rows) and lengths (columns)."""
    tf, length = (a.ravel() for a in np.meshgrid([1.0, 2, 3, 50, 1e4], [1e4, 1e5, 1e8], indexing="ij"))
    by_field = FieldMatches(np.arange(len(tf)), np.zeros(len(tf), np.int64), tf, length)
    term = Frequencies(np.array([df]), np.array([3 * df]))
    return (
        parse_scorer(spec)
        .term_scores(term, Matches(tf, length, lambda: by_field), index.statistics)
        .reshape(5, 3)
    )


def test_it_prints_as_its_spec(spec):
    assert str(parse_scorer(spec)) == spec


def test_more_occurrences_never_lower_a_score_and_more_length_never_raises_it(spec, index):
    scores = grid_scores(spec, index, df=15)
    assert np.isfinite(scores).all()
    assert (np.diff(scores, axis=0) >= -1e-12).all() and (np.diff(scores, axis=1) <= 1e-12).all()


def test_rarer_terms_count_more_and_common_ones_harm_only_where_documented(spec, index):
    rare, everywhere = (
        grid_scores(spec, index, df=1),
        grid_scores(spec, index, df=index.statistics.totals.nonempty),
    )
    assert spec in NOT_BY_RARITY or (rare >= everywhere).all()
    assert (everywhere < 0).any() == (spec in MAY_BE_NEGATIVE)


def test_pruning_changes_nothing(spec, index, queries):
    results = [[ranking(hits) for hits in index.search_many(queries, 7, spec, a)] for a in ALGORITHMS]
    assert all(result == results[0] for result in results)


def test_an_explanation_adds_up_to_the_score(spec, index, queries):
    for hits in index.search_many(queries[:6], 4, spec):
        explanations = explain_hits(hits)
        assert [e.score for e in explanations] == pytest.approx(hits.scores.tolist(), rel=1e-5, abs=1e-5)
        for term in (term for e in explanations for term in e.terms if term.tf):
            assert sum(field.score for field in term.fields) == pytest.approx(term.score)
            assert sum(field.tf for field in term.fields) == term.tf
