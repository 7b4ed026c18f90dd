"""What a caller passes is used or refused, and what the caller changes later changes no answer."""

import pickle

import numpy as np
import pytest
from naive import ALGORITHMS

from axiomsearch.engine import (
    BM25,
    BM25F,
    AxiomSearchError,
    Hits,
    Index,
    Query,
    Scorer,
    Shards,
    explain_hits,
    parse_scorer,
)

DOCUMENTS = [
    {"id": "a", "title": "kite", "text": "heron heron", "tags": ["x"]},
    {"id": "b", "title": "heron", "text": "kite kite"},
    {"id": "gone", "text": "owl"},
    *({"id": n, "text": "filler"} for n in range(9)),
]


@pytest.fixture(scope="module")
def index():
    index = Index.create(None, DOCUMENTS)
    index.delete("gone")
    return index


@pytest.mark.parametrize(
    "docs", [[2**36], [-1], [12], [2], [0.5], [True], [[0]], [2**70], "0", None], ids=repr
)
def test_only_the_numbers_of_documents_reach_a_kernel(index, docs):
    statistics = index.statistics
    for name in "lengths", "field_sizes", "vocabulary_sizes", "term_vectors", "documents", "ids", "texts":
        with pytest.raises(AxiomSearchError, match="document number"):
            getattr(statistics, name)(docs)
    with pytest.raises(AxiomSearchError, match="document number"):
        statistics.occurrences(docs, ["kite"])
    with pytest.raises(AxiomSearchError, match="document number"):
        Hits(statistics, "kite", docs, [1.0])


def test_document_numbers_may_be_of_any_integer_type(index):
    for docs in [1, 3], np.array([1, 3], np.uint8), np.array([1, 0, 3], ">i8")[::2]:
        assert index.statistics.lengths(docs).tolist() == [3, 1]


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.statistics.frequencies("kite"),
        lambda index: index.statistics.numbers("ab"),
        lambda index: index.search("kite").take([5]),
        lambda index: index.search("kite").take(0),
        lambda index: index.search("kite").take([0], [1.0, 2.0]),
        lambda index: index.search("kite")[0].snippet(-5),
        lambda index: pickle.loads(pickle.dumps(index.search("kite"))).statistics.ids([-1]),
        lambda index: index.search({"+kite": 1}, syntax=True),
        lambda index: index.count({"+kite": 1}, syntax=True),
        lambda index: index.search("kite", relevant=["a"], feedback="rm3:docs=3"),
        lambda index: index.search("kite", relevant=["a"], feedback=""),
        lambda index: index.search({"kite": 1, "heron": -1}, feedback="rm3"),
        lambda index: index.search(Query.plain("kite", index.analyzer).reweighted({"kite": np.nan})),
        lambda index: index.search("kite", scorer="bm1:b=0.2"),
        lambda index: index.explain(index.search("kite", relevant=["a"]).query, "a", "ql"),
        lambda index: index.value_counts(["tags"]),
        lambda index: index.why_no_hits("zebra", where={"tags": {"near": 1}}),
        lambda index: Shards("folder"),
    ],
)
def test_what_cannot_be_used_is_refused(index, call):
    with pytest.raises(AxiomSearchError):
        call(index)


@pytest.mark.parametrize(
    "query",
    [
        *(
            "kyte~3",
            "kyte~0.8",
            '"red kite"~',
            '"red kite"~1.5',
            "(red kite)~2",
            "kite^2x",
            "k*te",
            "*ite",
            "k?te",
        ),
        *("red && kite", "red !kite", "title:[a TO b]", "title:>5", "title:text:kite"),
    ],
)
def test_other_engines_operators_are_refused(index, query):
    with pytest.raises(AxiomSearchError, match="at character"):
        index.search(query, syntax=True)


@pytest.mark.parametrize("query", ["kite?", "kite!", "~5 kite", "https://a.b/kite?x=1", "[kite]", "kite^2.5"])
def test_ordinary_punctuation_is_not(index, query):
    assert index.count(query, syntax=True) == 2


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("method", ["weight", "saturation", "term_scores"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda v: np.append(v, v),
        lambda v: v[:0],
        lambda v: v[:, None],
        lambda v: v * np.nan,
        lambda v: v * 1e300,
        lambda v: v * 1j,
        lambda v: None,
    ],
)
def test_a_scorers_bad_answer_is_refused(index, algorithm, method, spoil):
    kind = type("Spoilt", (Scorer,), {method: lambda *args: spoil(getattr(Scorer, method)(*args))})
    with pytest.raises(AxiomSearchError, match="Spoilt"):
        index.search("kite heron", scorer=kind(), algorithm=algorithm)


class Scaled(BM25):
    shared = 1

    def __init__(self, factor):
        super().__init__()
        self.factor = factor

    def saturation(self, matches, statistics):
        return super().saturation(matches, statistics) * np.sum(self.factor) * self.shared


def test_a_scorer_is_never_given_anothers_table(index, monkeypatch):
    def factor(scorer):
        return round(float(index.search("kite", 1, scorer).scores[0] / index.search("kite", 1).scores[0]))

    assert [factor(Scaled(given)) for given in (2, 3, np.array([2, 2]), np.array([2, 3]))] == [2, 3, 4, 5]
    scorer = Scaled([6])
    assert factor(scorer) == 6
    scorer.factor[0] = 7
    assert factor(scorer) == 7
    monkeypatch.setattr(Scaled, "shared", 10)
    assert factor(Scaled(2)) == 20


def test_field_weights_may_be_changed_between_searches(index):
    scorer = parse_scorer("bm25f:title=9")
    hits = index.search("kite", scorer=scorer)
    scorer.weights["title"] = 0.1
    assert (hits.ids, index.search("kite", scorer=scorer).ids) == (["a", "b"], ["b", "a"])
    assert parse_scorer("bm25f:title=9") == hits.scorer == BM25F(weights={"title": 9})
    assert [explanation.score for explanation in explain_hits(hits)] == pytest.approx(hits.scores)


def test_hits_share_nothing_with_their_caller(index):
    weights, where = {"kite": 1.0}, {"id": ["a"]}
    query = Query.plain("kite", index.analyzer).reweighted(weights)
    hits = index.search(query, where=where)
    score = hits[0].score
    weights.clear(), query.weights.clear(), where["id"].append("b"), hits.ids.clear()
    hits[0].document["tags"].clear(), hits.documents[0].clear(), hits[:1].scores.fill(0)
    assert (hits.ids, hits.documents, hits[0].score) == (["a"], DOCUMENTS[:1], score)
    assert hits.query.weights == {"kite": 1} and index.count(where=where) == 2


def test_no_reason_is_made_up_for_a_search_with_hits(index):
    assert index.why_no_hits("kite").reason == "The search does have hits."


def test_shards_follow_changes_made_through_their_own_indexes():
    shards = Shards(Index.create(None, [document]) for document in DOCUMENTS[:2])
    shards.indexes[1].delete("b")
    assert (shards.refresh(), shards.search("kite").ids, shards.refresh()) == (True, ["a"], False)
    shards.set_default_scorer("atire")
    assert str(shards.default_scorer) == "atire"
