import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import ir_measures
import pytest

from axiomsearch import cli
from axiomsearch.engine import Index
from axiomsearch.ui import session
from axiomsearch.ui.views import results

COMMAND = [sys.executable, "-m", "axiomsearch.cli"]
T4 = {"d0": "cat sat", "d1": "dog sat", "d2": "cat cat dog ran", "d3": "bird"}


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


def write_corpus(name, texts):
    Path(name).write_text("".join(json.dumps({"_id": id, "text": t}) + "\n" for id, t in texts.items()))


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """Runs the real entry point in a folder that holds t4.jsonl and its index, t4."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["axiomsearch", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        out, err = capsys.readouterr()
        return Result(exit.value.code or 0, out, re.sub(r"Compiling .*\n", "", err))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    write_corpus("t4.jsonl", T4)
    assert call("index", "t4", "t4.jsonl").status == 0
    return call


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


def test_exactly_the_matches_are_highlighted():
    document = {"title": "Running shoes", "text": "She\x01 runs,\x02 " + "far away " * 12 + "and ran to run."}
    shown = "\n".join(results.hit_lines(Index.create(None, [document]).search("run"), 1, None))
    assert re.findall(r"\x1b\[33m\x1b\[1m(.*?)\x1b", shown) == ["Running", "runs", "run"]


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


def test_control_characters_never_reach_the_terminal(call):
    evil = "\x1b]0;x\x07\x9b2J\r\x08\x7f\u202e"
    document = {"_id": f"a{evil}", "title": f"t{evil}", f"text{evil}": f"cat {evil} sat"}
    Path("evil.jsonl").write_text(json.dumps(document))
    Path("topics.tsv").write_text("q\x1b\tcat")
    outputs = [
        call("index", f"i{evil}", "evil.jsonl"),
        call("search", f"i{evil}", f"cat {evil}"),
        call("search", f"i{evil}", "cat", "--json"),
        call("run", f"i{evil}", "topics.tsv"),
        call("search", f"absent{evil}", "cat"),
        call("search", "t4", "cat", f"--{evil}"),
    ]
    for _, out, err in outputs:
        assert out or err
        assert (out + err).replace("\n", "").isprintable()
    assert outputs[2].records[0]["document"] == document


def test_compiling_is_announced_once(monkeypatch, capsys):
    callbacks, one_shot = [], session.one_shot
    monkeypatch.setattr(session, "one_shot", lambda on_compile: callbacks.append(on_compile) or one_shot())
    with session.session():
        callbacks[0]()
        callbacks[0]()
    assert capsys.readouterr().err.count("Compiling") == 1


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "axiomsearch.engine"}),
        (["search", "t4", "cat"], {"numba", "scipy", "nltk", "axiomsearch.engine.sources.formats.readers"}),
        (["search", "t4", "cat", "--no-rerank"], {"axiomsearch.axioms"}),
        (
            ["search", "t4", "cat"],
            {"dulwich", "filelock", "axiomsearch.ui.where", "axiomsearch.ui.views.syncing"},
        ),
    ],
)
def test_start_up_imports_nothing_it_can_do_without(call, arguments, unwanted):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    script += "from axiomsearch.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
    )
    assert "click" in done.stderr.split()
    assert not unwanted.intersection(done.stderr.split())


@pytest.mark.parametrize("arguments", [["search", "t4", "cat"], ["run", "t4", "topics.tsv"]])
def test_output_that_cannot_be_written(call, arguments):
    Path("topics.tsv").write_text("q\tcat\n")
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (1, b"")
    with open("t4.jsonl") as read_only:
        refused = subprocess.run([*COMMAND, *arguments], stdout=read_only, stderr=subprocess.PIPE)
    assert (refused.returncode, refused.stderr) == (1, b"Error: Bad file descriptor\n")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the system has no named pipes")
def test_ctrl_c_is_quiet_and_leaves_the_index(call):
    os.mkfifo("slow.jsonl")
    with subprocess.Popen(
        [*COMMAND, "index", "t4", "slow.jsonl"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
    ) as process:
        with open("slow.jsonl", "w") as pipe:  # returns once the command is reading
            print('{"text": "cat"}', file=pipe, flush=True)
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == (b"", 130)
    assert len(Index.open("t4")) == 4


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="the system has no pseudo-terminals")
def test_a_terminal_gets_a_progress_bar(call):
    screen, terminal = os.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    subprocess.run([*COMMAND, "index", "new", "t4.jsonl"], stderr=terminal, env=environment, check=True)
    assert b"Indexing" in os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)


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


def write_files(files):
    for name, content in files.items():
        Path("n", name).parent.mkdir(exist_ok=True)
        Path("n", name).write_bytes(content.encode())


def test_typos_are_forgiven_only_by_search(call):
    found = call("search", "t4", "birt", "--json", "--no-rerank")
    assert ([hit["id"] for hit in found.records], found.err) == (
        ["d3"],
        'Searched for "bird" instead of "birt".\n',
    )
    Path("topics.tsv").write_text("q\tbirt\n")
    assert call("search", "t4", "birt", "--syntax").out == call("run", "t4", "topics.tsv").out == ""
    assert Index.open("t4").explain("birt", "d3", fuzzy=True).score == pytest.approx(
        found.records[0]["score"]
    )


@pytest.mark.parametrize("options", [[], ["--passages", 2]])
def test_vimgrep_gives_true_lines_and_byte_columns(call, options):
    write_files(
        {
            "a.py": "\ufeffé = kite\r\n",
            "b.txt": "one two\r\n\r\n\tété à kite \x1b[2J\r\n",
            "c.html": "<p>\n\n\nkite</p>",
            "d.jsonl": '{"text": "a"}\n\n{"text": "b\\nc\\nkite"}\n',
        }
    )
    a, b, c, d = sorted(call("search", "n", "kite", "--vimgrep", *options).out.splitlines())
    assert (a, b, c) == ("n/a.py:1:6:é = kite", "n/b.txt:3:11:\tété à kite \\x1b[2J", "n/c.html:1:1:kite")
    assert d.startswith("n/d.jsonl:3:1:")
    hits = sorted(call("search", "n", "kite", "--json", *options).records, key=lambda hit: hit["id"])
    assert [hit.get("line", "none") for hit in hits] == [1, 3, "none", 3]


def test_vimgrep_leaves_out_what_is_no_file(call):
    status, out, err = call("search", "t4", "cat", "--vimgrep")
    assert (status, out, "2 hits without a file" in err) == (0, "", True)


def test_k_counts_files_and_records_rather_than_passages(call):
    write_files(
        {
            "a.txt": "kite kite. " * 50,
            "b.txt": "kite x.",
            "c.txt": "kite y.",
            "d.csv": "text\nowl\nowl\nowl\n",
        }
    )
    hits = call("search", "n", "kite", "--passages", 2, "-k", 2, "--json", "--explain", "--no-rerank").records
    assert [(hit["rank"], Path(hit["id"]).name) for hit in hits] == [
        (1, "a.txt#1"),
        (2, "a.txt#2"),
        (3, "a.txt#3"),
        (51, "b.txt#1"),
    ]
    assert [hit["explanation"]["id"] for hit in hits] == [hit["id"] for hit in hits]
    assert len(call("search", "n", "owl", "-k", 2, "--json").records) == 2


def test_code_keeps_its_lines_and_paths_are_links_on_a_terminal(call, monkeypatch):
    write_files({"a #é.py": "if a:\n    kite()\n"})
    assert call("search", "n", "kite").out.splitlines()[1:] == ["     │ if a:", "     │     kite()"]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    for terminal, links in ("xterm-256color", 1), ("dumb", 0):
        monkeypatch.setenv("TERM", terminal)
        assert (
            len(re.findall(r"\x1b]8;;file:///\S*/n/a%20%23%C3%A9\.py\x1b\\", call("search", "n", "kite").out))
            == links
        )


@pytest.mark.parametrize("options", [[], ["--passages", 50]])
def test_each_mail_of_a_mailbox_counts(call, options):
    write_files({"a.mbox": "From a Mon Jan  1 00:00:00 2020\nSubject: Hello\n\nkite\n\n" * 6})
    assert call("search", "n", "kite", "-k", 5, "--vimgrep", *options).out.count("n/a.mbox:1:1:") == 5


@pytest.mark.parametrize(
    ("options", "is_reranked"),
    [
        ([], True),
        (["--no-rerank"], False),
        (["--scorer", "bm25"], False),
        (["--scorer", "ql", "--rerank"], True),
    ],
)
def test_search_reranks_unless_told_otherwise(call, options, is_reranked):
    hits = call("search", "t4", "cat", "--json", *options).records
    assert {"moved" in hit for hit in hits} == {is_reranked}


def test_search_takes_other_vectors(call):
    Path("own.vec").write_text("hund 1 0.1 0\ndog 1 0 0.1\ncat 0 1 0\nsat 0 0 1\nbird 0 -1 0\n")
    shown = call("search", "t4", "cat hund", "--vectors", "own.vec", "--no-fuzzy", "--explain").out
    assert "hund ≈ dog" in shown
