"""What `search` and `compare` show for a folder of files."""

from pathlib import Path

import pytest


@pytest.fixture
def cli(call):
    Path("notes").mkdir()
    Path("notes/a.md").write_text("---\ntags: [birds]\n---\n# Kites\n\nThe red kite hunts.\n")
    Path("notes/b.md").write_text("# Herons\n\nA kite is not red here.\n")
    return call


def test_tables_call_a_long_default_scorer_default(cli):
    cli("index", "notes.idx", "notes")
    Path("topics.tsv").write_text("1\tred kite\n")
    command = "compare", "notes.idx", "topics.tsv", "--feedback", "rm3"
    table = cli(*command).out
    assert "\ndefault  " in table and "\ndefault + rm3  " in table and "bm25f" not in table
    assert cli(*command, "--json").records[0]["scorer"].startswith("bm25f:k1=6,")
    assert "\nbm25 + rm3  " in cli("compare", "t4", "topics.tsv", "--feedback", "rm3").out


@pytest.mark.parametrize(
    ("arguments", "is_told"),
    [
        (['"red kite"'], True),
        (["a “red kite” hunts"], True),
        (['"to be or not to be"'], True),
        (['"red kite"', "--syntax"], False),
        (['"red" "kite"'], False),
        (['a 12" or 14" kite'], False),
    ],
)
def test_quotes_without_syntax_get_a_notice(cli, arguments, is_told):
    assert ("only with --syntax" in cli("search", "notes", *arguments).err) == is_told


def test_a_snippet_does_not_only_repeat_the_title(cli):
    Path("notes/c.md").write_text("# Owls at night\n")
    assert cli("search", "notes", "owls").out.count("Owls at night") == 1


@pytest.mark.parametrize("start", ["// -*- C++ -*-", "/* Rings */", "#ifndef RING", "#pragma once"])
def test_a_header_without_a_suffix_is_code(cli, start):
    Path("notes/ring").write_text(f"{start}\nclass buffer {{\n  int size;\n}};\n")
    assert "│ class buffer {\n" in cli("search", "notes", "buffer").out
