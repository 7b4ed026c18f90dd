"""A merge copies postings and positions, and leaves what a fresh index of the live documents holds."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import with_windows

from axiomsearch.engine import Analyzer, Index
from axiomsearch.engine.index.schema import Budget
from axiomsearch.engine.jit.strings import Spans, sorted_order

WORDS = ["run", "Running", "runs", "the", "of", "SKU-44-a", "x1_y", "検索", "café", "w " * 150]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)
DOCUMENTS = st.fixed_dictionaries({"id": st.integers(0, 14)}, optional={"title": TEXTS, "text": TEXTS})


def words_of(index):
    return {word for part in index.statistics.parts for word in part.words_starting_with("")}


def contents(index):
    statistics = index.statistics
    docs, terms = statistics.live_docs(), sorted(set(index.analyzer.terms(" ".join(WORDS))))
    arrays = *statistics.occurrences(docs, terms), *statistics.frequencies(terms), statistics.lengths(docs)
    ends = statistics.field_sizes(docs).ends.max(axis=1, initial=0)
    return statistics.documents(docs), words_of(index), [array.tolist() for array in (*arrays, ends)]


@settings(max_examples=30)
@given(st.lists(st.lists(DOCUMENTS, max_size=7), max_size=5), st.lists(st.integers(0, 14), max_size=5))
def test_merged_segments_equal_a_fresh_index(commits, deleted):
    index = Index.create(None)
    index._budget = Budget(window=3)
    for documents in commits:
        index.add(documents)
    index.delete(deleted)
    fresh = contents(Index.create(None, index.statistics.documents(index.statistics.live_docs())))
    assert contents(index) == fresh
    index.compact()
    assert contents(index) == fresh
    assert index.info().segments <= 1


def test_a_merge_analyses_nothing(monkeypatch):
    index = with_windows(4)
    for number in range(3):
        index.add([{"id": number, "text": "a b"}])
    monkeypatch.delattr(Analyzer, "scan")
    index.compact()
    assert (index.info().segments, index.statistics.totals.length) == (1, 6)


def test_the_words_of_a_deleted_document_go_at_once():
    fillers = [{"id": n, "text": f"filler{n:04}"} for n in range(2500)]
    index = Index.create(None, [{"id": "a", "text": "a run"}, {"id": "b", "text": "Running"}, *fillers])
    assert index.why_no_hits("runninq").suggestion == "running"
    index.delete(["b", 1030])
    assert not index.search("runn*", syntax=True) and index.why_no_hits("runninq").suggestion is None
    assert words_of(index) == {"run", *(f"filler{n:04}" for n in range(2500) if n != 1030)}
    assert index.count("filler10*", syntax=True) == 99


@given(st.lists(st.tuples(st.sampled_from(["", "a" * 7, "a" * 16, "a" * 40]), st.text("abé東", max_size=3))))
def test_words_sort_as_python_sorts_them(pieces):
    words = list(map("".join, pieces))
    assert np.array(words, object)[sorted_order(Spans.of(words))].tolist() == sorted(words)
