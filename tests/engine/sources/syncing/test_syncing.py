import errno
import json
import os
import random
import shutil
import stat
import threading
from pathlib import Path

import docx
import pytest

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.errors import InputError
from axiomsearch.engine.sources import Sources, caches
from axiomsearch.engine.sources import sources as sources_module
from axiomsearch.engine.sources.caches import list_caches, open_index_or_folder, purge_caches
from axiomsearch.engine.sources.folders import Include
from axiomsearch.engine.sources.formats.readers import ReadOptions
from axiomsearch.engine.sources.syncing import forget, sync
from axiomsearch.engine.sources.syncing import reading as syncing

SKIP_BAD = ReadOptions(on_bad_record=lambda error: None)


@pytest.fixture(autouse=True)
def reads(tmp_path, monkeypatch):
    """The names of the files that were read, in a folder and with a cache of the test's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(caches.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    names, read_file = [], sources_module.read_file
    monkeypatch.setattr(sources_module, "read_file", lambda p, o: names.append(p.name) or read_file(p, o))
    return names


def write(files):
    for name, content in files.items():
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def update(*paths, **options):
    return sync("idx", Sources(*paths, **options))


def texts(index=None):
    index = Index.open("idx") if index is None else index
    snapshot = index.statistics
    parts = [(part.segment.store, part.live.nonzero()[0]) for part in snapshot.parts]
    return sorted(document["text"] for store, docs in parts for document in store.read(docs))


def on_disk(folder="idx"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.suffix != ".axlock"}


def fail_to_read(monkeypatch, name, error):
    read_file = sources_module.read_file

    def read(path, options):
        if path.name == name:
            raise error
        return read_file(path, options)

    monkeypatch.setattr(sources_module, "read_file", read)


def test_only_what_changed_is_touched(reads):
    write({f"n/{name}.txt": name for name in ("same", "edit", "gone", "move")} | {"n/photo.png": "\0"})
    assert update("n").changes == (4, 0, 0)
    before = on_disk()
    reads.clear()
    again = update("n")
    assert (again.changes, again.unchanged, reads, on_disk()) == ((0, 0, 0), 4, [], before)
    assert [entry.path for entry in again.skipped] == [os.path.join("n", "photo.png")]
    write({"n/edit.txt": "EDIT", "n/sub/new.txt": "new"})
    os.remove("n/gone.txt")
    os.rename("n/move.txt", "n/moved.txt")
    assert update("n").changes == (2, 1, 2)
    assert (reads, texts()) == (["edit.txt", "moved.txt", "new.txt"], ["EDIT", "move", "new", "same"])


def test_a_change_that_keeps_size_and_time():
    write({"n/a.txt": "one"})
    update("n")
    old = os.stat("n/a.txt")
    write({"n/a.txt": "two"})
    os.utime("n/a.txt", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert texts(update("n").target) == ["two"]


def test_a_change_within_a_coarse_clocks_tick(monkeypatch):
    now, changed = [10**9 * 100 + 1], []
    clock = {"time_ns": lambda: now[0], "sleep": lambda s: now.append(now.pop() + int(s * 1e9))}
    monkeypatch.setattr(syncing, "time", type("Clock", (), clock | {"monotonic": lambda: 0}))
    monkeypatch.setattr(
        "axiomsearch.engine.sources.folders.listing._stamp", lambda status: (3, *changed[-1:] * 2)
    )
    for text in "one", "two":
        write({"a.txt": text})
        changed.append(now[0] - now[0] % (2 * 10**9))
        assert texts(update("a.txt").target) == [text]


@pytest.mark.parametrize("seed", range(int(os.environ.get("AXIOMSEARCH_SEEDS", "2"))))
def test_any_history_of_record_files_equals_a_fresh_index(seed):
    chance = random.Random(seed + 6)
    write({"n/keep.txt": "keep"})
    for step in range(40):
        for name in chance.sample("abcd", chance.randint(1, 2)):
            ids = chance.choices([1, 2, 3, 4, None], k=chance.randint(1, 3))
            write({f"n/{name}.jsonl": [{"id": id, "text": f"{name} {step} {id}"} for id in ids]})
            if chance.random() < 0.2:
                os.remove(f"n/{name}.jsonl")
        before = len(Index.open("idx")) if step else 0
        synced = update("n")
        assert texts() == texts(Index.create(None, Sources("n")))
        assert synced.changes.added - synced.changes.deleted == len(synced.target) - before


def test_a_file_gives_up_only_the_documents_that_are_still_its_own():
    write(
        {"a.jsonl": [{"id": 1, "text": "a1"}, {"id": 2, "text": "a2"}], "b.jsonl": [{"id": 1, "text": "b1"}]}
    )
    update("a.jsonl")
    update("b.jsonl")
    write({"b.jsonl": [{"id": 2, "text": "b2"}]})
    assert texts(update("b.jsonl").target) == ["b2"]
    assert texts(update("a.jsonl").target) == ["a1", "a2"]
    write({"b.jsonl": [{"id": 3, "text": "b3"}]})
    assert texts(update("b.jsonl").target) == ["a1", "a2", "b3"]


def test_what_is_remembered_of_a_file_does_not_grow_with_its_records():
    write({"a.jsonl": [{"id": n, "text": "x"} for n in range(3000)]})
    assert len(update("a.jsonl").target.attachment("source-files")) < 800
    write({"a.jsonl": [{"id": n, "text": "x"} for n in range(1000, 3001)]})
    assert update("a.jsonl").changes == (1, 2000, 1000)
    assert len(list(Path("idx").glob("*.axatt"))) == 1


def test_other_read_options_read_again():
    write({"n/a.txt": "one two. three four."})
    assert len(update("n").target) == 1
    assert len(update("n", options=ReadOptions(passage_words=2)).target) == 2
    assert texts(update("n").target) == ["one two. three four."]


def test_nested_sources(reads):
    write({"n/a.txt": "a", "n/sub/b.txt": "b", "n/.c.txt": "c", "n/.d.txt": "d", "other/e.txt": "e"})
    update("n/sub", "n", "n/.c.txt", "other", "n/a.txt")
    assert sorted(reads) == [".c.txt", "a.txt", "b.txt", "e.txt"]
    update("n", include=Include(hidden=True))
    os.remove("other/e.txt")
    assert texts(update("n").target) == ["a", "b", "c", "e"]
    os.remove("n/.c.txt")
    shutil.rmtree("n/sub")
    assert texts(update("n").target) == ["a", "e"]
    assert forget(Index.open("idx"), ["other"]).deleted == 1


def test_a_name_that_is_not_unicode(reads):
    write({"n/a.txt": "a"})
    try:
        write({"n/caf\udce9.txt": "b", "n/caf\udce9.jsonl": [{"text": "c"}]})
    except (OSError, UnicodeError):
        pytest.skip("this file system refuses such names")
    assert "c" in texts(update("n").target)
    assert "c" in texts(open_index_or_folder("n").target)
    reads.clear()
    assert (update("n").changes, reads) == ((0, 0, 0), [])


def test_an_unreadable_file_keeps_its_version_and_is_tried_again(monkeypatch):
    write({"n/a.txt": "old", "n/b.jsonl": [{"text": "record"}]})
    update("n")
    write({"n/a.txt": "new", "n/b.jsonl": [{"text": "later"}]})
    with monkeypatch.context() as patch:
        for name in "a.txt", "b.jsonl":
            error = InputError("busy")
            error.__cause__ = OSError(errno.EBUSY, "busy")
            fail_to_read(patch, name, error)
        assert [entry.is_kept for entry in update("n").skipped] == [True, True]
        before = on_disk()
        assert (texts(update("n").target), on_disk()) == (["old", "record"], before)
    assert texts(update("n").target) == ["later", "new"]


def test_a_damaged_file_is_named_and_not_read_again_but_an_emptied_one_goes(reads):
    write({"n/a.txt": "a", "n/c.txt.gz": "not gzip"})
    document = docx.Document()
    document.add_paragraph("b")
    document.save("n/b.docx")
    assert len(update("n").target) == 2
    docx.Document().save("n/b.docx")
    reads.clear()
    assert {Path(entry.path).name for entry in update("n").skipped} == {"b.docx", "c.txt.gz"}
    assert (reads, texts()) == (["b.docx"], ["a"])
    with pytest.raises(AxiomSearchError, match=r"c\.txt\.gz"):
        update("n/c.txt.gz")


def test_a_folder_that_cannot_be_listed_keeps_its_documents(monkeypatch):
    write({"n/a.txt": "a", "n/sub/b.txt": "b"})
    update("n")
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("sub"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    synced = update("n")
    assert (texts(), [entry.reason for entry in synced.skipped]) == (["a", "b"], ["Permission denied"])


def test_a_first_run_commits_as_it_goes_and_resumes(monkeypatch, reads):
    write({f"n/{name}.txt": name for name in "abcd"})
    monkeypatch.setattr(syncing, "COMMIT_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        fail_to_read(patch, "c.txt", KeyboardInterrupt())
        update("n")
    assert texts() == ["a", "b"]
    assert (update("n").changes.added, reads) == (2, ["a.txt", "b.txt", "c.txt", "d.txt"])


@pytest.mark.parametrize("bad", ["{broken", '{"id": [1]}'])
def test_a_malformed_record_changes_nothing_unless_it_is_skipped(monkeypatch, bad):
    monkeypatch.setattr(syncing, "COMMIT_SECONDS", 0)
    write({"n/a.txt": "a"})
    update("n")
    before = on_disk()
    write({"n/b.txt": "b", "n/c.txt": "c", "n/z.jsonl": f'{{"text": "z"}}\n{bad}\n{bad}\n'})
    with pytest.raises(AxiomSearchError, match=r"z\.jsonl, line 2"):
        update("n")
    assert on_disk() == before
    (skipped,) = update("n", options=SKIP_BAD).skipped
    assert (skipped.bad_records, texts()) == (2, ["a", "b", "c", "z"])


@pytest.mark.parametrize(
    ("source", "mishap"),
    [
        ("n", lambda: shutil.rmtree("n")),
        ("n", lambda: (os.rename("n", "elsewhere"), os.mkdir("n"))),
        ("n/a.jsonl", lambda: write({"n/a.jsonl": "\n"})),
        ("n/a.jsonl", lambda: write({"n/a.jsonl": ""})),
    ],
)
def test_a_missing_or_empty_source_is_an_error(source, mishap):
    write({"n/a.jsonl": [{"text": "a"}]})
    update(source)
    mishap()
    with pytest.raises(AxiomSearchError):
        update(source)
    assert texts() == ["a"]


def test_what_stays_out_of_a_folder():
    names = ["n/a", "n/.hidden", "n/top", "n/build/x", "n/sub/secret", "n/sub/top", "n/sub/b", "out/linked"]
    write({f"repo/{name}.txt": name for name in names})
    write({"repo/.git/HEAD": "", "repo/.gitignore": "top.txt\nbuild/\n!\n[\n"})
    write(
        {"repo/n/sub/.gitignore": "\ufeff/secret.txt\r\n!top.txt\r\n", "repo/n/old.idx/manifest.axindex": ""}
    )
    write({"repo/n/old.idx/stray.txt": "stray"})
    os.symlink("../out", "repo/n/link")
    os.symlink("..", "repo/n/sub/loop")
    os.symlink(".", "repo/out/loop")
    if hasattr(os, "mkfifo"):
        os.mkfifo("repo/n/pipe.txt")
    usual = {"n/a", "n/sub/b", "n/sub/top"}
    for include, more in {
        Include(): set(),
        Include(hidden=True): {"n/.hidden"},
        Include(ignored=True): {"n/top", "n/build/x", "n/sub/secret"},
        Include(links=True): {"out/linked"},
    }.items():
        assert set(texts(update("repo/n", include=include).target)) & {*names, "stray"} == usual | more
    assert [document["text"] for document in Sources("repo/n/build")] == ["n/build/x"]


def test_a_cached_folder_is_private_current_and_lenient():
    write({"n/a.txt": "kite", "n/bad.jsonl": '{"id": [1], "text": "kite one"}\n{', "n/broken.jsonl.gz": "x"})
    write({"n/x.jsonl": [{"id": 1, "note": "kite x"}], "n/y.jsonl": [{"id": 1, "note": "kite y"}]})
    synced = open_index_or_folder("n")
    assert {"kite", "kite x", "kite y"} <= set(texts(synced.target))
    assert {Path(entry.path).name for entry in synced.skipped} == {"bad.jsonl", "broken.jsonl.gz"}
    assert stat.S_IMODE(synced.target.path.stat().st_mode) == 0o700
    write({"n/a.txt": "heron"})
    assert open_index_or_folder("n").target.search("heron").ids == [os.path.realpath("n/a.txt")]
    (synced.target.path / "manifest.axindex").write_text("damaged")
    assert len(open_index_or_folder("n").target) == len(synced.target)
    assert [cache.folder for cache in list_caches()] == [os.path.realpath("n")]
    write({synced.target.path / "mine.txt": "not the index's"})
    purge_caches(["n"])
    assert (list_caches(), os.listdir(synced.target.path)) == ([], ["mine.txt"])


def test_searches_of_one_folder_at_once():
    write({f"n/{n}.txt": "kite" for n in range(20)})
    sizes = []
    threads = [
        threading.Thread(target=lambda: sizes.append(len(open_index_or_folder("n").target))) for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sizes == [20] * 4


def test_a_damaged_index_is_never_a_folder():
    write({"n/a.txt": "a"})
    update("n")
    os.remove("idx/manifest.axindex")
    write({"idx/notes.txt": "words"})
    for attempt in lambda: open_index_or_folder("idx"), lambda: update("n"), lambda: Sources("idx"):
        with pytest.raises(AxiomSearchError, match=r"damaged|is an index"):
            attempt()
