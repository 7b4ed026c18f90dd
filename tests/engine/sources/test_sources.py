import gzip
import json
import os

import pytest
from naive import with_windows

from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.sources import Sources
from axiomsearch.engine.sources.formats import streams

DOCUMENTS = [{"_id": f"d{n}", "text": f"crème\u2028{'x' * n}", "metadata": {"n": n}} for n in range(40)]
LINES = [json.dumps(document, ensure_ascii=False).encode() for document in DOCUMENTS]


@pytest.fixture(params=[1, 97, streams.CHUNK_BYTES])
def any_chunk_size(request, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", request.param)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content.encode() if isinstance(content, str) else content
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


@pytest.mark.parametrize(("bad", "where"), [(0, "line 1"), (3, "line 7"), (39, "line 79")])
def test_a_refused_document_is_traced_to_its_line(tmp_path, any_chunk_size, bad, where):
    lines = [b'{"id": [1]}' if number == bad else line for number, line in enumerate(LINES)]
    sources = Sources(
        write(tmp_path / "a.jsonl", b"\n".join(LINES)),
        write(tmp_path / "b.txt", "words"),
        write(tmp_path / "c.jsonl", b"\n\n".join(lines)),
    )
    with pytest.raises(AxiomSearchError, match=f"c.jsonl, {where}: an id must be"):
        with_windows(7).add(sources)


def test_sources_are_checked_before_reading_starts(tmp_path):
    with pytest.raises(AxiomSearchError, match="No such file"):
        Sources(tmp_path / "absent.jsonl")
    with pytest.raises(AxiomSearchError, match="unsupported type"):
        Sources(write(tmp_path / "photo.png", b"\x89PNG\0"))
    with pytest.raises(AxiomSearchError, match="found no file to index"):
        list(Sources(tmp_path))


def test_reading_streams_and_reports_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 100)
    paths = [write(tmp_path / name, b"\n".join(LINES)) for name in ("a.jsonl", "b.jsonl.gz")]
    seen = []
    sources = Sources(*paths, on_progress=seen.append)
    documents = iter(sources)
    next(documents)
    assert seen[-1] < 300
    list(documents)
    assert seen == sorted(seen)
    assert seen[-1] == sources.size == sum(path.stat().st_size for path in paths)


def test_a_folder(tmp_path, monkeypatch):
    notes = tmp_path / "notes"
    for name in "b.txt", "a.md", "sub/c.txt", ".hidden.txt", ".git/d.txt", "my.idx/e.txt":
        write(notes / name, "words")
    write(notes / "binary.txt", b"a\0b")
    write(notes / "photo.png", b"\x89PNG\0")
    write(notes / "package-lock.json", '{\n"name": "x"\n}')
    (notes / "leak.txt").symlink_to(write(tmp_path / "outside" / "secret.txt", "secret"))
    (notes / "leaks").symlink_to(tmp_path / "outside")
    if hasattr(os, "mkfifo"):
        os.mkfifo(notes / "pipe.txt")
    monkeypatch.chdir(tmp_path)

    sources = Sources("notes", exclude=["notes/my.idx"])
    assert [d["id"] for d in sources] == [str(notes / name) for name in ("a.md", "b.txt", "sub/c.txt")]
    skipped = {entry.split(":")[0].removeprefix("notes/") for entry in sources.skipped}
    assert skipped == {
        "photo.png",
        "binary.txt",
        "package-lock.json",
        "leak.txt",
        "leaks",
        "pipe.txt",
    }
    with pytest.raises(AxiomSearchError, match="binary"):
        list(Sources("notes/binary.txt"))


def test_a_folder_of_unreadable_files_is_not_an_empty_corpus(tmp_path):
    write(tmp_path / "a.txt", b"word\0\0\0s")
    with pytest.raises(AxiomSearchError, match=r"no file could be read.*a\.txt.*binary"):
        list(Sources(tmp_path))


def test_a_pyserini_folder(tmp_path):
    write(tmp_path / "docs01.json", '{"id": "b", "contents": "two"}\n')
    write(tmp_path / "docs00.jsonl", '{"id": "a", "contents": "one"}\n')
    assert [document["id"] for document in Sources(tmp_path)] == ["a", "b"]
    write(tmp_path / "docs02.jsonl", "broken\n")
    with pytest.raises(AxiomSearchError, match=r"docs02\.jsonl, line 1"):
        list(Sources(tmp_path))


def test_the_queries_of_a_beir_folder_are_not_documents(tmp_path):
    write(tmp_path / "corpus.jsonl.gz", '{"_id": "1", "text": "document"}')
    write(tmp_path / "queries.jsonl", '{"_id": "1", "text": "query"}')
    write(tmp_path / "README.md", "about")
    assert list(Sources(tmp_path)) == [{"_id": "1", "text": "document"}]


@pytest.mark.parametrize("pad", range(4))
def test_numbers_past_64_bits_keep_their_digits(tmp_path, pad):
    write(
        tmp_path / "a.jsonl",
        " " * pad + '{"id": -9223372036854775809, "n": 18446744073709551615, "x": 1.5}\n',
    )
    assert list(Sources(tmp_path / "a.jsonl")) == [{"id": "-9223372036854775809", "n": 2**64 - 1, "x": 1.5}]
