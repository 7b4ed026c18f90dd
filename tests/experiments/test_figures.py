"""Figures against ir_measures and worked values, where the input is not in its plainest form."""

import io
import random
import sys

import ir_measures
import numpy as np
import pandas as pd
import pytest
from ir_measures import AP, RR, Bpref, Compat, IPrec, NumQ, NumRel, NumRelRet, NumRet, P, SetF, infAP, nDCG

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.sources import group_hits, split_passages
from axiomsearch.experiments import (
    Ranker,
    analyze,
    compare,
    evaluate,
    explain_pair,
    find_mistakes,
    fuse,
    learn,
    match_run,
    read_run,
    tune,
    write_features,
    write_run,
)
from axiomsearch.experiments.learning.fitting import Judged, Sample, fit
from axiomsearch.experiments.measures import parse_measure

MEASURES = [AP, RR, nDCG @ 3, P(rel=2) @ 2, Bpref, infAP, SetF, IPrec @ 0.5, NumQ, NumRel, NumRet, NumRelRet]


def truth(measures, qrels, run):
    return pytest.approx({str(m): v for m, v in ir_measures.calc_aggregate(measures, qrels, run).items()})


def texts(**documents):
    return Index.create(None, [{"id": id, "text": text} for id, text in documents.items()])


@pytest.mark.parametrize("seed", range(5))
def test_a_run_with_ties_scores_as_in_trec_eval_by_every_route(tmp_path, seed):
    draw, ids = random.Random(seed), ["a", "B", "b", "9", "10", "é", "z"]
    qrels = {q: {id: draw.randint(0, 2) for id in draw.sample(ids, 4)} for q in "123"}
    run = {q: {id: draw.choice([-1, 1, 1 + 1e-9, 2]) + 0.0 for id in draw.sample(ids, 6)} for q in qrels}
    rows = [(q, id, score) for q in run for id, score in run[q].items()]
    (tmp_path / "run").write_text(
        "".join(f"{q} Q0 {id} {n} {s} t\n" for n, (q, id, s) in enumerate(rows)), "utf-8"
    )
    index, topics = texts(**dict.fromkeys(ids, "word")), dict.fromkeys(qrels, "other")
    expected, read = truth(MEASURES, qrels, run), read_run(tmp_path / "run")
    frame = pd.DataFrame(rows, columns=["qid", "docno", "score"])
    for given in run, read, frame, match_run(index, topics, read), fuse([read]):
        assert evaluate(given, qrels, MEASURES) == expected
    assert compare(index, topics, qrels, [], {"r": read}, measures=MEASURES).baseline.means == expected


def test_a_long_outside_run_is_not_cut():
    run = {"1": {f"d{n}": -float(n) for n in range(1250)}}
    found = compare(texts(a="x"), {"1": "x"}, {"1": {"d1249": 1}}, [], {"r": run}, measures="RR")
    assert found.baseline.means == pytest.approx({"RR": 1 / 1250})


def test_compat():
    qrels, run = {"1": {"a": 1, "b": 1, "c": 2}}, {"1": {"b": 3.0, "x": 2.0, "c": 1.0}}
    assert evaluate(run, qrels, "Compat(p=0.8)") == truth([Compat(p=0.8)], qrels, run)


def test_counts_cover_topics_without_hits_or_without_relevant_documents():
    qrels = {"1": {"a": 1, "b": 1}, "2": {"a": 1}, "3": {"a": -1}}
    found = evaluate({"1": ["a"], "3": ["a", "b"]}, qrels, ["NumQ", "NumRel", "NumRet", "NumRelRet"])
    assert list(found.values()) == [3, 3, 3, 1]


def test_ids_meet_however_they_are_spelled():
    judged = pd.DataFrame({"query_id": [1, 2], "doc_id": [7, 8], "relevance": [1.0, 1.0]})
    assert evaluate({"MB001": [7], "002": {8: 0.5}}, judged, "AP") == {"AP": 1}
    assert evaluate({"01": ["a"], "1": ["b"]}, {"1": {"a": 1}}, "AP") == {"AP": 0}
    index, topics, qrels = texts(a="x", b="x y"), {"MB001": "x"}, {"1": {"b": 1}}
    found = compare(index, topics, qrels, ["bm25"], {"r": {"1": ["b"]}}, measures="RR")
    assert [system.means["RR"] for system in found.systems] == [0.5, 1]
    assert analyze(match_run(index, topics, {"1": {"a": 2, "b": 1}}), qrels).baseline.disagree == 1


@pytest.mark.parametrize("measure", [nDCG(dcg="exp-log2") @ 5, nDCG(gains={1: 3}), NumRelRet, IPrec @ 0.1])
def test_names_are_parsed_without_the_parser_of_ir_measures(monkeypatch, measure):
    monkeypatch.delattr(ir_measures, "parse_measure")
    assert parse_measure.__wrapped__(str(measure)) == measure


def test_without_ir_measures_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ir_measures", None)
    with pytest.raises(AxiomSearchError, match=r"\[evaluate\]"):
        parse_measure.__wrapped__("AP")


@pytest.fixture(scope="module")
def cut():
    """Documents of so many passages that the first ten hits are of a few."""
    draw = random.Random(1)
    words = [" ".join(draw.choices(draw.sample("abcdefgh", 3), k=120)) for _ in range(25)]
    documents = [{"id": f"d{n}", "text": text} for n, text in enumerate(words)]
    index = Index.create(None, split_passages(documents, words=4), "whitespace")
    topics = {f"q{n}": " ".join(draw.sample("abcdefgh", 2)) for n in range(6)}
    return (
        index,
        topics,
        {q: {f"d{n}": draw.randint(1, 2) for n in draw.sample(range(25), 9)} for q in topics},
    )


def best_first(hits):
    return {id: -float(rank) for rank, id in enumerate(group_hits(hits))}


def test_documents_count_by_their_best_passages(cut):
    index, topics, qrels = cut
    deep = {q: index.search(query, len(index)) for q, query in topics.items()}
    expected = truth([nDCG @ 10], qrels, {q: best_first(hits) for q, hits in deep.items()})
    runs = {
        "passages": {q: hits.ids for q, hits in deep.items()},
        "documents": dict(Ranker(by_document=True).run(index, topics, 10)),
    }
    found = compare(index, topics, qrels, ["bm25"], runs, measures="nDCG@10")
    assert [system.means for system in found.systems] == [expected] * 3
    assert not found.notices
    assert evaluate(deep, qrels, "nDCG@10") == expected
    assert {"nDCG@10": tune(index, topics, qrels, grid={"b": [0.5]}, folds=2).baselines[0].value} == expected
    learning = learn(index, topics, qrels, depth=20, folds=2)
    assert {"nDCG@10": learning.first_stage.value} == expected
    ranker = Ranker(depth=20)
    reranked = {q: best_first(ranker.reorder(hits)) for q, hits in deep.items()}
    expected = truth([nDCG @ 10], qrels, reranked)
    assert {"nDCG@10": learning.built_in.value} == expected
    assert compare(index, topics, qrels, [ranker], measures="nDCG@10").baseline.means == expected
    with pytest.raises(AxiomSearchError, match="match_run"):
        evaluate(runs["passages"], qrels)


def test_judged_passages_stay_passages(cut):
    index, topics, _ = cut
    hits = index.search(topics["q0"], 30)
    qrels = {"q0": {hits.ids[29]: 1}}
    assert compare(index, topics, qrels, ["bm25"], measures="RR").baseline.means == {"RR": 1 / 30}
    assert evaluate({"q0": hits}, qrels, "RR") == {"RR": 1 / 30}


def test_an_id_with_a_hash_is_not_always_a_passage():
    index = texts(**{"a#1": "x", "a": "y"})
    found = compare(index, {"1": "x"}, {"1": {"a": 1}}, ["bm25"], {"r": {"1": ["a#1"]}}, measures="RR")
    assert [system.means["RR"] for system in found.systems] == [0, 0]


def test_analyses_read_a_document_at_its_best_passage():
    documents = [{"id": "a", "text": "Owls hunt. Kites kites."}, {"id": "b", "text": "Gulls cry. Kites fly."}]
    index = Index.create(None, split_passages(documents, words=2))
    rankings, qrels = {"1": index.search("kites")}, {"1": {"b": 1}}
    (mistake,) = find_mistakes(rankings, qrels, "-TFC1")
    assert (mistake.above.id, mistake.below.id) == ("a", "b")
    assert explain_pair(rankings["1"], "b", "a", "TFC1").verdicts[0].preference < 0
    hits = match_run(index, {"1": "kites"}, {"1": {"b": 2, "a": 1}})["1"]
    assert [(hit.id, hit.document["text"]) for hit in hits] == [("b", "Kites fly."), ("a", "Kites kites.")]
    write_features(file := io.BytesIO(), rankings, qrels)
    assert [line[:1] for line in file.getvalue().splitlines()] == [b"0", b"1"]


CLAIMS = {"1": "Nuclear power is clean and safe.", "2": "Nuclear waste stays unsafe for ages."}


@pytest.mark.parametrize("words", [None, 3])
def test_a_topic_does_not_find_itself(words):
    documents = [{"id": id, "title": "Energy", "text": text} for id, text in CLAIMS.items()]
    index = Index.create(None, split_passages(documents, words) if words else documents)
    qrels, run = {"1": {"2": 1}, "2": {"1": 1}}, {"1": ["1", "2"], "2": ["2", "1"]}

    def figures(qrels, **options):
        found = compare(index, CLAIMS, qrels, ["bm25"], {"r": run}, measures="P@1", **options)
        return [system.means["P@1"] for system in found.systems]

    assert figures(qrels) == [1, 1]
    assert figures(qrels, drop_self=False) == [0, 0]
    assert figures({"1": {"1": 1}}) == [1, 1]  # judged, so it counts
    assert figures({"1": {"1": 1}}, drop_self=True) == [0, 0]
    searched = {id: index.search(text) for id, text in CLAIMS.items()}
    assert evaluate(searched, qrels, "RR") == {"RR": 1}
    assert analyze(searched, qrels).pairs == 0
    assert [hits.ids for _, hits in Ranker(by_document=True).run(index, CLAIMS, 1)] == [["2"], ["1"]]
    assert tune(index, CLAIMS, qrels, grid={"b": [0.5]}, folds=2).held_out == 1
    assert learn(index, CLAIMS, qrels, folds=2).first_stage.value == 1


def test_numbers_that_merely_coincide_drop_nothing():
    index, topics = texts(**CLAIMS), {"1": "is nuclear power clean"}
    assert dict(Ranker().run(index, topics))["1"].ids == ["1", "2"]
    assert compare(index, topics, {"1": {"2": 1}}, ["bm25"], measures="RR").baseline.means == {"RR": 0.5}


def test_useless_axioms_at_zero_do_not_stop_the_fit():
    random = np.random.default_rng(0)
    grades, anchors = random.random((60, 20, 9)), random.random((60, 20))
    merit = anchors + 0.4 * grades[..., 0]
    gains = (merit == merit.max(axis=1, keepdims=True)).astype(float)
    sample = Sample([], anchors, np.zeros_like(anchors), grades, np.ones(anchors.shape, bool))
    weights = fit(Judged(sample, gains), np.eye(9)[0] * 0.3, 0.001)
    assert weights[0] > 0.5
    assert np.abs(weights[1:]).max() < 0.05


def test_a_ranker_uses_its_axioms_and_keeps_what_it_was_given():
    documents = [
        {"id": "far", "text": "power of the solar", "n": 1},
        {"id": "near", "text": "solar power plant", "n": 1},
    ]
    index, where, topics = Index.create(None, documents), {"n": [1]}, {"q": "solar power"}
    run = Ranker(axioms="PROX1", where=where).run(index, topics)
    where["n"][0], topics["q"] = 2, "other"
    index.delete(["near"])
    write_run(file := io.BytesIO(), run)
    assert file.getvalue().split()[2::6] == [b"near", b"far"]


def test_arguments_that_would_be_ignored_are_refused():
    index, topics, qrels = texts(a="x"), {"1": "x"}, {"1": {"a": 1}}
    for call, message in [
        (lambda: compare(index, topics, qrels, seed=1), "randomization"),
        (lambda: compare(index, topics, test="t"), "needs judgments"),
        (lambda: compare(index, topics, qrels, [Ranker(drop_self=True)], drop_self=False), "drop_self"),
        (lambda: learn(index, topics, qrels, Ranker(axioms="PROX1")), "does not re-rank"),
        (lambda: analyze({"1": index.search("x")}, judged_only=True), "needs judgments"),
        (lambda: fuse([qrels], "sum", rrf_k=1), "rrf_k"),
        (lambda: Ranker(axioms_name="mine"), "needs axioms"),
        (lambda: evaluate({"q1": ["a"]}, qrels), "not those ranked"),
        (lambda: evaluate({"1": ["a"]}, {"1": {"a": 0.5}}), "whole number"),
        (lambda: evaluate({"1": {"a": float("nan")}}, qrels), "finite"),
        (lambda: evaluate(pd.DataFrame({"qid": ["1"]}), qrels), "needs columns"),
    ]:
        with pytest.raises(AxiomSearchError, match=message):
            call()
