import io

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.experiments import Ranker, escape_id, ranker, read_topics, unescape_id, write_run

TOPICS = {"1": "crème brûlée", "q 2": 'the "best" cat'}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.tsv", '1\tcrème brûlée\nq 2\tthe "best" cat\n'),
        ("t.txt", '\ufeffQID\tQuery\r\n1 \tcrème brûlée\r\n\t\r\n"q 2"\t"the ""best"" cat"'),
        ("t.jsonl", '{"_id": 1, "text": "crème brûlée"}\n\n{"qid": "q 2", "Query": "the \\"best\\" cat"}'),
    ],
)
def test_topics(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_topics(tmp_path / name) == TOPICS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tsv", "1\ta\n2 b\n", "line 2: expected an id, a tab"),
        ("t.tsv", "1\ta\n\n1\tb\n", "line 3: the id '1' is already"),
        ("t.tsv", "\ta\n", "line 1: the topic has no id"),
        ("t.tsv", "\n", "holds no topics"),
        ("t.jsonl", '{"_id": "1"}', "line 1: the topic has none of the keys text"),
        ("t.jsonl", '{"_id": "1", "text": 5}', "line 1: a query must be a string"),
    ],
)
def test_bad_topics(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content.encode())
    with pytest.raises(AxiomSearchError, match=message):
        read_topics(tmp_path / name)


@given(st.lists(st.sampled_from([*" \t\n\xa0\u2003\x1b\\u%é", "0020", "u0000", "u005c"])).map("".join))
def test_ids_become_one_column_and_come_back(id):
    column = escape_id(id)
    assert column.split() == [column]
    assert column.isprintable()
    assert unescape_id(column) == id


def test_ids_without_blanks_keep_matching_their_judgments():
    for id in "http://example.org/a%20b", "<dbpedia:100%_Love>", r"C:\users\é":
        assert escape_id(id) == id


@pytest.mark.parametrize("scorer", ["bm25", "robertson"])  # positive and negative ties
def test_an_evaluator_keeps_our_order_through_ties(scorer):
    ids = ["b", "c c", "a", "d"]
    index = Index.create(None, [{"id": id, "text": "cat"} for id in ids])
    file = io.BytesIO()
    write_run(file, Ranker(scorer).run(index, {"q": "cat", "none": "zebra"}), tag="my run")
    rows = [line.split(" ") for line in file.getvalue().decode().splitlines()]
    assert [(*row[:4], row[5]) for row in rows] == [
        ("q", "Q0", escape_id(id), str(rank), r"my\u0020run") for rank, id in enumerate(ids, 1)
    ]
    run = list(ir_measures.read_trec_run(file.getvalue().decode()))
    for rank, id in enumerate(ids, 1):
        measured = ir_measures.calc_aggregate([ir_measures.RR], {"q": {escape_id(id): 1}}, run)
        assert measured[ir_measures.RR] == pytest.approx(1 / rank)


def test_batches_keep_topics_with_their_hits(monkeypatch):
    monkeypatch.setattr(ranker, "_TOPICS_IN_A_BATCH", 3)
    index = Index.create(None, [{"id": f"d{n}", "text": f"w{n}"} for n in range(8)], analyzer="whitespace")
    run = Ranker().run(index, {f"q{n}": f"w{n}" for n in range(8)})
    assert [(topic, hits.ids) for topic, hits in run] == [(f"q{n}", [f"d{n}"]) for n in range(8)]
