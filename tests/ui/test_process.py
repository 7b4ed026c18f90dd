"""The command as a process: its start, its terminal, signals and closed pipes."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from calling import COMMAND

from axiomsearch.engine import Index
from axiomsearch.ui import session


def test_control_characters_never_reach_the_terminal(call):
    evil = "\x1b]0;x\x07\x9b2J\r\x08\x7f\u202e"
    document = {"_id": f"a{evil}", "title": f"t{evil}", f"text{evil}": f"cat {evil} sat"}
    Path("evil.jsonl").write_text(json.dumps(document))
    Path("topics.tsv").write_text("q\x1b\tcat")
    outputs = [
        call("index", f"i{evil}", "evil.jsonl"),
        call("search", f"i{evil}", f"cat {evil}"),
        call("search", f"i{evil}", "cat", "--json"),
        call("run", f"i{evil}", "topics.tsv"),
        call("search", f"absent{evil}", "cat"),
        call("search", "t4", "cat", f"--{evil}"),
    ]
    for _, out, err in outputs:
        assert out or err
        assert (out + err).replace("\n", "").isprintable()
    assert outputs[2].records[0]["document"] == document


def test_compiling_is_announced_once(monkeypatch, capsys):
    callbacks, one_shot = [], session.one_shot
    monkeypatch.setattr(session, "one_shot", lambda on_compile: callbacks.append(on_compile) or one_shot())
    with session.session():
        callbacks[0]()
        callbacks[0]()
    assert capsys.readouterr().err.count("Compiling") == 1


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "axiomsearch.engine"}),
        (["search", "t4", "cat"], {"numba", "scipy", "nltk", "axiomsearch.engine.sources.formats.readers"}),
        (["search", "t4", "cat", "--no-rerank"], {"axiomsearch.axioms"}),
        (
            ["search", "t4", "cat"],
            {"dulwich", "filelock", "axiomsearch.ui.where", "axiomsearch.ui.views.syncing"},
        ),
    ],
)
def test_start_up_imports_nothing_it_can_do_without(call, arguments, unwanted):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    script += "from axiomsearch.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
    )
    assert "click" in done.stderr.split()
    assert not unwanted.intersection(done.stderr.split())


@pytest.mark.parametrize("arguments", [["search", "t4", "cat"], ["run", "t4", "topics.tsv"]])
def test_output_that_cannot_be_written(call, arguments):
    Path("topics.tsv").write_text("q\tcat\n")
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (1, b"")
    with open("t4.jsonl") as read_only:
        refused = subprocess.run([*COMMAND, *arguments], stdout=read_only, stderr=subprocess.PIPE)
    assert (refused.returncode, refused.stderr) == (1, b"Error: Bad file descriptor\n")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the system has no named pipes")
def test_ctrl_c_is_quiet_and_leaves_the_index(call):
    os.mkfifo("slow.jsonl")
    with subprocess.Popen(
        [*COMMAND, "index", "t4", "slow.jsonl"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
    ) as process:
        with open("slow.jsonl", "w") as pipe:  # returns once the command is reading
            print('{"text": "cat"}', file=pipe, flush=True)
            process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == (b"", 130)
    assert len(Index.open("t4")) == 4


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="the system has no pseudo-terminals")
def test_a_terminal_gets_a_progress_bar(call):
    screen, terminal = os.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    subprocess.run([*COMMAND, "index", "new", "t4.jsonl"], stderr=terminal, env=environment, check=True)
    assert b"Indexing" in os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
