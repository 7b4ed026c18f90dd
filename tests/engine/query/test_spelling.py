"""Typos, identifiers and exact phrases: what people type, and the documents that they mean."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import ALGORITHMS, interpreted

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.index.schema import Budget


def texts(**documents):
    return Index.create(None, [{"id": id, "text": text} for id, text in documents.items()])


@pytest.mark.parametrize(
    ("whole", "apart"),
    [
        ("loadUserProfile", "load the user profile"),
        ("HTTPResponseCode", "code: HTTP response"),
        ("self.open_file_count", "count open file"),
        ("get_users", "get_user"),
        ("--no-color", "color, no color"),
        ("1.12.3", "3.12.1"),
        ("ann@mail.example", "mail ann example"),
        ("12,400", "400 or 12"),
    ],
)
def test_the_whole_ranks_first_and_the_parts_match(whole, apart):
    index = texts(apart=apart, whole=f"It says ({whole}) on the second line of this longer note")
    assert index.search(whole).ids == ["whole", "apart"]
    assert "whole" in index.search(apart).ids


def test_a_part_or_the_whole_is_marked():
    index = texts(a="call parseInvoice or max_retry 2,750")
    marks = {
        query: index.search(query)[0].highlights()["text"] for query in ("invoice", "parseinvoice", "2750")
    }
    assert marks == {"invoice": [(10, 17)], "parseinvoice": [(5, 17)], "2750": [(31, 36)]}
    assert index.search('"call parseinvoice or max"', syntax=True).ids == ["a"]


WORDS = st.sampled_from(["to", "be", "or", "will", "red", "kite"])


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=2, max_size=4))
def test_a_phrase_matches_as_a_substring_does(seed, phrases):
    rng = random.Random(seed)
    pool = ["to", "be", "or", "will", "red", "kite", "x x x x x", "fooBar"]
    index = Index.create(None)
    index._budget = Budget(window=7)
    documents = [
        {f: " ".join(rng.choices(pool, k=rng.randint(0, 8))) for f in ("title", "text")} for _ in range(40)
    ]
    for first in range(0, 40, 8):  # enough commits for a merge
        index.add({"id": n, **documents[n]} for n in range(first, first + 8))
    queries = [f'"{" ".join(words)}"' for words in phrases]
    holders = [
        {
            str(n)
            for n, own in enumerate(documents)
            if any(f" {q[1:-1]} " in f" {text} " for text in own.values())
        }
        for q in queries
    ]
    for algorithm in ALGORITHMS:
        assert [
            set(hits.ids) for hits in index.search_many(queries, 40, None, algorithm, syntax=True)
        ] == holders
    with interpreted():
        assert index.count(queries[0], syntax=True) == len(holders[0])
    assert set(index.search(f"{queries[0]} OR {queries[1]}", 40, syntax=True).ids) == holders[0] | holders[1]
    assert set(index.search(f"+{queries[0]} -{queries[1]}", 40, syntax=True).ids) == holders[0] - holders[1]
    for hit in index.search(queries[0], 5, syntax=True) if len(phrases[0]) > 1 else ():
        marked = [hit.document[name][a:b] for name, spans in hit.highlights().items() for a, b in spans]
        assert marked and all(text.startswith(queries[0][1:-1]) for text in marked)


def test_the_snippet_shows_the_phrase():
    index = texts(a="The bank shut. England lost. " + "And so on. " * 60 + "The Bank of England spoke.")
    snippet = index.search('"bank of england"', syntax=True)[0].snippet(60)
    assert [snippet.text[a:b] for a, b in snippet.spans] == ["Bank of England"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("recieve", "receive"),
        ("recive", "receive"),
        ("configuation", "configuration"),
        ("konfigurasion", "configuration"),
        ("config", "configuration"),
        ("max_retyr", "max_retry"),
    ],
)
def test_a_slip_is_forgiven_only_when_asked(typed, meant):
    index = texts(a="receive a configuration with max_retry", b="max frozen lake")
    hits = index.search(f"{typed}", fuzzy=True)
    assert hits.ids[0] == "a" and hits.query.corrections[-1] == (typed, (meant,))
    assert hits[0].highlights() and not index.search(typed).query.corrections
    assert index.search(f"+{typed} lake", syntax=True, fuzzy=True).ids == ["a"]
    assert index.count(f"{typed} lake", fuzzy=True) == 2


@pytest.mark.parametrize("typed", ["2025", "wiht", "cat", "frozen-lake", "frozenLake", "frozen"])
def test_numbers_stop_words_short_words_and_right_words_stay(typed):
    index = texts(a="2024 wight car frozen lake frozen-lane frozenlane frozer")
    assert index.search(typed, fuzzy=True).query.corrections == ()


@pytest.mark.parametrize("query", ["necesary", "necesary~2", "necessray~1"])
def test_a_rare_misspelling_never_outranks_the_common_word(query):
    index = texts(
        rare="neccesary necessray " * 3,
        **{f"c{n}": "it was necessary to go on for a while" for n in range(3)},
    )
    assert index.search(query, syntax=True, fuzzy=True).ids[:3] == ["c0", "c1", "c2"]


def test_edits_in_the_syntax():
    index = texts(a="solar", b="sonar", c="sugar", d="chapter 2")
    found = {n: sorted(index.search(f"solar~{n}", syntax=True).ids) for n in ("0", "1", "2", "")}
    assert found == {"0": ["a"], "1": ["a", "b"], "2": ["a", "b", "c"], "": ["a", "b", "c"]}
    assert index.search("+soler~1 -sonar~0", syntax=True).ids == ["a"]
    with pytest.raises(AxiomSearchError, match="~1 or ~2"):
        index.search("solar~3", syntax=True)


@pytest.mark.parametrize("typed", ["raed_csv", "read_cvs", "reed_csv"])
def test_an_identifier_is_corrected_though_its_parts_are_known(typed):
    index = texts(parts="ra reed cvs read csv", whole="read_csv and some other words")
    assert (typed, ("read_csv",)) in index.search(typed, fuzzy=True).query.corrections


def test_a_short_word_that_may_be_right_does_not_outweigh_the_others():
    index = texts(guess="we may go", meant="days off in a year", other="nothing")
    assert index.search("many days", fuzzy=True).ids == ["meant", "guess"]


def test_a_command_finds_a_phrase_far_into_a_stored_document(tmp_path):
    documents = [
        {"id": "a", "text": "the cat " * 40_000 + "out of memory"},
        {"id": "b", "text": "out in memory"},
    ]
    Index.create(tmp_path / "index", documents).close()
    with interpreted(), Index.open(tmp_path / "index") as index:
        assert index.search('"out of memory"', syntax=True).ids == ["a"]
