import os
import re
import subprocess
from pathlib import Path

import ir_measures
import pytest
from calling import COMMAND, T4, write_corpus

from axiomsearch.engine import Index


def test_index_adds_replaces_and_overwrites(call):
    write_corpus("more.jsonl", {"d0": "zebra", "d9": "yak"})
    summary = "t4: 5 documents (1 added, 1 replaced)\nFields: text. Analyzer: english.\n"
    assert call("index", "t4", "more.jsonl") == (0, summary, "")
    assert [hit["id"] for hit in call("search", "t4", "cat", "--json").records] == ["d2"]
    assert "2 documents (2 added" in call("index", "t4", "more.jsonl", "--overwrite").out


def test_a_misspelt_field_is_pointed_out(call):
    assert "'txet'" in call("index", "new", "t4.jsonl", "--field", "txet").err


@pytest.mark.parametrize("algorithm", ["auto", "wand", "maxscore", "exhaustive"])
def test_search_gives_the_worked_scores(call, algorithm):
    options = "-k", 1000, "--scorer", "bm25:k1=0.9,b=0.4", "--algorithm", algorithm, "--json"
    hits = call("search", "t4", "cat", *options).records
    assert [(hit["rank"], hit["id"]) for hit in hits] == [(1, "d2"), (2, "d0")]
    assert [hit["score"] for hit in hits] == pytest.approx([0.435942, 0.372660], abs=1e-5)
    assert hits[0]["snippet"]["highlights"] == [[0, 3], [4, 7]]
    assert hits[0]["document"] == {"_id": "d2", "text": T4["d2"]}


def test_a_folder_is_searched_and_shown(call):
    Path("notes").mkdir()
    Path("notes/a.md").write_text("# Kites\n\nThe red\n  kite flies.\n")
    Path("notes/b.png").write_bytes(b"\x89PNG\0")
    assert call("index", "notes/idx", "notes").err == "Skipped notes/b.png: a binary file\n"
    assert call("index", "notes/idx", "notes").err == "Skipped notes/b.png: a binary file\n"
    shown = call("search", "notes/idx", "red", "kite", "--no-rerank").out
    assert re.fullmatch(r"  1\. notes/a\.md  line 1  [\d.]+\n     Kites\n     The red kite flies\.\n", shown)


def test_a_folder_needs_no_earlier_step(call):
    Path("notes").mkdir()
    Path("notes/a.md").write_text("# Kites\n\nThey fly.\n\nThe red kite hunts.\n")
    Path("notes/data.jsonl").write_text("{oops")
    first = call("search", "notes", "kite")
    assert ("notes/a.md" in first.out, "notes/data.jsonl" in first.err) == (True, True)
    assert call("search", "notes", "kite") == (0, first.out, "")
    shown = call("search", "notes", "hunts fly", "--passages", 4, "--no-rerank").out
    assert re.findall(r"notes/a.md|line \d", shown) == ["notes/a.md", "line 3", "line 5"]
    assert call("search", "notes", "kite", "--where", "file.path=notes/").out == first.out
    assert not call("search", "notes", "kite", "--where", "file.path=note").out
    assert {cache["folder"] for cache in call("cache", "--json").records} == {os.path.realpath("notes")}
    assert "1 folder" in call("cache", "purge").out
    assert (call("cache").out, sorted(os.listdir("notes"))) == ("", ["a.md", "data.jsonl"])


def test_many_skipped_files_make_few_lines(call):
    Path("notes").mkdir()
    for number in range(40):
        Path("notes", f"{number}.png").write_bytes(b"\x89PNG\0")
        for name in f"{number}.txt", f"{number}.jsonl":
            Path("notes", name).write_text('{"text": "cat"}\n' + "\0" * (number % 2))
    brief = call("index", "notes.idx", "notes", "--skip-bad").err
    assert (brief.count("\n") < 15, "40 .png" in brief) == (True, True)
    assert call("index", "notes.idx", "notes", "--skip-bad", "-v").err.count("\n") == 80


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ("year=2020", "b"),
        ("year=1999,2021", "ac"),
        ("year=2000..2020", "b"),
        ("year=..2020", "ab"),
        ("year>1999 year<=2020", "b"),
        ("code=007", "a"),
        ("code=7*", "bc"),
        ("code==7*", "c"),
        ("code=7x,5", "b"),
        ("at=src/", "a"),
        ("new=true year>2000", "c"),
    ],
)
def test_where(call, filters, ids):
    rows = (
        ("a", 1999, "007", "src/x", True),
        ("b", "2020", "7x,5", "srcs/y", False),
        ("c", 2021, "7*", "", True),
    )
    keys = "id", "year", "code", "at", "new"
    Index.create("rows", [dict(zip(keys, row, strict=True), text="cat") for row in rows], fields=["text"])
    options = [f"--where={text}" for text in filters.split()]
    assert "".join(hit["id"] for hit in call("search", "rows", "cat", "--json", *options).records) == ids
    Path("topics.tsv").write_text("q\tcat\n")
    assert "".join(call("run", "rows", "topics.tsv", *options).out.split()[2::6]) == ids


def test_syntax_counts_and_advice(call):
    *hits, counts = call("search", "t4", "sat -dog", "--syntax", "--counts", "text", "--json").records
    assert ([hit["id"] for hit in hits], counts) == (["d0"], {"field": "text", "counts": [["cat sat", 1]]})
    assert "1  dog sat" in call("search", "t4", "sat", "-k", 1, "--counts", "text").out
    assert 'Did you mean "bird"?' in call("search", "t4", "birt", "--no-fuzzy").err


def test_delete_compact_info_and_check(call):
    assert call("delete", "t4", "d3").out == "t4: 3 documents (1 deleted)\n"
    (info,) = call("info", "t4", "--json").records
    assert (info["documents"], info["deleted"], info["sources"]) == (3, 1, [os.path.realpath("t4.jsonl")])
    assert call("compact", "t4").status == call("check", "t4").status == 0
    assert re.search(r"Documents +3\n", call("info", "t4").out)
    assert call("delete", "t4", "--source", "t4.jsonl").out == "t4: 0 documents (3 deleted)\n"
    assert "4 added" in call("index", "t4", "t4.jsonl").out
    (segment,) = Path("t4").glob("*.axseg")
    segment.write_bytes(segment.read_bytes()[:-1])
    status, _, err = call("check", "t4")
    assert (status, segment.name in err) == (1, True)


def test_standard_input_is_read_each_time(call):
    for size in 5, 6:
        subprocess.run([*COMMAND, "index", "t4", "-"], input=b'{"text": "cat"}\n', check=True)
        assert len(Index.open("t4")) == size


def test_reranking_fetches_its_depth_and_shows_movement(call):
    write_corpus("far.jsonl", {"apart": "red x x x kite", "together": "x x x x red kite"})
    call("index", "far", "far.jsonl")
    search = "search", "far", "red kite", "--axioms", "PROX1"
    (hit,) = call(*search, "-k", 1, "--json").records
    assert (hit["id"], hit["original_rank"], hit["moved"]) == ("together", 2, 1)
    assert re.findall(r"up 1|down 1", call(*search).out) == ["up 1", "down 1"]
    assert call(*search, "--depth", 1).out.count("unmoved") == 2
    Path("topics.tsv").write_text("q\tred kite\nr\tzebra\n")
    run = call("run", "far", "topics.tsv", "--axioms", "PROX1", "-k", 1)
    assert [line.split()[:4] for line in run.out.splitlines()] == [["q", "Q0", "together", "1"]]
    assert run.err == "No document matches 1 of 2 topics.\n"


@pytest.mark.parametrize("query", ["", "?!", "the", "zebra", "\udcff"])
@pytest.mark.parametrize("options", [[], ["--rerank", "--json"]])
def test_an_empty_result_is_one_notice(call, query, options):
    status, out, err = call("search", "t4", query, *options)
    assert (status, out, err.count("\n")) == (0, "", 1)


def test_an_empty_corpus(call):
    Path("empty.jsonl").touch()
    assert "0 documents" in call("index", "empty", "empty.jsonl").out
    assert call("search", "empty", "cat") == (0, "", "The index is empty.\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search nowhere cat", "nowhere"),
        ("search t4.jsonl cat", "t4.jsonl"),
        ("search t4 cat --scorer bm99", "bm99"),
        ("search t4 cat --axioms NOPE", "NOPE"),
        ("search t4 cat -k -1", "-k"),
        ("search t4 cat --scorer bm25 --depth 5", "--rerank"),
        ("search t4", "QUERY"),
        ("search t4 cat --vimgrep --json", "--vimgrep"),
        ("search t4 cat --where year", "year=2020"),
        ("search t4 cat --where a=1 --where a=2", "a=a,b"),
        ("search t4 (cat --syntax", "bracket"),
        ("search t4 cat --hidden", "is an index"),
        ("delete t4 d2 d9", "'d9'"),
        ("delete t4", "--source"),
        ("delete t4 --source elsewhere", "elsewhere"),
        ("cache purge t4", "t4"),
        ("info .", "not an index"),
        ("index t4 t4", "is an index"),
        ("index . .", "both the index and its source"),
        ("serch t4 cat", "serch"),
        ("run t4 absent.tsv", "absent.tsv: No such file"),
        ("index t4 absent.jsonl", "absent.jsonl: No such file"),
        ("index t4 broken.jsonl", "broken.jsonl, line 2: not one JSON object"),
        ("index t4 broken.jsonl --overwrite", "broken.jsonl, line 2"),
        ("index t4 bad-id.jsonl", "bad-id.jsonl, line 3: an id must be"),
        ("index t4 t4.jsonl --analyzer german", "--overwrite"),
        ("index t4 t4.jsonl --field title", "--overwrite"),
        ("index new t4.jsonl --analyzer klingon", "klingon"),
        ("index t4.jsonl t4.jsonl --overwrite", "t4.jsonl"),
        ("index t4.jsonl/below t4.jsonl", "t4.jsonl"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(call, arguments, cause):
    Path("broken.jsonl").write_text('{"_id": "x", "text": "cat"}\n{"_id": \n')
    Path("bad-id.jsonl").write_text('{"_id": "x", "text": "cat"}\n\n{"_id": [1], "text": "cat"}\n')
    status, out, err = call(*arguments.split())
    assert (status != 0, out, err.count("\n")) == (True, "", 1)
    assert cause in err
    assert Index.open("t4").search("cat").ids == ["d2", "d0"]


def test_scifact(call, shared):
    folder = shared / "data" / "collections" / "scifact"
    assert "5,183 documents" in call("index", "scifact", folder / "corpus.jsonl.gz").out
    rows = [line.split("\t") for line in (folder / "qrels" / "test.tsv").read_text().splitlines()[1:]]
    qrels = [ir_measures.Qrel(topic, document, int(grade)) for topic, document, grade in rows]

    def ndcg(*options):
        run = call("run", "scifact", folder / "queries.jsonl", "-k", 10, *options).out
        return (ir_measures.nDCG @ 10).calc_aggregate(qrels, ir_measures.read_trec_run(run))

    plain, reranked = ndcg(), ndcg("--rerank")
    assert plain >= 0.675
    assert reranked >= 1.025 * plain
