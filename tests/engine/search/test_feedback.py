import pytest
from naive import T4, close, index_of, ranking

from axiomsearch.engine import RM3, AxiomSearchError


def test_weighted_terms():
    index = index_of(T4, "english")
    assert ranking(index.search({"Cats": 2, "the bird": 0.5})) == close(
        ("d2", 0.710920), ("d0", 0.660140), ("d3", 0.354110)
    )
    assert ranking(index.search_many([{"cat": 1}, "cat"])[0]) == ranking(index.search("cat"))


def test_the_rsj_weight_of_the_bm25_framework():
    index = index_of(["poisson"] * 20 + ["other"] * 980)
    marked = [f"d{n}" for n in range(12, 22)]  # eight of the ten hold the term
    for relevant, weight in (marked, 5.5841), ([], 3.8676):
        hits = index.search("poisson", 1, "robertson", relevant=relevant, feedback="rsj:terms=0")
        assert hits[0].score == pytest.approx(weight, abs=6e-5)
        assert index.explain(hits.query, "d0", "robertson").score == pytest.approx(weight, abs=6e-5)


@pytest.fixture(scope="module")
def index():
    return index_of(["solar panel panel roof", "solar panel grid grid", "panel", "wind", *["filler"] * 40])


def test_rm3_worked_by_hand(index):
    # Both documents score alike. Their two most frequent terms, ties by spelling: panel 2/3 and roof 1/3;
    # grid 2/3 and panel 1/3. The model keeps panel 1 and grid 2/3, which are 3/5 and 2/5 of it.
    hits = index.search("solar", feedback=RM3(docs=2, terms=2))
    assert hits.query.weights == pytest.approx({"solar": 0.5, "panel": 0.3, "grid": 0.2})
    assert ranking(hits) == ranking(index.search(hits.query.weights))


@pytest.mark.parametrize("feedback", ["rm3", "rsj"])
@pytest.mark.parametrize("scorer", ["bm25", "robertson"])
def test_feedback_finds_a_document_without_the_query_term(index, feedback, scorer):
    found, nothing = index.search_many(["solar", "absent"], scorer=scorer, feedback=feedback)
    assert (set(found.ids), nothing.ids) == ({"d0", "d1", "d2"}, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"relevant": ["d99"]}, "no document"),
        ({"feedback": "rm4"}, "unknown"),
        ({"feedback": "rsj", "scorer": "ql"}, "no IDF"),
    ],
)
def test_bad_feedback(index, arguments, cause):
    with pytest.raises(AxiomSearchError, match=cause):
        index.search("solar", **arguments)
