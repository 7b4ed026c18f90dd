import itertools
import random

import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import ALGORITHMS, index_of, interpreted, random_index, ranking

from axiomsearch.engine import AxiomSearchError, Index

CORPUS = [
    {"id": "a", "title": "Solar power", "text": "A solar farm in New York, and the Bank of England."},
    {"id": "b", "title": "Wind", "text": "The wind farm is new. Solar panels, SKU-44-A and wi-fi."},
    {"id": "c", "title": "New", "text": "York is running a bank; England runs SKU-44-B. Fi, wi."},
]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ('"new york"', "a"),  # in c the two words are in different fields
        ("“York new”~2", "a"),
        ('"york new"~1', ""),
        ('"bank of england"', "a"),
        ('"bank england"', "c"),
        ('+solar -"wind farm"', "a"),
        ("+farm england", "ab"),
        ("solar AND NOT wind", "a"),
        ("solar NOT wind", "a"),
        ("wind OR york AND solar", "ab"),
        ("(wind OR york) AND NOT (panels OR power)", "c"),
        ("new AND (wind OR NOT solar)", "bc"),
        ("title:new", "c"),
        ('title:(wind OR "solar power")', "ab"),
        ("runn*", "c"),
        ("+SKU-44* -title:win*", "c"),
        ("+zzz* solar", ""),
        ("+wi-fi", "b"),
        ("wi-fi", "bc"),
        ("+SKU-44-A", "b"),
        ("+the +panels", "b"),
        ("+absent solar", ""),
        ("", ""),
    ],
)
def test_syntax(query, ids, algorithm):
    index = Index.create(None, CORPUS)
    assert "".join(sorted(index.search(query, syntax=True, algorithm=algorithm).ids)) == ids
    assert index.count(query, syntax=True) == len(ids)


def test_a_phrase_is_in_order():
    assert index_of(["new york pizza", "york is new"], "english").search('"new york"', syntax=True).ids == [
        "d0"
    ]


def test_weights():
    index = Index.create(None, CORPUS)
    assert ranking(index.search("(solar^2 farm)^1.5", syntax=True)) == ranking(
        index.search({"solar": 3, "farm": 1.5})
    )


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ('solar "wind', "character 7: this quote is never closed"),
        ("(solar", "character 1: this bracket is never closed"),
        ("solar)", "character 6: this bracket was never opened"),
        ("solar AND", "ends where"),
        ("OR solar", "expected a word"),
        ("-solar", "only exclude"),
        ("wind OR NOT solar", "only exclude"),
        ("titel:solar", "field 'titel'"),
        ("(" * 10_000, "at most 32 deep"),
        ("a " * 100_000, "at most 10,000"),
        ("x* " * 5000, "too many words"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(query, cause):
    with pytest.raises(AxiomSearchError, match=cause):
        Index.create(None, CORPUS).search(query, syntax=True)


PIECES = ["solar", "the", "a-1", "title:", "AND", "OR", "NOT", "東京", " ", " ", *'"()+-*~^2:\0']


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_any_text_gives_hits_or_our_error(text):
    try:
        found = FUZZED.search(text, syntax=True)
    except AxiomSearchError:
        return
    assert ranking(found) == ranking(FUZZED.search(text, syntax=True, algorithm="exhaustive"))


FUZZED = Index.create(None, CORPUS)


def holds_phrase(document, terms, slop, field):
    for name, text in document.items():
        if name != "id" and field in (None, name):
            places = [[p for p, token in enumerate(text.split()) if token == term] for term in terms]
            for choice in itertools.product(*places):
                starts = [place - offset for offset, place in enumerate(choice)]
                if len(set(choice)) == len(choice) and max(starts) - min(starts) <= slop:
                    return True
    return False


def random_clause(rng, fields, depth):
    """Its text, the terms that it scores, and a test of a document."""
    if depth and rng.random() < 0.6:
        (a, a_terms, a_holds), (b, b_terms, b_holds) = (random_clause(rng, fields, depth - 1) for _ in "ab")
        return rng.choice(
            [
                (f"({a} AND {b})", a_terms + b_terms, lambda d: a_holds(d) and b_holds(d)),
                (f"({a} OR {b})", a_terms + b_terms, lambda d: a_holds(d) or b_holds(d)),
                (f"(+{a} {b})", a_terms + b_terms, a_holds),
                (f"({a} -{b})", a_terms, lambda d: a_holds(d) and not b_holds(d)),
            ]
        )
    terms = [f"t{rng.randint(1, 6)}" for _ in range(rng.randint(1, 3))]
    slop, field = rng.choice([0, 0, 1, 3]), rng.choice([None, None, rng.choice(fields)])
    text = f'{f"{field}:" if field else ""}"{" ".join(terms)}"~{slop}'
    return text, terms, lambda document: holds_phrase(document, terms, slop, field)


@pytest.mark.parametrize("seed", range(12))
def test_random_queries_against_a_naive_evaluation(seed):
    rng = random.Random(seed)
    index, corpus = random_index(rng, 70, 9)
    clauses = [random_clause(rng, index.fields, rng.randint(0, 2)) for _ in range(12)]
    k, name, order = rng.choice([2, 1000]), rng.choice(["bm25", "robertson"]), [d["id"] for d in corpus]
    texts = [text for text, _, _ in clauses]
    results = [
        index.search_many(texts, k, name, algorithm, threads=2, syntax=True) for algorithm in ALGORITHMS
    ]
    with interpreted():
        results.append([index.search(text, k, name, syntax=True) for text in texts])
    for (_, terms, holds), *found in zip(clauses, *results, strict=True):
        scores = naive.scores(corpus, " ".join(terms), name)
        naive.assert_top_k(found[0], {d["id"]: scores[d["id"]] for d in corpus if holds(d)}, k, order)
        assert all(ranking(hits) == ranking(found[0]) for hits in found)


@pytest.mark.parametrize("analyzer", ["english", "whitespace"])
def test_plain_conjunctions_and_phrases_skip_the_parser_and_find_the_same(analyzer):
    rng, words = random.Random(3), ["the", "AND", "Red", "red", "kite", "kites", "7", "absent"]
    index = index_of([" ".join(rng.choices(words[:-1], k=rng.randint(0, 12))) for _ in range(300)], analyzer)
    queries = ["red -kite", '""']
    for _ in range(60):
        chosen = rng.choices(words, k=rng.randint(1, 4))
        queries.append(f'"{" ".join(chosen)}"')
        if chosen := [word for word in chosen if word != "AND"]:
            queries += " AND ".join(chosen), "+" + " +".join(chosen)
    quick, parsed = (index.search_many(queries, 5, algorithm=a, syntax=True) for a in ("auto", "exhaustive"))
    assert [(ranking(hits), hits.query) for hits in quick] == [(ranking(hits), hits.query) for hits in parsed]
