import random
from math import log, log2

import numpy as np
import pytest
import tantivy
from hypothesis import given
from hypothesis import strategies as st
from naive import ALGORITHMS, T4, close, index_of, ranking

from axiomsearch.engine import (
    BM25,
    BM25F,
    AxiomSearchError,
    BM25Plus,
    Index,
    Robertson,
    TwoPoisson,
    parse_scorer,
)
from axiomsearch.engine.scoring.bm25 import lucene_length


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("spec", "query", "expected"),
    [
        ("bm25", "cat", [("d2", 0.355460), ("d0", 0.330070)]),
        ("bm25", "cat cat", [("d2", 0.710920), ("d0", 0.660140)]),
        ("bm25:k1=0.9,b=0.4", "cat", [("d2", 0.435942), ("d0", 0.372660)]),
        ("bm25f", "cat", [("d2", 0.355460), ("d0", 0.330070)]),
        ("robertson", "cat", [("d0", 0), ("d2", 0)]),
        ("robertson", "bird", [("d3", 1.096503)]),
        ("bm25+", "cat", [("d2", 1.950055), ("d0", 1.876214)]),
        ("bm25+", "bird", [("d3", 3.692240)]),
        ("lucene", "cat bird", [("d3", 0.708219), ("d2", 0.355460), ("d0", 0.330070)]),
        ("atire", "cat bird", [("d3", 1.794028), ("d2", 0.782012), ("d0", 0.726154)]),
        ("bm25l", "cat bird", [("d3", 1.717802), ("d2", 0.907370), ("d0", 0.869256)]),
        ("tf-ldp-idf", "cat bird", [("d3", 2.723831), ("d2", 1.463367), ("d0", 1.422545)]),
        ("f2exp", "cat bird", [("d3", 1.019883), ("d2", 0.813302), ("d0", 0.708734)]),
        ("f2log", "cat bird", [("d3", 0.934512), ("d2", 0.540762), ("d0", 0.471235)]),
        ("tfidf", "cat", [("d2", 2 * log(2)), ("d0", log(2))]),
        ("ql", "cat zebra", [("d2", -1.096622), ("d0", log((1 + 1000 / 3) / 1002))]),
        ("ql:mu=9", "ran bird", [("d3", log(1 / 10 * 2 / 10)), ("d2", log(2 / 13 * 1 / 13))]),
    ],
)
def test_worked_values(spec, query, expected, algorithm):
    assert ranking(index_of(T4).search(query, scorer=spec, algorithm=algorithm)) == close(*expected)


def test_tiny_corpora_have_positive_scores():
    assert ranking(index_of(["red kite", "blue whale"]).search("kite")) == close(("d0", 0.315067))
    assert ranking(index_of(["red kite"]).search("kite")) == close(("d0", 0.130765))


def test_delta_goes_to_matching_terms_only():
    index = index_of(["x y" + " z" * 38, "x x x", "y w w", "w w w", "w w w"])
    expected = close(("d0", 3.212420), ("d1", 3.135585), ("d2", 2.648319))
    assert ranking(index.search("x y", scorer=BM25Plus())) == expected


def test_bm25f_combines_fields_before_saturation():
    pairs = ("solar", "solar"), ("wind", "solar"), ("wind", "wind")
    index = Index.create(None, [{"id": f"d{n}", "title": t, "body": b} for n, (t, b) in enumerate(pairs)])
    assert ranking(index.search("solar", scorer="bm25f:title=2")) == close(("d0", 0.335717), ("d1", 0.213638))


@pytest.fixture(scope="module")
def framework_example():
    """1000 documents of mean length 100; poisson is in 20, retrieval in 300 and common in 600."""

    def text(length, **counts):
        words = [word for word, count in counts.items() for _ in range(count)]
        return " ".join(words + ["x"] * (length - len(words)))

    others = [
        text(99 if n < 100 else 100, poisson=n < 18, retrieval=n < 298, common=n >= 398) for n in range(998)
    ]
    return index_of([text(60, poisson=1, retrieval=6), text(240, poisson=3, retrieval=2), *others])


@pytest.mark.parametrize(
    ("k1", "b", "first", "second"),
    [
        (1.2, 0.75, 6.2576, 5.5101),
        (1.2, 0.515, 5.9640, 5.9556),
        (1.2, 0.51, 5.9581, 5.9659),
        (1.2, 0, 5.4193, 7.2414),
        (0.9, 0.4, 5.6129, 5.9506),
        (0, 0.3, 4.7140, 4.7140),
    ],
)
def test_the_example_of_the_bm25_framework(framework_example, k1, b, first, second):
    scores = dict(ranking(framework_example.search("poisson retrieval", 1000, Robertson(k1, b))))
    assert (scores["d0"], scores["d1"]) == pytest.approx((first, second), abs=6e-5)


@pytest.mark.parametrize(("spec", "idf"), [("robertson:k1=0", -0.4050), ("bm25:k1=0", 0.5110)])
def test_a_term_in_most_documents(framework_example, spec, idf):
    assert framework_example.search("common", 1, spec)[0].score == pytest.approx(idf, abs=6e-5)


@pytest.mark.parametrize(("spec", "same"), [("bm1", "k1=0"), ("bm15:k1=2", "k1=2,b=0"), ("bm11", "b=1")])
def test_the_older_best_match_functions(framework_example, spec, same):
    search = framework_example.search
    assert ranking(search("poisson", 9, spec)) == ranking(search("poisson", 9, f"robertson:{same}"))


def test_two_poisson():
    hits = index_of(["x " * tf for tf in (1, 2, 3, 8, 5000)]).search("x", 9, TwoPoisson(0.5, 0.05, 2, 0.3))
    assert hits.scores[::-1][:4] == pytest.approx([0.576, 1.696, 2.504, 2.786], abs=6e-4)


def test_lucene_keeps_a_length_in_one_byte_and_skips_empty_documents():
    assert lucene_length(np.array([1.0, 23, 40, 41, 57, 100, 1000])).tolist() == [1, 23, 40, 40, 56, 96, 984]
    texts = ["x" + " y" * 39, "x" + " y" * 40]
    assert ranking(index_of([*texts, ""]).search("x", 9, "lucene")) == close(
        ("d0", 0.083294), ("d1", 0.083294)
    )
    assert ranking(index_of(texts).search("x")) == close(("d0", 0.083294), ("d1", 0.082457))


def test_bm25_adpt_fits_k1_to_the_information_gain():
    counts = [1] * 12 + [2] * 3 + [3] * 5
    index = index_of(["x " * tf + "y " * (3 - tf) for tf in counts] + ["z z z"] * 180)
    first, second = (log2(a / b) - log2(20.5 / 201) for a, b in ((8.5, 21), (5.5, 9)))  # G₃ is lower
    scores = dict(ranking(index.search("x", 20, "bm25-adpt")))
    assert (scores["d0"], scores["d12"]) == pytest.approx((first, second), rel=1e-5)  # two points fit exactly


def test_bm25_adpt_falls_back_where_the_gain_is_not_positive():
    index = index_of(["x y", "x z"])
    assert index.search("x", 1, "bm25-adpt")[0].score == pytest.approx(log2(3 / 2.5))


def test_the_sum_of_fields_is_that_of_one_index_for_each_field():
    corpus = [{"id": "a", "title": "x y", "text": "x x z"}, {"id": "b", "title": "z", "text": "x"}]
    alone = {
        f: dict(ranking(Index.create(None, corpus, fields=[f]).search("x z"))) for f in ("title", "text")
    }
    expected = {id: 3 * alone["title"][id] + alone["text"][id] for id in "ab"}
    assert dict(ranking(Index.create(None, corpus).search("x z", 9, "bm25-fields:title=3"))) == pytest.approx(
        expected
    )


def test_a_stored_default_scorer(tmp_path):
    index_of(T4, path=tmp_path).set_default_scorer("bm25:k1=0.9,b=0.4")
    index = Index.open(tmp_path)
    index.add([])
    assert ranking(index.search("cat")) == close(("d2", 0.435942), ("d0", 0.372660))


@given(st.text(st.sampled_from("bm25f+:=,.-k1e9 δ")) | st.text())
def test_any_spec_gives_a_scorer_or_our_error(text):
    for spec in text, f"bm25f:{text}", f"bm25+:{text}":
        try:
            scorer = parse_scorer(spec)
        except AxiomSearchError:
            continue
        assert parse_scorer(str(scorer)) == scorer


def test_scores_agree_with_tantivy_where_its_lengths_are_exact():
    rng = random.Random(0)
    texts = [" ".join(f"w{int(80 ** rng.random())}" for _ in range(rng.randint(1, 40))) for _ in range(400)]
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True)
    builder.add_text_field("text")
    peer = tantivy.Index(builder.build())
    with peer.writer(num_threads=1) as writer:
        for number, text in enumerate(texts):
            writer.add_document(tantivy.Document(id=f"d{number}", text=text))
    peer.reload()
    searcher, index = peer.searcher(), index_of(texts)
    for _ in range(30):
        query = " ".join(f"w{word}" for word in rng.sample(range(1, 80), 4))
        hits = searcher.search(peer.parse_query(query, ["text"]), 400).hits
        theirs = {searcher.doc(address)["id"][0]: score / 2.2 for score, address in hits}
        assert dict(ranking(index.search(query, 400))) == pytest.approx(theirs, rel=1e-5)


@pytest.mark.parametrize(
    "scorer",
    [
        BM25(),
        BM25(0.9, 0.4),
        Robertson(b=0),
        BM25Plus(delta=0.5),
        BM25F(2, weights={"title": 2, "b": 3}, field_b={"title": 0.5}),
    ],
)
def test_a_scorer_prints_as_its_spec(scorer):
    assert parse_scorer(str(scorer)) == scorer


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("bm26", "unknown scorer"),
        ("bm25:k=1", "no parameter 'k'"),
        ("bm25:k1=-1", "k1 must be"),
        ("bm25:b=2", "b must be"),
        ("bm25:b=nan", "b must be"),
        ("bm25:k1", "name=number"),
        ("bm25:k1=0,9", "name=number"),
        ("bm25:b=0,b=1", "twice"),
        ("bm25f:titel=2", "names the field 'titel'"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, cause):
    with pytest.raises(AxiomSearchError, match=cause):
        index_of(T4).search("cat", scorer=spec)
