import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import ALGORITHMS, T4, close, index_of, interpreted, random_index, random_text, ranking

from axiomsearch.engine import BM25, BM25F, AxiomSearchError, BM25Plus, Index, Robertson, Scorer


def random_scorer(rng, fields):
    settings = {"k1": rng.choice([0, 0.3, 1.2, 8.0]), "b": rng.choice([0, 0.4, 0.75, 1])}
    kind = rng.choice([BM25, Robertson, BM25Plus, BM25F])
    if kind is BM25Plus:
        settings["delta"] = rng.choice([0, 1, 2.5])
    if kind is BM25F:
        settings["weights"] = {name: rng.choice([0, 0.5, 3]) for name in fields if rng.random() < 0.6}
        settings["field_b"] = {name: rng.random() for name in fields if rng.random() < 0.4}
    return kind(**settings), {"name": kind.name, **settings}


@settings(max_examples=120)
@given(st.integers(0, 2**32))
def test_every_algorithm_gives_the_naive_top_k(seed):
    rng = random.Random(seed)
    vocabulary = rng.choice([3, 10, 60])
    index, corpus = random_index(rng, rng.choice([4, 40]), vocabulary)
    for _ in range(4):
        query, k = random_text(rng, vocabulary + 2, rng.choice([2, 6, 40])), rng.choice([1, 2, 5, 30, 1000])
        scorer, formula = random_scorer(rng, index.fields)
        results = [index.search(query, k, scorer, algorithm) for algorithm in ALGORITHMS]
        naive.assert_top_k(results[0], naive.scores(corpus, query, **formula), k, [d["id"] for d in corpus])
        assert all(ranking(hits) == ranking(results[0]) for hits in results)


@pytest.mark.parametrize("seed", range(8))
def test_pruning_and_layout_change_no_bit_on_larger_corpora(seed):
    rng = random.Random(seed)
    vocabulary = rng.choice([30, 3000])
    index, corpus = random_index(rng, 4000, vocabulary)
    fresh = Index.create(None, corpus, analyzer="whitespace")
    queries = [random_text(rng, vocabulary, rng.choice([3, 8, 80])) for _ in range(25)]
    for k in 1, 10, 300:
        scorer = random_scorer(rng, index.fields)[0]
        expected = [ranking(hits) for hits in fresh.search_many(queries, k, scorer, "exhaustive")]
        for algorithm in "maxscore", "wand":
            assert [ranking(hits) for hits in index.search_many(queries, k, scorer, algorithm)] == expected


def test_interpreted_kernels_build_and_search_alike():
    compiled, _ = random_index(random.Random(5), 30, 20)
    with interpreted():
        built, _ = random_index(random.Random(5), 30, 20)
        found = ranking(built.search("t1 t2 t7", k=20))
    assert found == ranking(compiled.search("t1 t2 t7", k=20)) != []


def test_a_users_scorer_may_be_negative_and_not_monotone():
    @dataclass(frozen=True)
    class Wavy(Scorer):
        def weight(self, terms, statistics):
            return np.cos(terms.df)

        def saturation(self, matches, statistics):
            return np.sin(matches.tf + matches.length)

    rng = random.Random(1)
    index, _ = random_index(rng, 500, 40)
    queries = [random_text(rng, 40, 6) for _ in range(40)]
    results = [[ranking(hits) for hits in index.search_many(queries, 5, Wavy(), a)] for a in ALGORITHMS]
    assert all(result == results[0] for result in results)


def test_a_users_scorer_may_be_changed_between_searches():
    class Power(Scorer):
        def __init__(self):
            self.exponent = 1

        def saturation(self, matches, statistics):
            return matches.tf**self.exponent

    index, scorer = index_of(T4), Power()
    assert index.search("cat", 1, scorer)[0].score == 2
    scorer.exponent = 3
    assert index.search("cat", 1, scorer)[0].score == 8


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_ties_rank_in_the_order_of_adding(algorithm):
    index = naive.with_windows(2)
    for id in "bca":
        index.add([{"id": id, "text": "same text"}])
    assert index.search("same", 3, algorithm=algorithm).ids == ["b", "c", "a"]
    assert index.search("same", 2, algorithm=algorithm).ids == ["b", "c"]


@pytest.mark.parametrize("query", ["zebra", "", "?!", "the of", "\0", "\ud800"])
def test_queries_without_a_known_word_find_nothing(query):
    index = index_of(T4, "english")
    assert index.search(query).ids == index.search_many([query])[0].ids == []


@pytest.mark.parametrize("texts", [[], ["", "", ""], ["the"]])
def test_an_empty_corpus_finds_nothing(texts):
    index = index_of(texts, "english")
    assert (len(index), index.search("cat").ids, index.search_many([])) == (len(texts), [], [])


def test_k_may_exceed_the_corpus_and_hits_are_never_padded():
    index = index_of(T4)
    assert index.search("cat", k=10**12).ids == ["d2", "d0"]
    assert ranking(index.search("bird", k=3)) == close(("d3", 0.708219))
    assert index.search("cat", k=0).ids == []


@pytest.mark.parametrize("query", ["where's the cat?", "cat / dog:", "cat (", '"cat', "+cat AND -cat*"])
def test_plain_queries_have_no_syntax(query):
    assert {"d0", "d2"} <= set(index_of(T4, "english").search(query).ids)


def test_a_colon_is_punctuation():
    assert index_of(["the disk is full"], "english").search("error: disk full").ids == ["d0"]


@pytest.mark.parametrize(
    "arguments",
    [{"k": -1}, {"k": 2.5}, {"algorithm": "fast"}, {"scorer": 3}, {"query": None}, {"query": "a " * 10**6}],
)
def test_bad_arguments_are_our_errors(arguments):
    with pytest.raises(AxiomSearchError):
        index_of(T4).search(**{"query": "cat", **arguments})


def test_threads_share_one_index():
    rng = random.Random(2)
    index, _ = random_index(rng, 2000, 300)
    queries = [random_text(rng, 300, 6) for _ in range(200)]
    with ThreadPoolExecutor(8) as pool:
        threaded = list(pool.map(lambda _: [ranking(index.search(q)) for q in queries], range(8)))
    serial = [ranking(hits) for hits in index.search_many(queries)]
    assert threaded == [serial] * 8
    assert [ranking(hits) for hits in index.search_many(queries, threads=3)] == serial
