"""Kills, full disks, rival writers and damaged files. AXIOMSEARCH_KILLS=200 runs the long version."""

import errno
import io
import multiprocessing
import os
import random
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext

import pytest
from naive import T4, documents, index_of, interpreted, ranking

from axiomsearch.engine import AxiomSearchError, Index, check_index
from axiomsearch.engine.errors import CorruptIndexError, StorageError
from axiomsearch.engine.index import storage

BATCH = 40


def generation(number):
    """Commit `number` adds a batch, and replaces a counter that names the commit."""
    batch = [{"id": f"{number}-{n}", "text": f"g{number} shared w{n}"} for n in range(BATCH)]
    return [*batch, {"id": "counter", "text": "count", "generation": number}]


def keep_writing(path, started):
    index = Index.open(path)
    while True:
        number = index.get("counter")["generation"] + 1
        with index.transaction() as change:
            started.set()
            change.add(generation(number))
            change.delete([f"{number - 5}-{n}" for n in range(BATCH)])
            if number % 7 == 0:
                change.compact()


def stray_files(path):
    return set(os.listdir(path)) - {file.name for file in check_index(path)} - {storage.LOCK}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="each spawned writer would spend its time starting")
def test_a_killed_writer_leaves_the_last_commit_whole(tmp_path):
    Index.create(tmp_path, generation(0)).add(generation(0))
    rng, context, last = random.Random(0), multiprocessing.get_context("fork"), 0
    for _ in range(int(os.environ.get("AXIOMSEARCH_KILLS", "12"))):
        started = context.Event()
        writer = context.Process(target=keep_writing, args=(tmp_path, started))
        writer.start()
        assert started.wait(120)
        time.sleep(rng.random() * 0.15)
        writer.kill()
        writer.join()
        index = Index.open(tmp_path)
        number = index.get("counter")["generation"]
        expected = {f"{g}-{n}" for g in range(max(0, number - 4), number + 1) for n in range(BATCH)}
        assert number >= last and set(index.search("shared", 1000).ids) == expected
        assert not any(file.fault for file in check_index(tmp_path))
        last = number
    index.add([])
    assert not stray_files(tmp_path)


def test_a_full_disk_at_any_point_leaves_the_last_commit(tmp_path, monkeypatch):
    index, room = index_of(T4, path=tmp_path), [0]

    class Filling(io.FileIO):
        def write(self, data):
            room[0] -= len(data)
            if room[0] < 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr(storage, "open", Filling, raising=False)
    before, failures = ranking(index.search("cat")), 0
    while True:
        room[0] = failures * 150
        try:
            index.add([{"id": "d0", "text": "cat cat"}])
            break
        except StorageError as error:
            assert "No space left" in str(error)
        failures += 1
        assert ranking(Index.open(tmp_path).search("cat")) == before and not stray_files(tmp_path)
    assert failures > 10 and Index.open(tmp_path).get("d0")["text"] == "cat cat"


def test_a_second_writer_is_told_so(tmp_path):
    with index_of(T4, path=tmp_path).transaction(), pytest.raises(StorageError, match="another writer"):
        Index.open(tmp_path).add(documents(["x"]))


def test_two_open_indexes_lose_none_of_each_others_commits(tmp_path):
    first, second = index_of(T4, path=tmp_path), Index.open(tmp_path)
    first.add([{"id": "x", "text": "new"}])
    second.add([{"id": "y", "text": "new"}])
    assert second.search("new").ids == ["x", "y"]


def test_a_reader_keeps_its_snapshot_through_commits_and_a_denied_rename(tmp_path, monkeypatch):
    writer, reader, replace = index_of(T4, path=tmp_path), Index.open(tmp_path), os.replace
    denials = [PermissionError(errno.EACCES, "denied")]

    def flaky(*paths):
        if denials:
            raise denials.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", flaky)
    for number in range(100):
        writer.add([{"id": f"d{number % 7}", "text": "dog"}])
    writer.compact()
    assert [document["text"] for document in reader.search("cat").documents] == [T4[2], T4[0]]
    assert reader.refresh() and not reader.search("cat") and not denials


def search_cat(index):
    with interpreted():
        return index.search("cat")


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_an_index_can_be_passed_to_workers(tmp_path, method):
    indexes = index_of(T4, path=tmp_path), index_of(T4)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        for hits in pool.map(search_cat, indexes):
            assert ranking(hits) == ranking(indexes[0].search("cat"))
            assert (hits[1].document["text"], hits[1].highlights()) == ("cat sat", {"text": [(0, 3)]})


def everything_readable(path):
    index = Index.open(path)
    hits = index.search('+w1 "w1 w2" w9*', 20, syntax=True, where={"n": [0, 1]})
    vectors = index.statistics.term_vectors(hits.docs)
    return ranking(hits), hits.documents, vectors.names(vectors.terms), index.get("7"), index.attachment("a")


def test_damage_gives_an_error_or_the_right_answer_and_check_always_finds_it(tmp_path):
    rng, good, bad = random.Random(1), tmp_path / "good", tmp_path / "bad"
    words = [f"w{int(9000 ** rng.random())}" for _ in range(150_000)]
    index = Index.create(good, ({"id": n, "n": n % 3, "text": " ".join(words[n::3000])} for n in range(3000)))
    with index.transaction() as change:
        change.delete(range(100, 200))
        change.attach("a", b"state")
    expected, names, errors = everything_readable(good), [file.name for file in check_index(good)], 0
    for trial in range(90):
        shutil.rmtree(bad, ignore_errors=True)
        shutil.copytree(good, bad)
        victim = bad / (names[1] if trial % 2 else rng.choice(names))
        data = bytearray(victim.read_bytes())
        place = rng.randrange(len(data))
        data[place] ^= 1 << rng.randrange(8)
        victim.write_bytes(data[: rng.choice([0, place])] if trial % 5 == 0 else data)
        if trial % 13 == 0:
            victim.unlink()
        assert [file.name for file in check_index(bad) if file.fault] == [victim.name]
        try:
            with interpreted() if trial % 3 == 0 else nullcontext():
                assert everything_readable(bad) == expected
        except CorruptIndexError:
            errors += 1
    assert errors > 45


def test_a_damaged_index_is_never_taken_for_an_empty_one(tmp_path):
    index_of(T4, path=tmp_path)
    (tmp_path / storage.MANIFEST).unlink()
    files = set(os.listdir(tmp_path))
    for attempt in Index.open, Index.create:
        with pytest.raises(AxiomSearchError):
            attempt(tmp_path)
    assert set(os.listdir(tmp_path)) == files
