"""Format 1 needs no writing to be read, and survives any failure of its upgrade. Newer files are refused."""

import errno
import io
import itertools
import json
import os
import shutil
from pathlib import Path

import msgpack
import pytest
from test_released_formats import STORED, assert_whole

from axiomsearch.engine import Index, check_index
from axiomsearch.engine.errors import StorageError
from axiomsearch.engine.index import storage
from axiomsearch.engine.index.format.versions import VERSIONS
from axiomsearch.engine.index.source_files import SOURCE_FILES
from axiomsearch.engine.sources.syncing import forget, synced_sources

SYNCED = Path(__file__).parent / "format1" / "synced"


def answers(fixture):
    return json.loads(fixture.with_suffix(".json").read_text())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != storage.LOCK}


@pytest.mark.parametrize("fixture", STORED, ids=lambda path: path.name)
def test_a_read_only_folder(fixture, tmp_path, monkeypatch):
    path = shutil.copytree(fixture, tmp_path / "index")
    opener = os.open
    attempts = []

    def read_only(name, flags, *rest, **options):
        if Path(name).parent == path and flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT):
            attempts.append(name)
            raise OSError(errno.EROFS, "Read-only file system", name)
        return opener(name, flags, *rest, **options)

    monkeypatch.setattr(os, "open", read_only)
    with Index.open(path) as index:
        assert_whole(index, answers(fixture))
        synced_sources(index)
        assert index.info().format == 1 and not index.refresh()
        assert not any(file.fault for file in check_index(path)) and not attempts
        with pytest.raises(StorageError, match="Read-only"):
            index.compact()
        assert_whole(index, answers(fixture))
    assert contents(path) == contents(fixture) and storage.LOCK not in os.listdir(path)


def at_each_step(monkeypatch, step):
    """Call `step` before and after all that changes the folder, and in the middle of each write."""

    class Stepping(io.FileIO):
        def write(self, data):
            half = len(data) // 2
            done = super().write(data[:half])
            step()
            return done + super().write(data[half:])

    def around(function):
        def call(*arguments):
            step()
            function(*arguments)
            step()

        return call

    monkeypatch.setattr(storage, "open", Stepping, raising=False)
    monkeypatch.setattr(storage, "_flush_to_disk", around(lambda descriptor: None))
    for name in "publish", "remove":
        monkeypatch.setattr(storage.FolderStorage, name, around(getattr(storage.FolderStorage, name)))


def assert_nothing_is_lost(path):
    """Returns the format that was found. Only a finished upgrade can tell each file's documents."""
    assert not any(file.fault for file in check_index(path))
    with Index.open(path) as index:
        format = index.info().format
        assert_whole(index, answers(SYNCED))
        assert forget(index, ["/srv/records/rings.jsonl"]).deleted == 259
    assert set(contents(path)) == {file.name for file in check_index(path)}
    return format


def test_a_kill_at_any_point_of_the_upgrade(tmp_path, monkeypatch):
    """A kill leaves the folder as it is at that moment. Of the many within one file, two are tried."""
    path = shutil.copytree(SYNCED, tmp_path / "index")
    moments = []
    with monkeypatch.context() as patch:
        at_each_step(patch, lambda: moments.append(contents(path)))
        Index.open(path).compact()
    formats = []
    for _, group in itertools.groupby(moments, sorted):
        alike = list(group)
        for files in alike[0], alike[-1]:
            left = tmp_path / str(len(formats))
            left.mkdir()
            for name, data in files.items():
                (left / name).write_bytes(data)
            formats.append(assert_nothing_is_lost(left))
    assert formats == sorted(formats) and set(formats) == {1, 2}


def test_a_full_disk_at_any_point_of_the_upgrade(tmp_path, monkeypatch):
    path = shutil.copytree(SYNCED, tmp_path / "index")
    index = Index.open(path)
    before = contents(path)
    left = 0

    def fill():
        nonlocal left
        left -= 1
        if left == 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        at_each_step(patch, fill)
        for steps in itertools.count(1):
            left = steps
            with pytest.raises(StorageError, match="No space left"):
                index.compact()
            if contents(path) != before:  # the last failure came after the manifest was replaced
                break
    assert steps > 20
    assert assert_nothing_is_lost(path) == 2


@pytest.mark.parametrize("kind", sorted(set(VERSIONS) - {"source files"}))
def test_a_newer_file_is_refused(kind, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(VERSIONS, kind, VERSIONS[kind] + 1)
        with Index.creating(tmp_path) as (_, change):
            change.add({"id": n, "text": "kite"} for n in range(20))
            change.delete([1])
            change.attach("note", b"")
    with pytest.raises(StorageError, match="needs a newer axiomsearch"):
        Index.open(tmp_path)
    assert any("needs a newer" in (file.fault or "") for file in check_index(tmp_path))


def test_a_newer_record_of_source_files_is_refused(tmp_path):
    with Index.creating(tmp_path) as (index, change):
        change.attach(SOURCE_FILES, msgpack.packb([VERSIONS["source files"] + 1, "anything"]))
    with pytest.raises(StorageError, match="needs a newer axiomsearch"):
        synced_sources(index)
