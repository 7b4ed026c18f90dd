"""The command, as the tests call it."""

import re
import sys

import pytest
from calling import T4, Result, write_corpus

from axiomsearch import cli


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """Runs the real entry point in a folder that holds t4.jsonl and its index, t4."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["axiomsearch", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        out, err = capsys.readouterr()
        return Result(exit.value.code or 0, out, re.sub(r"Compiling .*\n", "", err))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    write_corpus("t4.jsonl", T4)
    assert call("index", "t4", "t4.jsonl").status == 0
    return call
