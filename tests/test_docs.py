"""Runs the examples of the README and of docs/, page by page, in order, in an empty folder.

`python` blocks share one namespace. In `console` blocks each `$ axiomsearch` line is run, and the
lines under it, if any, must be its output, with `...` for what is left out. `sh` blocks are not run.
"""

import doctest
import os
import re
import runpy
import subprocess
import sys
import textwrap
import types
from pathlib import Path

import click
import pytest

from axiomsearch.cli import COMMANDS, cli
from axiomsearch.engine.index.format import layout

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


def read(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_has_help(name):
    command = cli.get_command(click.Context(cli), name)
    assert command.help
    assert all(option.help for option in command.params if isinstance(option, click.Option))


def test_the_command_reference_is_current():
    script = runpy.run_path(str(CHECKOUT / "scripts" / "write_command_reference.py"))
    assert read("docs/cli.md") == script["current_page"](), "run python -m scripts.write_command_reference"


@pytest.mark.parametrize("page", ["docs/architecture.md", "docs/format.md"])
def test_paths_in_the_source_exist(page):
    paths = re.findall(r"`([\w./]+(?:\.py|/))`", read(page))
    assert paths
    assert [path for path in paths if not (CHECKOUT / path).exists()] == []


def test_the_format_names_every_section_of_the_layout():
    sections = {name for group in vars(layout).values() for name in getattr(group, "_fields", ())}
    named = set(re.findall(r"`(?:[a-z]+N_)?(\w+)`", read("docs/format.md")))
    assert sections
    assert sections - named == set()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
