"""Files are freed without the garbage collector, and before they are removed."""

import copy
import errno
import gc
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from windows import held_files, refuse_held_files

from axiomsearch.axioms import rerank
from axiomsearch.engine import AxiomSearchError, Index, Shards, check_index
from axiomsearch.engine.errors import StorageError, UsageError
from axiomsearch.engine.index import storage
from axiomsearch.engine.sources import Sources, caches
from axiomsearch.engine.sources.syncing import sync
from axiomsearch.experiments.cluster import build_shards

BIRDS = [{"id": f"d{n}", "text": f"red kite w{n}", "n": n} for n in range(20)]


@pytest.fixture(autouse=True, scope="module")
def compiled():
    """Compiling leaves cycles, which only closing collects."""
    index = Index.create(None, BIRDS)
    use(index)
    index.add(BIRDS[:2])
    use(index)
    index.compact()


@pytest.fixture(autouse=True)
def everything_is_mapped_and_nothing_collected(monkeypatch):
    monkeypatch.setattr(storage, "_MAPPED_FROM", 1)
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def refused(monkeypatch):
    names = refuse_held_files(monkeypatch)
    return lambda: [name for name in names if not name.endswith("lock")]


def use(index):
    hits = index.search('"red kite" w*', syntax=True, where={"n": {"gt": 2}})
    return hits, hits[0].snippet(), rerank(index.search("kite w4")), index.statistics.term_vectors(hits.docs)


def old_files(path):
    return set(os.listdir(path)) - {file.name for file in check_index(path)} - {storage.LOCK}


def test_closing_frees_what_hits_of_any_commit_refer_to(tmp_path):
    with Index.create(tmp_path, BIRDS) as index:
        kept = [use(index)]
        with index.transaction() as change:
            change.add([{"id": "d1", "text": "heron"}])
        kept.append(use(index))
        hits = index.search("kite")
        assert held_files(tmp_path)
    assert not held_files(tmp_path)
    index.close()
    assert "closed" in repr(index)
    for attempt in (
        *(index.refresh, index.compact, index.info, index.count, index.__enter__, index.__len__),
        lambda: index.search("kite"),
        lambda: index.add(BIRDS),
        lambda: index.get("d1"),
        lambda: copy.copy(index),
        lambda: pickle.dumps(index),
        lambda: change.delete(["d1"]),
        lambda: hits.ids,
        lambda: hits.documents,
        lambda: rerank(hits),
    ):
        with pytest.raises(UsageError, match="closed"):
            attempt()


def test_a_dropped_index_and_an_old_commit_free_their_maps(tmp_path):
    index = Index.create(tmp_path, BIRDS)
    use(index)
    Index.create(tmp_path, BIRDS, overwrite=True)
    index.refresh()
    assert len(set(held_files(tmp_path))) == 1
    use(index)
    del index
    assert not held_files(tmp_path)


def test_copies_and_shards_are_closed_each_on_its_own(tmp_path):
    index = Index.create(tmp_path / "a", BIRDS[:10])
    Index.create(tmp_path / "b", BIRDS[10:])
    with Shards([index, tmp_path / "b"]) as shards:
        copy.copy(shards).close()
        assert not shards.refresh()
        kept = use(shards)
    assert kept and not held_files(tmp_path / "b")
    with pytest.raises(UsageError, match="closed"):
        shards.refresh()
    with copy.copy(index) as twin:
        index.close()
        assert len(twin.search("kite").ids) == 10
    assert not held_files(tmp_path)


def test_closing_under_a_searching_thread(tmp_path):
    def search(index, started):
        with pytest.raises(UsageError, match="closed"):
            while True:
                started.set()
                assert index.search_many(["kite w3"] * 50)[0][0].id == "d3"

    Index.create(tmp_path, BIRDS).search("kite")
    with ThreadPoolExecutor(1) as pool:
        for _ in range(20):
            started = threading.Event()
            with Index.open(tmp_path) as index:
                searching = pool.submit(search, index, started)
                started.wait()
            searching.result()


def test_closing_inside_a_transaction_commits_nothing(tmp_path):
    index = Index.create(tmp_path, BIRDS)
    with pytest.raises(UsageError, match="closed"), index.transaction() as change:
        change.add([{"text": "heron"}])
        index.close()
    assert len(Index.open(tmp_path)) == len(BIRDS)


def test_compacting_and_merging_remove_nothing_that_is_mapped(tmp_path, refused):
    index = Index.create(tmp_path, BIRDS)
    for number in range(15):
        use(index)
        index.add([{"id": f"d{number}", "text": "red kite w4", "n": 5}])
    assert index.info().segments < 15
    index.delete(["d19"])
    index.compact()
    assert not old_files(tmp_path) and not refused()


def test_hits_outlive_a_compaction_without_keeping_their_files(tmp_path, refused):
    index = Index.create(tmp_path, BIRDS)
    hits = index.search("w7")
    index.delete(hits.ids)
    index.compact()
    assert not old_files(tmp_path)
    assert hits.documents == [BIRDS[7]]


def test_a_compaction_tells_when_another_reader_keeps_deleted_text(tmp_path, refused):
    index = Index.create(tmp_path, BIRDS)
    index.delete(["d7"])
    with Index.open(tmp_path), pytest.raises(StorageError, match="may hold deleted text"):
        index.compact()
    index.compact()
    assert not old_files(tmp_path)


def test_a_failed_creation_leaves_nothing(tmp_path, refused):
    with pytest.raises(AxiomSearchError, match="nowhere"):
        Index.create(tmp_path / "index", BIRDS, fields=["text", "nowhere"])
    assert not os.listdir(tmp_path)


def test_overwriting_and_purging(tmp_path, monkeypatch, refused):
    monkeypatch.setattr(caches, "cache_home", lambda: tmp_path / "cache")
    notes = tmp_path / "notes"
    notes.mkdir()
    for text in "red kite", "grey heron":
        (notes / "a.txt").write_text(text)
        sync(tmp_path / "index", Sources(notes), overwrite=True)
        assert caches.open_index_or_folder(notes).target.search(text)
    (purged,) = caches.purge_caches()
    assert not purged.path.exists() and not old_files(tmp_path / "index") and not refused()


class HereAndNow:
    """A cluster whose one worker is this thread."""

    def nthreads(self):
        return {"here": 1}

    def run(self, task):
        task()

    def submit(self, task, *arguments, pure):
        result = task(*arguments)
        return SimpleNamespace(result=lambda: result)


def test_building_shards(tmp_path, refused):
    (tmp_path / "a.txt").write_text("red kite")
    for overwrite in False, False, True:
        build_shards(HereAndNow(), tmp_path / "s", Sources(tmp_path / "a.txt"), overwrite=overwrite)
    assert os.listdir(tmp_path / "s") == ["000002.idx"] and not refused()


@pytest.mark.parametrize("is_supported", [True, False])
def test_macos_empties_the_drives_cache(tmp_path, monkeypatch, is_supported):
    fcntl = pytest.importorskip("fcntl")
    index = Index.create(tmp_path, BIRDS)
    events = []

    def full_sync(descriptor, command):
        if not is_supported:
            raise OSError(errno.ENOTSUP, "not supported")
        events.append(command)

    monkeypatch.setattr(storage, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_sync)
    monkeypatch.setattr(os, "fsync", lambda descriptor: events.append("plain"))
    index.add([{"text": "heron"}])
    assert events == ["full" if is_supported else "plain"] * 4  # the segment, the manifest, the folder twice
