"""A sync loses nothing, brings nothing back, and shows nothing to those who should not see it."""

import io
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from test_syncing import SKIP_BAD, on_disk, reads, texts, update, write  # noqa: F401

from axiomsearch.engine import AxiomSearchError, Index
from axiomsearch.engine.index.format.store import decompress, unpack
from axiomsearch.engine.sources import ReadOptions, Sources
from axiomsearch.engine.sources.caches import list_caches, open_index_or_folder, purge_caches
from axiomsearch.engine.sources.folders import Include
from axiomsearch.engine.sources.syncing import forget, sync, synced_sources

NOTHING = {"e.jsonl": "", "e.csv": "id,text\n", "e.json": "[]", "e.ndjson": "<html>Bad Gateway</html>\n"}
GOOD = {
    ".jsonl": '{"text": "a"}',
    ".ndjson": '{"text": "a"}',
    ".json": '{"text": "a"}',
    ".csv": "id,text\n1,a",
}


def records(**texts):
    return [{"id": id, "text": text} for id, text in texts.items()]


def delete(*ids):
    return Index.open("idx").delete(ids).deleted


@pytest.mark.parametrize("name", [*NOTHING, "e.txt", "empty", "-"])
def test_nothing_never_overwrites_an_index(name, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO())))
    write(NOTHING | {"good.txt": "good", "e.txt": " \n"})
    os.mkdir("empty")
    update("good.txt")
    before = on_disk()
    for paths in [[name]] + [["good.txt", name]] * (name != "e.txt"):
        with pytest.raises(AxiomSearchError):
            sync("idx", Sources(*paths, options=SKIP_BAD), overwrite=True)
    assert on_disk() == before


@pytest.mark.parametrize("name", NOTHING)
def test_a_file_that_lost_all_its_records_keeps_them(name):
    path = f"n/{name}"
    write({path: GOOD[Path(name).suffix]})
    update("n", options=SKIP_BAD)
    write({path: NOTHING[name]})
    assert [entry.is_kept for entry in update("n", options=SKIP_BAD).skipped] == [True]
    with pytest.raises(AxiomSearchError, match=name):
        update(path, options=SKIP_BAD)
    assert texts() == ["a"]


def test_chunks_in_files_are_not_folded():
    write({"n/a.csv": "doc_id,part,text\nm,1,sun\n", "n/b.csv": "doc_id,part,text\nx,2,wind\nm,3,tide\n"})
    for words in None, 5:
        with pytest.raises(AxiomSearchError, match=r"b\.csv, line 3: .*'doc_id'"):
            update("n", options=ReadOptions(passage_words=words))
    assert len(update("n", options=ReadOptions(id_field="part")).target) == 3


def test_a_deleted_record_returns_only_when_it_changes():
    write({"n/a.jsonl": records(x="older"), "n/b.jsonl": records(x="secret", y="y")})
    update("n")
    delete("x")
    for change in {"n/a.jsonl": records(x="older", z="z")}, {"n/b.jsonl": records(y="Y", x="secret")}:
        write(change)
        assert "x" not in update("n").target
    assert "x#1" not in update("n", options=ReadOptions(passage_words=1)).target
    write({"n/b.jsonl": records(x="changed")})
    assert texts(update("n").target) == ["changed", "z"]


def test_deleted_passages_and_records_without_ids_stay_deleted():
    rows = [*records(p="one two three", q="four five"), {"text": "twin"}, {"text": "twin"}]
    write({"a.jsonl": rows})
    cut = ReadOptions(passage_words=1)
    update("a.jsonl", options=cut)
    assert delete("p", "q#1", "auto:1") == 5
    write({"a.jsonl": [*rows, {"text": "new"}]})
    assert texts(update("a.jsonl", options=cut).target) == ["five", "new", "twin"]
    assert "p" not in update("a.jsonl").target
    forget(Index.open("idx"), "a.jsonl")
    assert len(update("a.jsonl").target) == 5


def everything_stored():
    found = b"".join(on_disk().values())
    tables = unpack(Index.open("idx").attachment("source-files"))[2:5]
    return found + b"".join(map(decompress, tables))


@pytest.mark.parametrize("words", [None, 1])
@pytest.mark.parametrize("source", ["n", "n/dismissal/zebra.txt"])
def test_a_deleted_file_leaves_no_trace_and_stays_deleted(source, words, reads):  # noqa: F811
    write({"n/a.txt": "a", "n/dismissal/zebra.txt": "quagga okapi"})
    paths, options = ("n/a.txt", source), ReadOptions(passage_words=words)
    update(*paths, options=options)
    delete(os.path.realpath("n/dismissal/zebra.txt"))
    Index.open("idx").compact()
    before = on_disk()
    reads.clear()
    assert (texts(update(*paths, options=options).target), reads, on_disk()) == (["a"], [], before)
    os.utime("n/dismissal/zebra.txt")
    assert texts(update(*paths, options=options).target) == ["a"]
    assert not any(word in everything_stored() for word in (b"zebra", b"dismissal", b"quagga"))
    write({"n/dismissal/zebra.txt": "new"})
    assert texts(update(*paths, options=options).target) == ["a", "new"]


def copy_and_remove(old, new):
    shutil.copytree(old, new)
    shutil.rmtree(old)


def leave_a_link(old, new):
    os.rename(old, new)
    os.symlink(os.path.abspath(new), old)


@pytest.mark.parametrize("move", [os.rename, copy_and_remove, leave_a_link])
@pytest.mark.parametrize("source", ["top/m", "top"])
def test_a_moved_folder_is_recognised(move, source):
    write({f"n/{name}.txt": name for name in ("a", "b", "c", "gone", "s/deleted")} | {"top/t.txt": "t"})
    write({"n/r.jsonl": [{"text": "r"}]})
    update("n", "top/t.txt")
    delete(os.path.realpath("n/s/deleted.txt"))
    move("n", "top/m")
    os.remove("top/m/gone.txt")
    index = update(source).target
    assert texts(index) == ["a", "b", "c", "r", "t"]
    assert os.path.realpath("top/m/a.txt") in index and os.path.abspath("n") not in synced_sources(index)


def test_a_renamed_file_is_recognised_but_a_stranger_is_not():
    write({"a.jsonl": [{"text": "r"}], "n/a.txt": "kite", "other/a.txt": "wren"})
    os.utime("other/a.txt", (1, 1))
    update("a.jsonl", "n")
    os.rename("a.jsonl", "b.jsonl")
    os.rename("n", "away")
    assert texts(update("b.jsonl", "other").target) == ["kite", "r", "wren"]


def test_the_last_file_of_a_folder_can_be_deleted():
    write({"n/sub/a.txt": "a", "n/b.txt": "b"})
    for name, left in (None, 2), ("n/sub/a.txt", 1), ("n/b.txt", 0), (None, 0):
        if name:
            os.remove(name)
        assert len(update("n").target) == len(open_index_or_folder("n").target) == left


def test_an_empty_folder_in_place_of_a_subfolder_keeps_its_documents():
    write({"n/a.txt": "a", "n/drive/sub/b.txt": "b"})
    update("n")
    os.rename("n/drive", "away")
    os.mkdir("n/drive")
    for text in "first", "second":
        write({"n/a.txt": text})
        synced = update("n")
        assert (texts(), [entry.is_kept for entry in synced.skipped]) == (["b", text], [True])
    os.rmdir("n/drive")
    os.rename("away", "n/drive")
    assert update("n").changes == (0, 0, 0)


def test_an_unmounted_drive_keeps_its_documents():
    write({"n/a.txt": "a", "n/drive/placeholder.txt": "placeholder"})
    if not shutil.which("mount") or subprocess.call(["mount", "-t", "tmpfs", "tmpfs", "n/drive"]):
        pytest.skip("this user cannot mount")
    try:
        write({"n/drive/b.txt": "b"})
        update("n")
    finally:
        subprocess.check_call(["umount", "n/drive"])
    assert "b" in texts(update("n").target)
    shutil.rmtree("n/drive")
    assert "b" in texts(update("n").target)


def modes():
    return {
        stat.S_IMODE(path.stat().st_mode) & 0o044 for path in (Path("idx"), *Path("idx").glob("*.ax[si]*"))
    }


@pytest.mark.skipif(os.name != "posix", reason="it tests Unix modes")
@pytest.mark.parametrize("path", ["top", "top/n", "top/n/sub", "top/n/sub/a.txt"])
@pytest.mark.parametrize(("mode", "expected"), [(0o700, 0), (0o750, 0o040), (0o755, 0o044)])
def test_an_index_is_no_more_readable_than_its_sources(path, mode, expected):
    before = os.umask(0o022)
    try:
        write({"top/n/sub/a.txt": "a"})
        update("top/n")
        os.chmod(path, mode)
        update("top/n").target.add([{"text": "later"}])
        assert modes() == {expected}
        shutil.rmtree("idx")
        Index.create("idx", Sources("top/n"))
        assert modes() == {expected}
    finally:
        os.umask(before)


def test_searches_with_other_options_have_other_indexes():
    write({"n/a.txt": "a", "n/.secret.txt": "secret"})
    plain = open_index_or_folder("n").target
    assert len(open_index_or_folder("n", include=Include(hidden=True)).target) == 2
    assert (plain.refresh(), texts(plain), len(list_caches())) == (False, ["a"], 2)
    purge_caches(["n"])
    assert not list_caches()


def test_a_searched_folder_shows_no_record_that_is_gone():
    write({"n/a.jsonl": records(x="secret")})
    open_index_or_folder("n")
    write({"n/a.jsonl": ""})
    assert not len(open_index_or_folder("n").target)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="it counts open files in /proc")
def test_open_files_do_not_grow_with_the_sources():
    write({f"n/{n}.jsonl": [{"id": f"{n}-{i:040}", "text": "x"} for i in range(120)] for n in range(60)})
    before = len(os.listdir("/proc/self/fd"))
    index = update("n").target
    assert len(index) == 7200 and len(os.listdir("/proc/self/fd")) <= before + 2


@pytest.mark.parametrize(
    ("name", "answer"),
    [("c.jsonl", '{"error": "busy"}'), ("c.json", "{}"), ("c.csv", "<html>\n<p>502\n</html>")],
)
@pytest.mark.parametrize("overwrite", [False, True])
def test_a_servers_error_replaces_nothing(name, answer, overwrite):
    write({name: "id,text\n1,a\n2,b" if name.endswith("csv") else records(x="a", y="b")})
    update(name)
    write({name: answer})
    with pytest.raises(AxiomSearchError, match=name):
        sync("idx", Sources(name), overwrite=overwrite)
    assert texts() == ["a", "b"]


def test_an_emptied_export_in_a_folder_overwrites_nothing():
    write({"n/c.jsonl": records(x="a"), "n/README.md": "about"})
    update("n")
    write({"n/c.jsonl": ""})
    with pytest.raises(AxiomSearchError, match=r"c\.jsonl: it holds no document"):
        sync("idx", Sources("n"), overwrite=True)


@pytest.mark.parametrize("words", [None, 5])
def test_a_chunk_in_a_later_file_is_not_folded(words):
    write({"n/1.jsonl": [{"doc_id": "m", "text": "sun"}]})
    update("n", options=ReadOptions(passage_words=words))
    write({"n/2.jsonl": [{"doc_id": "m", "text": "wind"}]})
    with pytest.raises(AxiomSearchError, match="'doc_id'"):
        update("n", options=ReadOptions(passage_words=words))
    assert texts() == ["sun"]


def test_passages_need_their_field():
    write({"a.jsonl": [{"id": 1, "body": "kite one"}]})
    sync("idx", Sources("a.jsonl"), fields=["body"])
    with pytest.raises(AxiomSearchError, match="under 'text', but the index searches body"):
        update("a.jsonl", options=ReadOptions(passage_words=1))


def test_a_deletion_outlasts_the_absence_of_its_record():
    write({"n/a.jsonl": records(x="x", y="y"), "n/keep.txt": "keep"})
    update("n")
    delete("x")
    for absence in lambda: write({"n/a.jsonl": records(y="y")}), lambda: os.remove("n/a.jsonl"):
        absence()
        update("n")
        write({"n/a.jsonl": records(x="x", y="y")})
        assert texts(update("n").target) == ["keep", "y"]


def test_a_version_that_was_replaced_from_elsewhere_does_not_return():
    write({"a.jsonl": records(x="old", y="y")})
    update("a.jsonl").target.add(records(x="new"))
    write({"a.jsonl": records(x="old", y="Y")})
    assert texts(update("a.jsonl").target) == ["Y", "new"]
    delete("x")
    write({"a.jsonl": records(x="old", y="y")})
    assert texts(update("a.jsonl").target) == ["y"]


def test_files_that_leave_a_source_are_not_doubled():
    write({"p/sub/a.txt": "a", "p/b.txt": "b", "q/c.txt": "c", "q/d.txt": "dd"})
    update("p", "q")
    os.rename("p/sub", "out")
    shutil.copytree("q", "copy", copy_function=shutil.copyfile)
    shutil.rmtree("q")
    assert texts(update("out", "copy").target) == ["a", "b", "c", "dd"]


def test_a_link_to_a_hidden_file_is_named():
    write({"n/.h/a.txt": "a", "n/b.txt": "b"})
    os.symlink(".h/a.txt", "n/a.txt")
    assert [Path(entry.path).name for entry in update("n").skipped] == ["a.txt"]
