"""How `search` ranks and shows hits for people."""

import re
import sys
from pathlib import Path

import pytest

from axiomsearch.engine import Index
from axiomsearch.ui.views import results


def test_exactly_the_matches_are_highlighted():
    document = {"title": "Running shoes", "text": "She\x01 runs,\x02 " + "far away " * 12 + "and ran to run."}
    shown = "\n".join(results.hit_lines(Index.create(None, [document]).search("run"), 1, None))
    assert re.findall(r"\x1b\[33m\x1b\[1m(.*?)\x1b", shown) == ["Running", "runs", "run"]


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
