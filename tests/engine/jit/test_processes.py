"""What only a new process shows: the kernel cache, start-up, and peak memory."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from naive import T4, index_of

import axiomsearch.engine

SEARCH = """
import sys
from axiomsearch.engine import Index
from axiomsearch.engine.jit import kernel, one_shot
with one_shot(on_compile=lambda: print("compiling")):
    hits = Index.open(sys.argv[1]).search("cat", algorithm="maxscore")
print(hits.ids, hits[0].document["text"])
"""
FOUND = "['d2', 'd0'] cat cat dog ran\n"


def run(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def saved(tmp_path):
    index_of(T4, path=tmp_path / "index").search("cat")
    return tmp_path / "index"


def test_a_second_process_compiles_nothing_even_after_file_times_are_reset(saved, tmp_path):
    run(SEARCH, saved)
    copy = tmp_path / "site" / "axiomsearch" / "engine"
    shutil.copytree(Path(axiomsearch.engine.__file__).parent, copy)
    for file in copy.rglob("*"):
        os.utime(file, (1e9, 1e9))
    assert run(SEARCH, saved, PYTHONPATH=str(tmp_path / "site")) == FOUND


def test_kernels_run_with_nowhere_to_keep_them(tmp_path):
    (tmp_path / "file").touch()
    code = "from axiomsearch.engine import get_analyzer; print(get_analyzer('whitespace').terms('a b'))"
    assert run(code, NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache")) == "['a', 'b']\n"


def test_nothing_needs_the_modules_that_windows_lacks(tmp_path):
    code = """
import sys
sys.modules.update(resource=None, fcntl=None)
from axiomsearch.engine import Index
assert Index.create(sys.argv[1], [{"id": "a", "text": "cat"}]).search("cat").ids == ["a"]
"""
    assert run(code, tmp_path / "index") == ""


def test_one_query_from_the_shell_does_not_load_numba(saved):
    code = SEARCH.replace(', algorithm="maxscore"', "").replace("\nprint(", "\n    print(")
    assert run(code + "print('numba' in sys.modules)", saved) == FOUND + "False\n"


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads the peak from /proc")
def test_a_million_streamed_documents_stay_within_twice_the_budget(tmp_path):
    code = """
import re, sys
from axiomsearch.engine import Index
def megabytes(name):
    return int(re.search(name + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) // 1024
Index.create(None, [{"id": n % 4000, "text": f"é w{n}"} for n in range(5000)])
before = megabytes("VmRSS")
stream = ({"id": n, "text": f"w{n % 977} w{n % 99991} x{n // 3} and common words"} for n in range(10**6))
index = Index.create(sys.argv[1], stream, memory_mb=96)
print(len(index), index.info().segments, megabytes("VmHWM") - before)
"""
    size, segments, grown = map(int, run(code, tmp_path / "index").split())
    assert size == 10**6 and segments > 1 and grown < 2 * 96
