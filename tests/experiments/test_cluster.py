"""On a real Dask cluster of separate processes, on loopback."""

import json
import os
import random
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster
from naive import ranking

from axiomsearch.cli import cli
from axiomsearch.engine import BM25, AxiomSearchError, Index
from axiomsearch.engine.sources import ReadOptions, Sources, split_passages
from axiomsearch.experiments import OnCluster, Ranker, build_shards, read_topics


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster) as connected:
        yield connected


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("data"), random.Random(0)

    def text(size):
        return " ".join(f"w{int(400 ** rng.random())}" for _ in range(size))

    (folder / "corpus").mkdir()
    for part in range(6):  # ids overlap from one file to the next
        rows = (
            {"id": 180 * part + n, "title": text(3), "text": text(rng.randint(5, 60))} for n in range(200)
        )
        (folder / "corpus" / f"{part}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    (folder / "topics.tsv").write_text("".join(f"q{n}\t{text(4)}\n" for n in range(40)))
    judged = (f"q{n} 0 {doc} 1\n" for n in range(40) for doc in rng.sample(range(1100), 90))
    (folder / "qrels.txt").write_text("".join(judged))
    Index.create(folder / "single", Sources(folder / "corpus"))
    return folder


def axiomsearch(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_commands_give_what_one_process_gives(client, data, tmp_path):
    spread, topics, qrels = ("--scheduler", client.scheduler.address), data / "topics.tsv", data / "qrels.txt"
    assert "1,100 documents (2 shards)" in axiomsearch("index", tmp_path / "s", data / "corpus", *spread)
    assert "is whole" in axiomsearch("check", tmp_path / "s")
    assert axiomsearch("search", tmp_path / "s", "w5 w9") == axiomsearch("search", data / "single", "w5 w9")

    def both(command, *arguments):
        return axiomsearch(command, tmp_path / "s", *arguments, *spread), axiomsearch(
            command, data / "single", *arguments
        )

    ours, theirs = both("run", topics, "--rerank", "-k", 20)
    assert [line.split()[:4] for line in ours.splitlines()] == [
        line.split()[:4] for line in theirs.splitlines()
    ]
    ours, theirs = both("tune", topics, qrels, "--grid", "b=0,0.5,1", "--json")
    assert ours == theirs
    ours, theirs = (
        [json.loads(line) | {"seconds": 0} for line in output.splitlines()]
        for output in both("compare", topics, qrels, "--scorer", "bm25", "--scorer", "ql", "--json")
    )
    assert ours == theirs and len(ours) == 2


def test_workers_count_documents_as_the_judgments_do(client, tmp_path):
    documents = [
        {"id": "a", "text": "Kites kites. Kites fly."},
        {"id": "b", "text": "Gulls cry. Kites rest."},
    ]
    spread = OnCluster(Index.create(tmp_path / "i", split_passages(documents, words=2)), client)
    run = Ranker().run(spread, {"1": "kites", "2": "kites"}, 2, qrels={"1": {"b": 1}, "2": {"a#2": 1}})
    assert [hits.ids for _, hits in run] == [["a", "b"], ["a#1", "a#2"]]


def killer(marker):
    """A function that kills the first worker to call it. It travels by value, being local."""
    home = os.getpid()

    def kill_once(*ignored):
        if os.getpid() != home:
            try:
                Path(marker).touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)

    return kill_once


def test_a_worker_that_is_killed_midway_changes_nothing(client, data, tmp_path):
    (tmp_path / "z.jsonl").write_text("a malformed record, met after this worker has indexed others\n")
    options = ReadOptions(on_bad_record=killer(tmp_path / "killed-indexing"))
    shards = build_shards(
        client, tmp_path / "s", Sources(data / "corpus", tmp_path / "z.jsonl", options=options)
    ).shards
    kill_once = killer(tmp_path / "killed-ranking")

    @dataclass(frozen=True)
    class Fatal(BM25):
        def saturation(self, matches, statistics):
            kill_once()
            return BM25.saturation(self, matches, statistics)

    topics = read_topics(data / "topics.tsv")
    found = {id: ranking(hits) for id, hits in Ranker(Fatal()).run(OnCluster(shards, client), topics, 50)}
    assert found == {id: ranking(hits) for id, hits in Ranker().run(Index.open(data / "single"), topics, 50)}
    assert {"killed-indexing", "killed-ranking"} <= set(os.listdir(tmp_path))
    assert not any(name.startswith(".") for name in os.listdir(tmp_path / "s"))


def test_adding_overwriting_and_failing(client, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text('{"text": "without an id"}\n')
    (tmp_path / "bad.jsonl").write_text('{"text": "fine"}\nbroken\n')

    def build(*names, **settings):
        sources = Sources(*(tmp_path / f"{name}.jsonl" for name in names))
        return len(build_shards(client, tmp_path / "s", sources, **settings).shards)

    assert (build("a", "b"), build("a")) == (2, 3)
    before = os.listdir(tmp_path / "s")
    with pytest.raises(AxiomSearchError, match=r"bad\.jsonl, line 2"):
        build("a", "bad", overwrite=True)
    assert os.listdir(tmp_path / "s") == before and build("b", overwrite=True) == 1
    with pytest.raises(AxiomSearchError, match="not a folder of shards"):
        build_shards(client, tmp_path, Sources(tmp_path / "a.jsonl"), overwrite=True)


def test_shards_keep_their_fields_and_the_rights_of_their_sources(client, tmp_path):
    source, folder = tmp_path / "a.jsonl", tmp_path / "s"
    source.write_text('{"title": "kite", "note": "heron"}\n')
    source.chmod(0o600)
    with pytest.raises(AxiomSearchError, match="'titel'"):
        build_shards(client, folder, Sources(source), fields=["titel"])
    build_shards(client, folder, Sources(source), fields=["title"])
    assert build_shards(client, folder, Sources(source)).shards.fields == ("title",)
    with pytest.raises(AxiomSearchError, match="these shards search title"):
        build_shards(client, folder, Sources(source), fields=["note"])
    assert not any(path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*.axseg")])
