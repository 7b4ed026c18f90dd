import pytest
from reading import documents, write

from axiomsearch.engine.sources import Sources
from axiomsearch.engine.sources import sources as sources_module
from axiomsearch.engine.sources.formats import sniffing
from axiomsearch.engine.sources.formats.readers import format_or_reason
from axiomsearch.engine.sources.syncing import Skipped, sync
from axiomsearch.ui.views.syncing import skipped_lines

KEY_START = "-----BEGIN " + "PRIVATE KEY-----"
FILES = {
    "app.log": ("\x1b[31mfailed", "text"),
    "wide.log": ("words".encode("utf-16"), "text"),
    "README.Debian": ("café".encode("latin-1"), "text"),
    "ls.1.gz": (".TH LS", "text"),
    "deploy": ("#!/bin/sh", "code"),
    "main.tf": ("a = 1", "code"),
    "app.js": ("a = 1;\n" * 999, "code"),
    "world.map": ("land", "code"),
    "fix.patch": ("From 1a Mon Sep 17 00:00:00 2001\nFrom: a\n", "code"),
    "1709": ("Received: by a\n b\nSubject: c\n\nd", "eml"),
    "letter.doc": ("{\\rtf1 a}", "rtf"),
    "data.tar.gz": (b"name\0\0", sniffing.BINARY),
    "film.ts": (b"G@\0\x10", sniffing.BINARY),
    "noise": (bytes(range(1, 256)), sniffing.BINARY),
    "a.min.css": ("a{}", sniffing.MINIFIED),
    "bundle.js": ("/* a */\n" + "a=1;" * 999, sniffing.MINIFIED),
    "a.js.map": ('{"version":3,"mappings":"AAAA"}', sniffing.SOURCE_MAP),
    "Cargo.lock": ("a", sniffing.LOCK_FILE),
    "pnpm-lock.yaml": ("a", sniffing.LOCK_FILE),
    "server.pem": (f"{KEY_START}\n{'A' * 64}", sniffing.PRIVATE_KEY),
    "account.json": (f'{{"key": "{KEY_START}\\n{"A" * 64}"}}', sniffing.PRIVATE_KEY),
}


@pytest.mark.parametrize("name", FILES)
def test_content_decides(tmp_path, name):
    content, expected = FILES[name]
    found = format_or_reason(write(tmp_path / name, content), in_folder=True)
    assert getattr(found, "name", found) == expected


def test_a_drawing_gives_its_words(tmp_path):
    source = '<svg><path d="M 1 2"/><text x="3">pump</text><text>valve</text></svg>'
    assert documents(write(tmp_path / "a.svg", source))[0]["text"] == "pump valve"


@pytest.mark.parametrize("name", ["a.log", "a.log.gz"])
def test_a_huge_log_must_be_named(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sniffing, "MAX_UNKNOWN_BYTES", 1000)
    path = write(tmp_path / name, "line\n" * 201)
    assert format_or_reason(path, in_folder=True) == sniffing.HUGE
    assert len(documents(path)) == 1


def test_settings_are_a_text_in_a_folder_and_a_record_if_named(tmp_path):
    path = write(tmp_path / "package.json", '{"name": "kite"}')
    assert [document["text"] for document in Sources(tmp_path)] == ['{"name": "kite"}']
    assert list(Sources(path)) == [{"name": "kite"}]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "n").mkdir()
    write(tmp_path / "n/a.txt", "heron")
    return tmp_path / "n"


def test_a_file_that_was_unsupported_is_tried_once_more(folder, monkeypatch):
    write(folder / "a.log", "kite")
    write(folder / "a.bin", b"\0")
    with monkeypatch.context() as patch:
        patch.setattr(
            sources_module,
            "format_or_reason",
            lambda path, *_, **__: format_or_reason(path) if path.suffix == ".txt" else "unsupported type",
        )
        assert sync(folder.parent / "idx", Sources(folder)).changes.added == 1
    for added in 1, 0:
        synced = sync(folder.parent / "idx", Sources(folder))
        assert (synced.changes.added, [entry.is_new for entry in synced.skipped]) == (added, [bool(added)])


def test_other_text_replaces_a_text_but_no_records(folder):
    write(folder / "docs.json", '[{"id": 1, "text": "kite"}, {"id": 2, "text": "kite"}]')
    write(folder / "settings.json", '{"bird": "egret"}')
    sync(folder.parent / "idx", Sources(folder))
    for _ in range(2):
        write(folder / "docs.json", '{"error": "busy"}')
        write(folder / "settings.json", '{"bird": "swift"}')
        index = sync(folder.parent / "idx", Sources(folder)).target
        assert [len(index.search(word)) for word in ("kite", "busy", "egret", "swift")] == [2, 0, 0, 1]


def test_what_is_left_out_is_counted_by_kind():
    skipped = [Skipped(f"{n}.png", sniffing.BINARY) for n in range(4)] + [
        Skipped("a.lock", sniffing.LOCK_FILE)
    ]
    assert list(skipped_lines(skipped)) == [
        "Skipped 4 binary files (4 .png), such as 0.png",
        "Skipped a.lock: a lock file",
    ]
