import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.sources import Sources
from axiomsearch.engine.sources.formats.records import text_lines
from axiomsearch.engine.sources.formats.smart import smart_records
from axiomsearch.engine.sources.formats.trec import trec_records
from axiomsearch.experiments import Ranker, read_qrels, read_run, read_topics, write_run


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content.encode())
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "1 0 a 2\n1 0 b\\u0020c 0\n2\t0\ta\t1\n1 0 a 2\n",
        "query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb c\t0\n2\ta\t1",
        '\ufeffLabel;DocNo;QID\r\n2.0;a;1\r\n;;\r\n0;"b c";1\r\n1;a;2\r\n',
        "sep=,\nJudged in May,,\n,Query ID,note,Doc ID,Label,by\n0,1,,a,2,\n1,1,x,b c,0,me\n2,2,,a,1,\n",
        "# judged twice\n1, a, 2\n1, b c, 0\n2, a, 1\n",
    ],
)
def test_qrels(saved, content):
    assert read_qrels(saved(content)) == {"1": {"a": 2, "b c": 0}, "2": {"a": 1}}


def test_smart_qrels_lose_their_padding(saved):
    assert read_qrels(saved("01 0756  0 0\n01 1410  0 0.000000\n")) == {"1": {"756": 1, "1410": 1}}
    assert read_qrels(saved("01 0 007 1\n")) == {"01": {"007": 1}}


def test_cranfield_codes(saved):
    path = saved("1 a 1\n1 b 4\n1 c -1\n")
    assert read_qrels(path, "cranfield") == {"1": {"a": 4, "b": 1, "c": 0}}
    assert read_qrels(path, "plain") == {"1": {"a": 1, "b": 4, "c": -1}}


@pytest.mark.parametrize(
    "content",
    [
        "<top>\n<num> Number: 051\n<title> Topic: R&D &amp;\n wind\n<desc> Description:\nmore\n</top>",
        "<TOP><NUM>51</NUM><TITLE>R&D & wind</TITLE></TOP>",
        '<?xml?>\n<all><topic number="51" type="x">\n<query>R&amp;D & wind</query></topic></all>',
        ".I 051\r\n.W\r\nR&D &\r\n wind\r\n.N\r\nwho asked\r\n.I 0\r\n",
    ],
)
def test_marked_up_topics(saved, content):
    assert read_topics(saved(content), "file") == {"51": "R&D & wind"}
    assert read_topics(saved(content), "position") == {"1": "R&D & wind"}


@pytest.mark.parametrize(
    "content",
    [
        "<queries><query><qid>7</qid><content>red, kites</content><description>x</description></query>\n"
        "<query>\n<qid>8</qid>\n<content><![CDATA[herons]]></content>\n</query></queries>",
        "<top>\n<num> Number: MB007 </num>\n<query> red, kites </query>\n<top><num>MB008<title>herons",
        "<top><num>7</num><EN-title>red, kites</EN-title></top><top><num>8</num><DE-title>herons</top>",
        "<DOC>\n<DOCNO> 7 </DOCNO>\nred,\nkites\n</DOC>\n<DOC>\n<DOCNO> 8 </DOCNO>\nherons\n</DOC>",
        '[\n {"qid": 7, "query": "red, kites"},\n {"qid": 8, "query": "herons"}\n]',
        '{"topics": [{"number": 7, "title": "red, kites"}, {"number": 8, "title": "herons"}]}',
        '{"7": "red, kites", "8": "herons"}',
        '{"7": {"title": "red, kites"}, "8": {"title": "herons"}}',
        "7:red, kites\n8:herons",
        "query\tlang\tQuery ID\nred, kites\ten\t7\nherons\ten\t8",
        "id\ttitle\tdescription\n7\tred, kites\tmore\n8\therons\t",
        'Topics of May\n\ntopic,query\n7,"red, kites"\n,\n8,herons',
        "text;_id\nred, kites;7\nherons;8",
    ],
)
def test_other_forms_of_topics(saved, content):
    assert read_topics(saved(content)) == {"7": "red, kites", "8": "herons"}


def test_topics_that_hold_more_than_a_query(saved):
    assert read_topics(saved("20001:1:kites\n20002:4:herons")) == {"20001": "kites", "20002": "herons"}
    assert read_topics(saved("1:3:16 in John")) == {"1": "3:16 in John"}
    assert read_topics(saved("who sang it\t['A Singer']\n"), "position") == {"1": "who sang it"}


def test_ntcir_topics_meet_their_judgments(saved):
    assert read_topics(saved("<query><qid>0001</qid><content>a</content></query>")) == {"0001": "a"}
    assert read_qrels(saved("0001 d L4\n0001 e L1\n")) == {"0001": {"d": 4, "e": 1}}


def test_a_header_tells_scores_from_ranks(saved):
    assert read_run(saved(",qid,docid,docno,rank,score,query\n0,q,17,a,0,2.5,red kites\n")) == {
        "q": {"a": 2.5}
    }
    assert list(read_run(saved("docno,score,qid\na,1,q\nb,2,q\n"))["q"]) == ["b", "a"]
    assert list(read_run(saved("docno,rank,qid\na,1,q\nb,2,q\n"))["q"]) == ["a", "b"]


def test_a_run_is_ordered_by_score_and_then_by_falling_id(saved):
    run = read_run(saved("q Q0 c 3 1.5 t\nr Q0 a 1 -2 t\nq Q0 a 2 1.5 t\nq Q0 b 9 1e1 t\n"))
    assert list(run["q"].items()) == [("b", 10), ("c", 1.5), ("a", 1.5)]
    assert run["r"] == {"a": -2}
    assert run.has_scores


def test_ms_marco_run(saved):
    run = read_run(saved("q\ta\t2\nq\tb\t1\n"))
    assert list(run["q"].items()) == [("b", -1), ("a", -2)]
    assert not run.has_scores


def test_our_runs_come_back(saved):
    ids = ["b", "c c", "a,b,c", '"x"', "t\tu", r"\u0020", "#"]
    index, file = Index.create(None, [{"id": id, "text": "cat"} for id in ids]), io.BytesIO()
    write_run(file, Ranker().run(index, {"q 1": "cat", "#": "cat"}))
    run = read_run(saved(file.getvalue().decode()))
    assert {topic: list(ranking) for topic, ranking in run.items()} == {"q 1": ids, "#": ids}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_qrels, "1 a 1\n1 b 4\n", "Cranfield's codes"),
        (read_qrels, "1 0 a 1\n1 0 b 4\n1 0 c -1\n", "Cranfield's codes"),
        (read_qrels, "1 0 a 1\n1 0 a 2\n", "line 2: topic '1' already has another grade"),
        (read_qrels, "1 0 a 0.5\n", "line 1: the grade must be a whole number"),
        (read_qrels, "1 0 a 1\n1 b 1\n", "line 2: expected 4 columns"),
        (read_qrels, "q Q0 a 1 2.5 t\n", "line 1: expected 'topic 0 document grade'"),
        (read_qrels, "query-id\tcorpus-id\tscore\n", "holds no judgments"),
        (read_run, "q Q0 a 1 nan t\n", "line 1: the score must be a number"),
        (read_run, "q Q0 a 1 2 t\nq Q0 a 2 1 t\n", "line 2: topic 'q' already lists 'a'"),
        (read_run, "q\ta\t1\nq\tb\t1\n", "repeats a rank"),
        (read_run, "", "holds no results"),
        (read_topics, ".I 1\n.W\na\n.I 4\n.W\nb\n", "line 4: query 2 has the id 4"),
        (read_topics, "My topics\t\n1\twind\n", "line 1: the topic 'My topics' has no query"),
        (read_topics, ".I 1\nwind\n", "line 2: expected a field"),
        (read_topics, "<top><num>1<title>a\n<top>", "line 2: the topic has no <title>"),
        (read_topics, "who sang it\t['A Singer']\n", "line 1: the topic has no id; .*--numbering position"),
        (read_topics, "question,answer\nwho sang it,me\n", "line 2: the topic has no id"),
        (read_topics, "red kites\t1\nherons\t2\n", "the first column reads like queries"),
        (read_topics, "1\ten\tkites\n2\tde\tReiher\n", "more than two columns"),
        (read_topics, "qid,query\n1,kites, red\n", "line 2: expected 2 columns"),
        (read_topics, 'qid,query\n1,"kites\n2,herons\n', "not CSV"),
        (read_topics, "<top><num>1<desc>a</top>", "has no <title>"),
    ],
)
def test_messages(saved, read, content, message):
    with pytest.raises(AxiomSearchError, match=message):
        read(saved(content))


@pytest.mark.parametrize(
    ("name", "topics", "numbering", "qrels", "grades"),
    [
        ("cranfield", "cran.qry", "position", "cranqrel", "cranfield"),
        ("vaswani", "query-text.trec", None, "qrels", None),
    ],
)
def test_native_files_equal_their_beir_copies(shared, name, topics, numbering, qrels, grades):
    native, beir = shared / "data/native" / name, shared / "data/collections" / name
    assert read_topics(native / topics, numbering) == read_topics(beir / "queries.jsonl")
    assert read_qrels(native / qrels, grades) == read_qrels(beir / "qrels/test.tsv")


def test_native_documents(shared):
    path = shared / "data/native/vaswani/doc-text.trec"
    found = {record.text("docno"): record.text("").split() for record in trec_records(text_lines(path), path)}
    copies = Sources(shared / "data/collections/vaswani/corpus.jsonl.gz")
    assert found == {document["_id"]: document["text"].split() for document in copies}
    path = shared / "data/native/cranfield/cran.all.1400"
    ids = [record.text("I") for record in smart_records(text_lines(path), path)]
    assert ids == [str(number) for number in range(1, 1401)]


PIECES = [
    *' \t\n\r,;"\0<>=01²a',
    "<top>",
    "</top>",
    "<num>",
    "<title>",
    "<topic n=",
    "&#x110000;",
    "\n.I ",
    "\n.W\n",
]
ROWS = ["1 0 a 1\n", "q Q0 a 1 2 t\n", "qid\tdocid\tscore\n", "1\ta\t", "-1", "inf", "1e99", r"\ud800"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES + ROWS)).map("".join).map(str.encode) | st.binary())
def test_any_file_is_read_or_refused_with_our_error(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    for read in read_qrels, read_run, read_topics:
        with suppress(AxiomSearchError):
            assert read(tmp_path / "file")
