"""Effectiveness on judged collections, measured by ir_measures."""

import gzip
import json

import ir_measures
import pytest

from axiomsearch.engine import Index


def ndcg(folder, analyzer):
    with gzip.open(folder / "corpus.jsonl.gz") as file:
        index = Index.create(None, map(json.loads, file), analyzer=analyzer)
    qrels = {}
    for line in (folder / "qrels" / "test.tsv").read_text().splitlines()[1:]:
        query, doc, grade = line.split("\t")
        qrels.setdefault(query, {})[doc] = int(grade)
    texts = {
        q["_id"]: q["text"] for q in map(json.loads, (folder / "queries.jsonl").read_bytes().splitlines())
    }
    found = index.search_many([texts[query] for query in qrels])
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
    assert ndcg(shared / "data" / "collections" / name, analyzer) >= least
