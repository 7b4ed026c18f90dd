"""Runs the examples of the README and of docs/, page by page, in order, in an empty folder.

`python` blocks share one namespace. In `console` blocks each `$ axiomsearch` line is run, and the
lines under it, if any, must be its output, with `...` for what is left out. `sh` blocks are not run.
"""

import doctest
import os
import re
import subprocess
import sys
import textwrap
import types
from pathlib import Path

import click
import pytest

from axiomsearch.cli import COMMANDS, cli

CHECKOUT = Path(__file__).resolve().parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)


def examples(page):
    text = page.read_text(encoding="utf-8")
    blocks = [block for block in BLOCK.finditer(text) if block[2] in ("python", "console")]
    return [(block[2], text.count("\n", 0, block.start(3)), textwrap.dedent(block[3])) for block in blocks]


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for entry in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, _, shown = entry.partition("\n")
        if not command.startswith("axiomsearch "):
            continue
        environment = {**os.environ, "PATH": path, "COLUMNS": "100"}
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", env=environment)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        if shown.strip():
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(shown, done.stdout, flags), (
                f"{command}\n{done.stdout}"
            )


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)  # dataclasses look their module up
    for language, lines_before, block in examples(page):
        if language == "python":
            exec(compile("\n" * lines_before + block, page, "exec"), vars(module))
        else:
            run_console(block)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    guide = CHECKOUT / "docs" / "cli.md"
    link = re.search(rf"\[`{name}`\]\(([\w.-]*)#{name}\)", guide.read_text(encoding="utf-8"))
    assert link, f"docs/cli.md does not link to the reference of {name}"
    page = guide.with_name(link[1] or guide.name)
    text = page.read_text(encoding="utf-8")
    section = re.search(rf"^## {name}\n(.*?)(?=^## |\Z)", text, re.DOTALL | re.MULTILINE)
    assert section, f"{page.name} has no section '## {name}'"
    command = cli.get_command(click.Context(cli), name)
    assert command.help
    for option in command.params:
        if isinstance(option, click.Option):
            assert option.help, option.name
            assert option.opts[0] in section[1]


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
        for target in re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
