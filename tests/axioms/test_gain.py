"""The built-in re-ranker improves on BM25, in a generated collection whose documents have subjects."""

import random

import numpy as np
import pytest

from axiomsearch.axioms import rerank
from axiomsearch.engine import Index

SUBJECTS = 20
RELEVANT = 10  # documents on each subject
QUERIES = [[f"q{subject}a", f"q{subject}b"] for subject in range(SUBJECTS)]


@pytest.fixture(scope="module")
def rankings():
    """Documents on a subject share a vocabulary, and often use its query's words. Others do so by chance."""
    rng = random.Random(0)
    query_words = [word for query in QUERIES for word in query]
    documents = []
    for subject, query in enumerate(QUERIES):
        vocabulary = [f"s{subject}w{number}" for number in range(20)]
        for number in range(RELEVANT):
            words = rng.choices(vocabulary, k=30) + rng.choices(query_words, k=8)
            words += rng.choices(query, k=rng.randint(1, 3))
            rng.shuffle(words)
            documents.append({"id": f"{subject}-{number}", "text": " ".join(words)})
    rng.shuffle(documents)
    index = Index.create(None, documents)
    return [index.search(" ".join(query), 100) for query in QUERIES]


def mean_ndcg(rankings):
    discounts = 1 / np.log2(np.arange(RELEVANT) + 2)
    relevant = [[id.startswith(f"{n}-") for id in hits.ids[:RELEVANT]] for n, hits in enumerate(rankings)]
    return (np.array(relevant) @ discounts).mean() / discounts.sum()


def test_the_built_in_axioms_gain(rankings):
    assert mean_ndcg([rerank(hits) for hits in rankings]) >= 1.05 * mean_ndcg(rankings)


def test_the_first_stage_alone_gains_nothing(rankings):
    assert mean_ndcg([rerank(hits, "ANCHOR") for hits in rankings]) == mean_ndcg(rankings)
