"""`compare`, and the commands `tune` and `fuse`."""

import csv
import io
import math
import re
from pathlib import Path

import ir_measures
import numpy as np
import pytest
from calling import write_corpus

from axiomsearch.engine import BM25, Index
from axiomsearch.engine.sources import split_passages
from axiomsearch.experiments import compare, read_qrels, read_topics
from axiomsearch.experiments.comparison import similarity
from axiomsearch.experiments.measures import parse_measure
from axiomsearch.ui.plots import curves
from axiomsearch.ui.report import write_report
from axiomsearch.ui.views.comparison import as_csv, as_latex, as_text

TASK = "t4", "topics.tsv", "qrels.txt"


@pytest.fixture
def cli(call):
    Path("topics.tsv").write_text("d0\tcat\nq2\tdog\nq3\tzebra\nq4\tbird\n")
    Path("qrels.txt").write_text("d0 0 d0 1\nq2 0 d1 1\nq2 0 gone 0\nq3 0 d3 1\nq9 0 d3 1\n")
    Path("other.run").write_text("d0 Q0 d0 1 2 x\nd0 Q0 d2 2 1 x\nq2 Q0 stray 1 2 x\nq2 Q0 d1 2 2 x\n")
    return call


def test_json_has_a_line_for_each_ranking_in_order(cli):
    scorers = "--scorer", "tfidf", "--scorer", "bm25:b=1,k1=1.2"
    done = cli("compare", *TASK, *scorers, "--axioms", "-ORIG", "--run", "other.run", "--json")
    names = [record["scorer"] for record in done.records]
    assert names[:2] == ["tfidf", "bm25:b=1,k1=1.2"] and names[4] == "other.run"
    assert names[2].startswith("tfidf + rerank(")
    assert [record["RR@10"] for record in done.records] == pytest.approx([1 / 2, 2 / 3, 1 / 2, 1 / 3, 1 / 2])
    assert done.records[0]["nDCG@10"] == pytest.approx((1 / math.log2(3) + 1) / 3)
    difference = done.records[4]["differences"]["AP"]
    assert (difference["wins"], difference["ties"], difference["losses"]) == (1, 1, 1)
    assert done.records[4]["seconds"] is None and done.records[0]["seconds"] > 0
    for id in "q3", "q4", "q9", "gone", "stray":
        assert f"'{id}'" in done.err


def test_drop_self_applies_to_runs_too(cli):
    done = cli("compare", *TASK, "--run", "other.run", "--drop-self", "--measure", "rr", "--json")
    assert [record["RR"] for record in done.records] == pytest.approx([1 / 3, 1 / 6])
    Path("topics.tsv").write_text("d2\tcat\n")
    assert cli("run", "t4", "topics.tsv", "-k", 1, "--drop-self").out.split()[:4] == ["d2", "Q0", "d0", "1"]


def test_without_judgments(cli):
    base, other = cli("compare", "t4", "topics.tsv", "--run", "other.run", "--json").records
    assert (base["overlap@10"], other["overlap@10"]) == (1, (1 + 0.5 + 1 + 0) / 4)
    assert other["most_different"] == ["q4", "q2", "d0"]
    assert "bird" in cli("compare", "t4", "topics.tsv", "--run", "other.run", "--report", "r.html").out


def test_similarity():
    assert similarity(list("abc"), list("cba")) == pytest.approx((1, -1))
    assert similarity(list("abc"), list("abd")) == pytest.approx((2 / 3, 4 / 6))
    assert similarity(["a"], ["a", "b"]) == (0.5, 1)
    assert similarity([], ["a"]) == (0, 0)


def test_names_and_queries_stay_text(tmp_path):
    name, index = "=a_b&<script>$\\frac$\x1b[2J", Index.create(None, [{"id": "a", "text": "cat"}])
    found = compare(index, {"<i>": "cat <img>"}, {"<i>": {"a": 1}}, ["bm25"], {name: {"<i>": ["<u>"]}})
    first, second = csv.DictReader(io.StringIO(as_csv(found)))
    assert (first["AP"], second["AP difference mean"]) == ("1.0", "-1.0")
    assert second["scorer"].startswith("'=a_b")
    assert r"=a\_b\&\textless{}script\textgreater{}\$\textbackslash{}frac\$" in "".join(as_latex(found))
    assert "\x1b[2J" not in "".join(as_text(found))
    write_report(found, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "cat &lt;img&gt;" in page
    assert not re.search("<script|<i>|<u>|https?:", page)
    assert re.findall('src="(.{18})', page) == ["data:image/svg+xml"] * 2


def test_curves_are_the_scorers():
    statistics = Index.create(None, [{"text": "cat dog bird fish"}]).statistics
    by_tf, by_length = curves(BM25(k1=1, b=1), statistics, np.array([0.0, 1, 3]), np.array([4.0, 12]))
    assert [*by_tf, *by_length] == pytest.approx([0, 1, 1.5, 1, 0.5])


def test_tune_draws_and_saves(cli):
    write_corpus("long.jsonl", {"long": "cat cat " + "pad " * 30, "short": "cat", "other": "dog"})
    cli("index", "long", "long.jsonl")
    Path("topics.tsv").write_text("1\tcat\n2\tcats\n")
    Path("qrels.txt").write_text("1 0 long 1\n2 0 long 1\n")
    task = "tune", "long", *TASK[1:], "--folds", 2, "--grid", "b=0:0.9:0.3"
    assert "Held-out nDCG@10: 1.0000" in cli(*task, "--grid", "k1=1,2").out
    assert str(Index.open("long").default_scorer) == "bm25"
    (record,) = cli(*task, "--plot", "map.png", "--save", "--json").records
    assert (record["scorer"], record["grid"]) == ("bm25:b=0", {"b": [0, 0.3, 0.6, 0.9]})
    assert cli("search", "long", "cat", "--json").records[0]["id"] == "long"
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_fuse(cli):
    Path("ours.run").write_text(cli("run", "t4", "topics.tsv").out)
    done = cli("fuse", "ours.run", "other.run", "--weight", 1, "--weight", 2, "-k", 1)
    assert [line.split()[2] for line in done.out.splitlines()] == ["d0", "d1", "d3"]
    assert "not in other.run: 'q4'" in done.err


def test_search_explains_and_takes_feedback(cli):
    for hit in cli("search", "t4", "cat dog", "--explain", "--json", "--no-rerank").records:
        parts = [field["score"] for term in hit["explanation"]["terms"] for field in term["fields"]]
        assert sum(parts) == pytest.approx(hit["score"])
    assert "'cat': tf 2, df 2" in cli("search", "t4", "cat", "--explain").out
    index = Index.open("t4")
    for options, arguments in [
        (["--feedback", "rm3"], {"feedback": "rm3"}),
        (["--relevant", "d0", "--relevant", "d1"], {"relevant": ["d0", "d1"]}),
    ]:
        ids = [hit["id"] for hit in cli("search", "t4", "cat", *options, "--json").records]
        assert ids == index.search("cat", **arguments).ids and "d1" in ids
    assert "d0 Q0 d1" in cli("run", "t4", "topics.tsv", "--feedback", "rm3").out


def test_a_file_is_marked_relevant_as_it_is_shown(cli):
    Path("note.txt").write_text("cat")
    cli("index", "notes", "note.txt")
    assert "note.txt" in cli("search", "notes", "cat", "--relevant", "note.txt").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", *TASK, "--report", "qrels.txt"], "must end in .html"),
        (["compare", *TASK, "--report", "no/r.html"], "no folder"),
        (["compare", *TASK, "--measure", "P@0"], "cannot compute"),
        (["compare", *TASK, "--depth", 5], "needs --rerank"),
        (["compare", *TASK, "--scorer", "bm25f:titel=2"], "titel"),
        (["compare", *TASK[:2], "--scorer", "bm25"], "at least two"),
        (["compare", *TASK[:2], "--measure", "AP"], "need judgments"),
        (["tune", *TASK, "--grid", "b=0:1:0"], "--grid takes"),
        (["tune", *TASK, "--grid", "b=0:1:1e-12"], "--grid takes"),
        (["tune", *TASK], "5 folds need"),
        (["search", "t4", "cat", "--relevant", "nope"], "'nope'"),
        (["search", "t4", "cat", "--feedback", "nope"], "unknown feedback"),
    ],
)
def test_mistakes_take_one_line(cli, arguments, message):
    done = cli(*arguments)
    assert done.status and not done.out
    assert message in done.err and done.err.count("\n") == 1


def test_figures_are_those_of_the_run_file(cli, shared):
    folder = shared / "data" / "collections" / "cacm"
    topics, qrels = folder / "queries.jsonl", folder / "qrels" / "test.tsv"
    cli("index", "cacm", folder / "corpus.jsonl.gz")
    run = list(ir_measures.read_trec_run(cli("run", "cacm", topics, "--scorer", "bm1").out))
    (ours,) = compare(Index.open("cacm"), read_topics(topics), read_qrels(qrels), ["bm1"]).systems
    for name, value in ours.means.items():
        assert value == pytest.approx(parse_measure(name).calc_aggregate(read_qrels(qrels), run))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare i t q --seed 1", "--seed needs --test randomization"),
        ("compare i t --test t", "--test needs QRELS"),
        ("compare i t --grades plain", "--grades needs QRELS"),
        ("analyze i t --judged-only", "--judged-only needs QRELS"),
        ("analyze i t --grades plain", "--grades needs QRELS"),
        ("learn i t --run r --grades plain", "--grades needs QRELS"),
        ("learn i t q --skip-missing", "--skip-missing needs --run"),
        ("why i x a b --skip-missing", "--skip-missing needs --run"),
        ("why i x a b --numbering file", "--numbering needs --topics"),
        ("fuse r --method sum --rrf-k 60", "--rrf-k needs --method rrf"),
    ],
)
def test_an_option_without_effect_is_refused(cli, line, message):
    assert message in cli(*line.split()).err


def test_commands_speak_of_documents_on_an_index_of_passages(cli, tmp_path):
    texts = {"a": "Owls hunt. Kites kites. Kites rest.", "b": "Gulls cry. Kites fly."}
    Index.create(tmp_path / "i", split_passages([{"id": id, "text": t} for id, t in texts.items()], words=2))
    (tmp_path / "t").write_text("MB001\tkites\n")
    (tmp_path / "q").write_text("1 0 b 1\n")
    index, topics, qrels, run = (tmp_path / name for name in "itqr")
    run.write_text(cli("run", index, topics, "-k", 2).out)
    assert run.read_text().split()[2::6] == ["a", "b"]
    assert cli("run", index, topics, "-k", 2, "--by-passage").out.split()[2::6] == ["a#2", "a#3"]
    assert cli("rerank", index, topics, run, "--axioms=-TFC1").out.split()[2::6] == ["b", "a"]
    assert "b  grade 1" in cli("mistakes", index, topics, qrels, "--axiom=-TFC1").out
    assert "b  rank 2" in cli("why", index, "kites", "a", "b").out
    assert (
        "(sums for NumRet)" in cli("compare", index, topics, qrels, "--run", run, "--measure", "NumRet").out
    )
