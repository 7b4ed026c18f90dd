import pandas as pd
import pyterrier as pt
import pytest

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.sources import split_passages
from axiomsearch.experiments.terrier import Reranker, Retriever

TEXTS = {"apart": "power from solar", "near": "solar power is cheap to make now", "moon": "the moon"}
TOPICS = pd.DataFrame({"qid": ["1", "2", "3"], "query": ["solar power", "moon", "zebra"]})
QRELS = pd.DataFrame({"qid": ["1", "2", "3"], "docno": ["near", "moon", "moon"], "label": 1})


@pytest.fixture(scope="module")
def index():
    return Index.create(None, [{"docno": id, "text": text} for id, text in TEXTS.items()])


@pytest.mark.filterwarnings("ignore:There are shared pipeline components")
def test_an_experiment_without_java(index):
    bm25 = Retriever(index, "bm25:k1=0.9", metadata=["text"])
    systems = [bm25, bm25 >> Reranker(index, "PROX3"), bm25 % 10 >> Reranker(axioms="PROX1")]
    table = pt.Experiment(systems, TOPICS, QRELS, ["recip_rank"], validate="error")
    assert table["recip_rank"].tolist() == pytest.approx([1.5 / 3, 2 / 3, 2 / 3])
    assert not pt.java.started()


def test_rows_keep_their_columns_in_any_order(index):
    results = Retriever(index, metadata="text")(TOPICS)
    assert results["score"].tolist()[:2] == pytest.approx(index.search("solar power").scores)
    reranked = Reranker(index, "PROX3")(results[::-1])
    assert reranked[["qid", "docno", "rank"]].values.tolist() == [
        ["2", "moon", 0],
        ["1", "near", 0],
        ["1", "apart", 1],
    ]
    assert reranked["text"].tolist() == [TEXTS[id] for id in reranked["docno"]]


def test_weights_and_stored_values():
    index = Index.create(None, [{"id": "a", "text": "solar", "year": 2020}, {"id": "b", "text": "wind 0 9"}])
    retriever, plain = Retriever(index, metadata=["docno", "year"]), index.search("solar").scores[0]
    found = retriever.search("applypipeline:off solar^0.9")
    assert found[["docno", "year"]].values.tolist() == [["a", 2020]]
    assert found["score"].tolist() == pytest.approx([0.9 * plain])
    tokens = pd.DataFrame({"qid": ["1"], "query_toks": [{"solar": 1, "wind": 9}]})
    assert retriever(tokens)["docno"].tolist() == ["b", "a"]
    with pytest.raises(AxiomSearchError, match="operator"):
        retriever.search("#combine:0=2(solar)")
    with pytest.raises(AxiomSearchError, match="'yaer'"):
        Retriever(index, metadata="yaer").search("solar")


def test_passages_are_found_and_reranked_as_documents():
    index = Index.create(None, split_passages({"id": "a", "text": "Kites fly. Kites eat fish."}, words=3))
    found = (Retriever(index, metadata="text") >> Reranker(index)).search("fish kites")
    assert found[["docno", "text"]].values.tolist() == [["a", "Kites eat fish."]]
    assert Retriever(index, by_document=False).search("fish kites")["docno"].tolist() == ["a#2", "a#1"]


def test_tied_results_start_in_the_order_that_evaluators_see(index):
    tied = pd.DataFrame({"qid": "1", "query": "x", "docno": list(TEXTS), "score": 1.0, "rank": range(3)})
    assert Reranker(index, "ORIG")(tied)["docno"].tolist() == ["near", "moon", "apart"]


def test_unknown_documents_are_reported(index):
    with pytest.raises(AxiomSearchError, match="lacks 1 of the results"):
        Reranker(index)(pd.DataFrame([{"qid": "1", "query": "a", "docno": "other", "score": 1.0}]))
