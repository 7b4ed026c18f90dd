"""Worked examples, a naive reference for positions, and laws that hold for every axiom."""

import random
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

from axiomsearch.axioms import (
    AXIOMS,
    LB1,
    LEN,
    MAX_DEPTH,
    PROX1,
    PROX3,
    PROX4,
    PROX5,
    TFC1,
    TFC3,
    ValueRule,
    parse_axioms,
    preference_matrices,
)
from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.results.texts import TextStatistics

EVERY = [axiom() for axiom in AXIOMS.values()]


def x(count):
    return " x" * count


@pytest.mark.parametrize(
    ("axiom", "query", "first", "second", "expected"),
    [
        ("TFC1", "a", "a x", "a a a" + x(17), 0),
        ("TFC1(precondition=None)", "a", "a x", "a a a" + x(17), -1),
        ("TFC1(precondition=LEN(0.9))", "a", "a x", "a a a" + x(17), -1),
        ("TFC1", "a", "a " * 6 + x(94), "a " * 5 + x(86), 1),
        ("TFC1", "a", "a " * 10, "a " * 9 + "x", 0),
        ("TFC1(0.05)", "a", "a " * 10, "a " * 9 + "x", 1),
        ("TFC1(0.29)", "a", "a " * 100, "a " * 71 + x(29), 0),
        ("TFC1", "a a b", "a x", "b x", 1),
        ("TFC3", "a b", "a b", "a a a a", 0),
        ("TFC3", "a b", "a b" + x(18), "a a" + x(19), 0),  # b is rarer here
        ("TFC3(0.9)", "a b", "a b" + x(18), "a a" + x(19), 1),
        ("M_TDC", "b a", "b b a x", "b a a x x", 1),
        ("M_TDC", "b a a", "b b x", "b a x", 1),
        ("LEN_M_TDC", "b a", "b b a x", "b a a x x", 0),
        ("LNC1", "a", "a x", "a x x", 1),
        ("LNC1", "a", "a x", "a x a x", 0),
        ("LNC1(0.5)", "a", "a x", "a x a x", 1),
        ("LNC1", "a", "a " * 300, "a " * 270 + x(31), 1),
        ("LNC1", "a", "a " * 300, "a " * 269 + x(32), 0),
        ("TF_LNC", "a", "a a", "a", 1),
        ("LB1", "a b", "a b", "a", 0),
        ("LB1(0.5)", "a b", "a b", "a", 1),
        ("AND", "a b", "a b", "a a", 1),
        ("M_AND", "a b c d", "a b", "c", 1),
        ("DIV", "a", "a x", "a", 1),
        ("PROX1", "a b", "a b" + x(6) + " b", "a x b", -1),
        ("PROX2", "a", "a x", "x a", 1),
        ("PROX3", "a b", "b a b", "x x a b", 1),
        ("PROX4", "a b", "a b", "a a b", 0),
        ("PROX4", "a b", "a b a", "a a b", 1),
        ("PROX5", "a b c", "a a b c", "a b a c", 0),
    ],
    ids=lambda value: str(value)[:16],
)
def test_worked_pairs(axiom, query, first, second, expected):
    texts = [first, second, "a", "a", *["y"] * 4]  # a is the commonest term
    hits = TextStatistics(texts, "whitespace").hits(query, [2, 1, 0, 0, 0, 0, 0, 0])[:2]
    assert parse_axioms(axiom).preferences(hits).tolist() == [[0, expected], [-expected, 0]]


def phrase_positions(query, *documents):
    return PROX3().values(TextStatistics(documents).hits(query))["position of the phrase"].tolist()


def test_a_phrase_keeps_the_gaps_of_its_stop_words():
    texts = "the state of the union", "state union", "state in a union"
    assert phrase_positions("the state of the union", *texts) == [1, np.inf, 0]


def test_a_phrase_stays_within_one_field():
    split, whole = {"title": "solar", "text": "wind"}, {"title": "on the", "text": "solar wind"}
    assert phrase_positions("solar wind", split, whole, {"title": "solar wind"}) == [np.inf, 2, 0]


@pytest.mark.parametrize("code", ["SKU-4471-B", "SKU-4471-A"])  # A is a stop word
def test_a_phrase_needs_only_the_parts_of_a_code(code):
    assert phrase_positions(f"{code} lamp", f"red {code} lamp", f"{code.replace('-', ' ')} lamp") == [1, 0]


def naive_proximity(places):
    """PROX1, PROX4 and PROX5 by their definitions, from the positions of each query term."""
    pairs = combinations([own for own in places if own], 2)
    between = sum(Fraction(sum(abs(p - q) - 1 for p, q in product(a, b)), len(a) * len(b)) for a, b in pairs)
    if not all(places):
        return [float(between), np.nan, np.nan, np.nan]
    every = [p for own in places for p in own]
    full = {(a, b) for a, b in product(every, every) if all(any(a <= p <= b for p in own) for own in places)}
    minimal = [(a, b) for a, b in full if sum(a <= c and d <= b for c, d in full) == 1]
    gaps = [len(set(range(a, b + 1)) - set(every)) for a, b in minimal]
    spans = [min(b - a for a, b in full if a <= p <= b) for p in every]
    return [float(between), min(gaps), gaps.count(min(gaps)), sum(spans) / len(spans)]


@pytest.mark.parametrize("query", ["b", "b c", "b c d", "b-7", "b-7 c", "7-c b-7"])
def test_proximity_equals_its_definition_with_stop_words_and_codes(query):
    rng = random.Random(query)
    words = ["b", "c", "d", "x", "the", "7", "b-7", "7-c"]
    texts = [" ".join(rng.choices(words, k=rng.randrange(14))) for _ in range(80)]
    hits = TextStatistics(texts).hits(query)
    columns = [next(iter(PROX1().values(hits).values())), *(PROX4() | PROX5()).values(hits).values()]
    for text, row in zip(texts, np.transpose(columns), strict=True):
        tokens = hits.statistics.analyzer.tokens(text)
        places = [[t.position for t in tokens if t.term == term] for term in set(hits.query.terms)]
        np.testing.assert_allclose(row, naive_proximity(places), atol=1e-9, err_msg=text)


def test_mirrored_long_documents_tie_in_spite_of_rounding():
    words = random.Random(0).choices("abcdefgx", k=20_000)
    hits = TextStatistics([" ".join(words), " ".join(words[::-1])], "whitespace").hits("a b c d e f g")
    assert not np.any(preference_matrices(hits, [PROX1(), PROX4(), PROX5()]))


@pytest.mark.parametrize("seed", range(20))
def test_preferences_are_antisymmetric_and_depend_only_on_the_pair(seed):
    rng = random.Random(seed)
    words = ["car", "auto", "dog", "should", "because", "qqq!"]
    texts = [" ".join(rng.choices(words, k=rng.randrange(rng.choice([9, 16])))) for _ in range(25)]
    query = " ".join(rng.choices([*words[:4], "wolf"], k=rng.randrange(5)))
    hits = TextStatistics(texts, "whitespace").hits(query, [rng.uniform(-2, 2) for _ in texts])
    some = np.array(rng.sample(range(25), 12))
    for axiom, matrix in zip(EVERY, preference_matrices(hits, EVERY), strict=True):
        assert (matrix == -matrix.T).all(), axiom
        if axiom.name != "ORIG" and not axiom.reads_list:
            assert (axiom.preferences(hits.take(some)) == matrix[np.ix_(some, some)]).all(), axiom


@pytest.mark.parametrize("texts", [[], [""], ["the", ""], ["wind"], [{"id": 1}]])
@pytest.mark.parametrize("query", ["", "of the", "wind", "solar wind"])
def test_empty_inputs(texts, query):
    hits = TextStatistics(texts).hits(query, [1] * len(texts))
    for axiom in EVERY:
        assert axiom.preferences(hits).shape == (len(texts), len(texts))
        assert {len(values) for values in axiom.values(hits).values()} <= {len(texts)}


def test_statistics_are_read_once_a_call():
    calls = []

    class Counting(TextStatistics):
        def occurrences(self, docs, terms):
            calls.append(terms)
            return super().occurrences(docs, terms)

    hits = Counting(["solar wind", "wind"]).hits("solar wind", [2, 1])
    for expected in 1, 2:
        preference_matrices(hits, EVERY)
        assert len(calls) == expected


def test_values_explain_a_preference():
    values = TFC1().values(TextStatistics(["wind wind farm", "the wind"]).hits("wind"))
    assert {name: row.tolist() for name, row in values.items()} == {
        "query term occurrences": [2, 1],
        "length": [3, 1],
    }


def test_each_axiom_has_a_description_of_its_own():
    assert len({axiom.description for axiom in EVERY}) == len(EVERY)


def test_an_axiom_of_ones_own():
    class Long(ValueRule):
        def value(self, features):
            return features.lengths

    hits = TextStatistics(["b", "b c"]).hits("b")
    assert parse_axioms("long", [Long]).preferences(hits)[1, 0] == 1
    assert Long(precondition=LEN()).preferences(hits)[1, 0] == 0


@pytest.mark.parametrize("margin", [-0.1, 1, float("nan"), "0.1", None, True])
@pytest.mark.parametrize("kind", [TFC1, TFC3, LB1, LEN])
def test_bad_margins_are_refused_at_construction(kind, margin):
    with pytest.raises(AxiomSearchError, match="margin_fraction"):
        kind(margin)


def test_misuse_is_named():
    with pytest.raises(AxiomSearchError, match="precondition such as LEN"):
        TFC1(precondition=LEN)
    with pytest.raises(AxiomSearchError, match="have none"):
        LB1().preferences(TextStatistics(["b", "c"]).hits("b"))
    with pytest.raises(AxiomSearchError, match="expected Hits"):
        TFC1().preferences(["b", "c"])
    with pytest.raises(AxiomSearchError, match=f"at most {MAX_DEPTH}"):
        TFC1().preferences(TextStatistics(["b"] * (MAX_DEPTH + 1)).hits("b"))
