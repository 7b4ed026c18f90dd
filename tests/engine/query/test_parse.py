"""Every way from a text to its query gives the same one, and analyses the text once."""

from hypothesis import given
from hypothesis import strategies as st

from axiomsearch.axioms import PROX3, rerank
from axiomsearch.engine import Analyzer, Index, Query, explain_hits
from axiomsearch.engine.query.compile import compile_queries
from axiomsearch.engine.query.conditions import Phrase, conjuncts
from axiomsearch.engine.query.parse import parse_queries

INDEX = Index.create(None, [{"id": "a", "text": "red kites of SKU-4-a"}])
WORDS = st.lists(st.sampled_from(["red", "Kites", "of", "x1"]), min_size=2, max_size=5)


@given(st.lists(st.text("ab -_4'東é", max_size=12), min_size=2, max_size=4))
def test_alone_or_in_a_batch(texts):
    ((_, queries),) = parse_queries(texts, INDEX.statistics, syntax=False)
    for number, text in enumerate(texts):
        expected = [token[:3] for token in INDEX.analyzer.tokens(text)]
        assert [token[:3] for token in queries[number].tokens] == expected
        assert queries[number] == Query.plain(text, INDEX.analyzer)


@given(WORDS, st.sampled_from([('"', " ", '"'), ("+", " +", ""), ("", " AND ", "")]))
def test_the_commonest_syntax_means_what_the_grammar_says(words, form):
    text = form[0] + form[1].join(words) + form[2]
    quick = parse_queries([text], INDEX.statistics, syntax=True)[0][1][0]
    (parsed,) = compile_queries([text], INDEX.statistics)
    assert (quick.tokens, quick.term_weights()) == (parsed.tokens, parsed.term_weights())
    # Asking for a query's only term goes without saying.
    implied = {Phrase(quick.terms[:1])} if len(set(quick.terms)) == 1 else set()
    assert set(conjuncts(quick.condition)) - implied == set(conjuncts(parsed.condition)) - implied


def test_a_query_is_analysed_once(monkeypatch):
    scanned = []
    scan = Analyzer._run_scanner
    monkeypatch.setattr(Analyzer, "_run_scanner", lambda *a: scanned.append(bytes(a[1].text)) or scan(*a))
    hits = INDEX.search("zebra kites")
    assert hits[0].snippet().spans and explain_hits(hits) and rerank(hits) and rerank(hits, PROX3())
    assert sum(b"zebra" in text for text in scanned) == 1
