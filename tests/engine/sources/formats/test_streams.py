"""How bytes reach a reader: compression, standard input, limits and open files."""

import bz2
import gzip
import io
import json
import sys
from functools import partial
from pathlib import Path

import pytest
import zstandard
from reading import DOCUMENTS, LINES, PACKERS, ROWS, TABLE, documents, write

from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.sources import read_file
from axiomsearch.engine.sources.formats import streams


@pytest.mark.parametrize("suffix", PACKERS)
def test_compression(tmp_path, suffix, monkeypatch):
    path = write(tmp_path / f"a.jsonl{suffix}", "\n".join(LINES))
    packed = path.read_bytes()
    path.write_bytes(PACKERS[suffix](b"{}\n") + packed)
    assert documents(path) == [{}, *DOCUMENTS]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    assert documents("-") == DOCUMENTS
    for damaged in packed[:-20], packed[5:]:
        path.write_bytes(damaged)
        with pytest.raises(AxiomSearchError, match=rf"a\.jsonl{suffix}: damaged or not"):
            documents(path)


def long_window(data):
    parameters = zstandard.ZstdCompressionParameters(window_log=28)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return packer.compress(data) + packer.flush()


@pytest.mark.parametrize(
    "pack",
    [
        *(partial(bz2.compress, compresslevel=level) for level in (1, 5)),
        long_window,
        lambda data: b"\x50\x2a\x4d\x18\0\0\0\0" + zstandard.compress(data),  # a frame to skip comes first
    ],
)
def test_compression_is_told_by_content(tmp_path, monkeypatch, pack):
    packed = pack("\n".join(LINES).encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    assert documents("-") == documents(write(tmp_path / "a.jsonl", packed)) == DOCUMENTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,text\n1,a,b\n" + "2,c\n" * 300),
        ("a.tsv", "id\ta\ta\n" + "1\t2\t3\n" * 300),
        ("a.jsonl", "{}\n{\n{}\n"),
        ("a.json", "{}\n{}\n{\n{}\n"),
        ("a.trec", "</DOC>\n\n"),
    ],
    ids=range(5),
)
def test_a_kept_error_keeps_no_file_open(tmp_path, monkeypatch, name, content):
    path, opened = write(tmp_path / name, content), []
    monkeypatch.setattr(Path, "open", lambda *args: opened.append(open(*args)) or opened[-1])  # noqa: SIM115
    with pytest.raises(AxiomSearchError) as kept:
        documents(path)
    assert kept.value.__traceback__ and opened and all(file.closed for file in opened)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TABLE.encode("utf-16"))))
    assert documents("-", format="csv") == ROWS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"{}\n{")))
    with pytest.raises(AxiomSearchError, match="standard input, line 2"):
        documents("-")


def test_size_limits_apply_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 64)
    monkeypatch.setattr(streams, "MAX_RECORD_BYTES", 1000)
    fits = json.dumps({"t": "x" * 991})
    assert len(documents(write(tmp_path / "a.jsonl.gz", f"{{}}\n{fits}\n{{}}"))) == 3
    with pytest.raises(AxiomSearchError, match="line 2: larger than the limit"):
        documents(write(tmp_path / "b.jsonl.gz", f"{{}}\n{fits} \n"))
    (tmp_path / "c.jsonl.gz").write_bytes(gzip.compress(b"\n" * 1_000_000))
    with pytest.raises(AxiomSearchError, match="expands past the limit"):
        list(read_file(tmp_path / "c.jsonl.gz"))
