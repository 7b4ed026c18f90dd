"""Effectiveness on judged collections, measured by ir_measures."""

import gzip
import json

import ir_measures
import pytest

from axiomsearch.engine import Index


def indexed(folder, analyzer):
    with gzip.open(folder / "corpus.jsonl.gz") as file:
        return Index.create(None, map(json.loads, file), analyzer=analyzer)


def ndcg(folder, index, scorer=None, drop_self=False):
    qrels = {}
    for line in (folder / "qrels" / "test.tsv").read_text().splitlines()[1:]:
        query, doc, grade = line.split("\t")
        qrels.setdefault(query, {})[doc] = int(grade)
    texts = {
        q["_id"]: q["text"] for q in map(json.loads, (folder / "queries.jsonl").read_bytes().splitlines())
    }
    found = index.search_many([texts[query] for query in qrels], 100, scorer)
    found = [hits.without(id) if drop_self else hits for id, hits in zip(qrels, found, strict=True)]
    run = {query: {hit.id: hit.score for hit in hits} for query, hits in zip(qrels, found, strict=True)}
    return (ir_measures.nDCG @ 10).calc_aggregate(qrels, run)


@pytest.mark.parametrize(
    ("name", "analyzer", "least"),
    [
        ("scifact", "english", 0.675),
        ("xquad-de", "german", 0.92),
        ("xquad-ar", "arabic", 0.92),
        ("xquad-zh", "english", 0.92),
        ("xquad-de", "english", 0.92),
        ("xquad-ar", "english", 0.92),
    ],
)
def test_ndcg(shared, name, analyzer, least):
    folder = shared / "data" / "collections" / name
    assert ndcg(folder, indexed(folder, analyzer)) >= least


@pytest.mark.parametrize(
    ("name", "tokens", "published", "slack"),
    [
        ("scifact", 838_128, 0.6789, 0.002),
        ("nfcorpus", 637_485, 0.3218, 0.002),
        ("arguana", 969_528, 0.3970, 0.004),
    ],
)
def test_we_reproduce_anserini(shared, name, tokens, published, slack):
    folder = shared / "data" / "collections" / name
    index = indexed(folder, "lucene")
    assert index.statistics.totals.length == tokens
    found = ndcg(folder, index, "lucene:k1=0.9,b=0.4", drop_self=name == "arguana")
    assert found == pytest.approx(published, abs=slack)
