import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiomsearch.axioms import ArgUC, QTArg, parse_axioms
from axiomsearch.axioms.arguments import Labels, LocalTagger, Targer, units_from_tags
from axiomsearch.engine import AxiomSearchError, TextStatistics

CHECKOUT = Path(__file__).resolve().parents[3]


def test_the_local_tagger_beats_the_baselines_on_held_out_articles(shared, monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT)
    benchmark = import_module("benchmarks.arguments")
    quality = benchmark.tagger_quality(shared / "data/arguments" / benchmark.HELD_OUT["IBM"])
    assert quality["everything"].recall == 1
    assert quality["LocalTagger"].f1 > max(quality["cue words"].f1, quality["everything"].f1)


def test_the_local_tagger_counts_characters_and_keeps_texts_apart():
    claim = "Debt collectors should not be allowed to call people at work."
    other = "Zoë Müller was born in Köln in 1950."
    longer = f"{other} {other} {claim}"
    plain, empty, mixed, alone = LocalTagger().tag([other, "", longer, claim])
    assert plain == empty == []
    assert mixed[-1] == (longer.index(claim), len(longer), "claim")
    assert alone == [(0, len(claim), "claim")]


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from(["we", "should", "not", "é", "東", ".", "\n", "😀"])).map(" ".join)))
def test_a_text_has_the_same_units_in_any_company(texts):
    assert LocalTagger().tag(texts) == [LocalTagger().tag([text])[0] for text in texts]


def test_tags_follow_a_tokenizer_that_respells_quotes():
    tags = [("``", "O"), ("Do", "C-B"), ("n't", "C-I"), ("''", "O"), ("we", "P-I"), ("say", "P-I")]
    assert units_from_tags('"Don\'t" we say', tags) == [(1, 6, "claim"), (8, 14, "premise")]
    with pytest.raises(AxiomSearchError, match="unknown argument label 'B-C'"):
        units_from_tags("we", [("we", "B-C")])


def test_labels_from_a_file(tmp_path):
    path = tmp_path / "labels.jsonl"
    path.write_text('{"text": "tax it", "spans": [[0, 3, "claim"]]}\r\n\r\n', encoding="utf-8-sig")
    axiom = parse_axioms(repr(QTArg(tagger=path)))
    assert axiom.values(TextStatistics(["tax it", ""]).hits("tax"))[axiom.label].tolist() == [1, 0]
    with pytest.raises(AxiomSearchError, match="no labels for the text 'other'"):
        Labels(path).tag(["other"])
    assert Labels(path, strict=False).tag(["other"]) == [[]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "ab"}', "expected an object"),
        ('{"text": "ab", "spans": null}', "expected a list"),
        ('{"text": "ab", "spans": [[0, 1]]}', "expected .start, end, kind."),
        ('{"text": "ab", "spans": [[0, 3, "claim"]]}', "0..3 is no stretch"),
    ],
)
def test_bad_labels_name_the_line(tmp_path, line, cause):
    (tmp_path / "bad.jsonl").write_text(f"\n{line}")
    with pytest.raises(AxiomSearchError, match=f"bad.jsonl, line 2: {cause}"):
        Labels(tmp_path / "bad.jsonl")


@pytest.mark.parametrize(
    "tagger", [LocalTagger(), Targer("http://127.0.0.1:9", "m", 5), Labels({"ab": [(0, 1, "claim")]}, False)]
)
def test_taggers_print_as_the_code_that_rebuilds_them(tagger):
    assert eval(repr(tagger)) == tagger


class Mock(BaseHTTPRequestHandler):
    """Makes a claim of each word in capitals. Some model names ask for a fault."""

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.seen.append((self.path, text))
        if self.path == "/api/silent":
            self.rfile.read(1)  # until the client hangs up
            return
        tags = [{"token": t, "label": "C-B" if t.isupper() else "O", "prob": "0.9"} for t in text.split()]
        status, body = {
            "/api/moved": (307, ""),
            "/api/html": (200, "<html>"),
            "/api/shape": (200, '{"error": 1}'),
            "/api/alien": (200, '[[{"token": "other", "label": "O"}]]'),
        }.get(self.path, (200, json.dumps([tags])))
        self.send_response(status)
        self.send_header("Location", "/api/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    pytest.importorskip("targer_api")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mock) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}/api"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_server_is_asked_once_for_each_text(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    axiom = parse_axioms(f"ArgUC(tagger='{server.url}#essays') + QTArg(tagger='{server.url}#essays')")
    assert server.seen == []
    hits = TextStatistics(["café TAX", "café tax", "café tax", ""]).hits("tax")
    assert axiom.preferences(hits)[0].tolist() == [0, 2, 2, 0]
    assert server.seen == [("/api/essays", "café TAX"), ("/api/essays", "café tax")]
    assert Targer(server.url + "/").tag(["café TAX"]) == [[(5, 8, "claim")]]
    assert server.seen[-1][0] == "/api/tag-ibm-fasttext"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("moved", "status 307"),
        ("html", "not TARGER's"),
        ("shape", "not TARGER's"),
        ("alien", "'other' is not in the text"),
        ("silent", "no answer within"),
    ],
)
def test_a_faulty_server_gives_one_line(server, model, cause):
    with pytest.raises(AxiomSearchError, match=f"^{re.escape(server.url)}/{model}: .*{cause}.*$"):
        Targer(server.url, model, timeout=0.5 if model == "silent" else 30).tag(["text"])
    assert len(server.seen) == 1


def test_only_a_server_needs_the_extra(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "requests", None)
    assert ArgUC().preferences(TextStatistics(["We should go."]).hits("go")).shape == (1, 1)
    with pytest.raises(AxiomSearchError, match=r"\.\[targer\]"):
        Targer(server.url).tag(["text"])
