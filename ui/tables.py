"""Columns of text for a terminal."""

import os
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence

import click

WIDEST = 110


def echo_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines), color=False if os.environ.get("NO_COLOR") else None)


def table(rows: Sequence[Sequence[str]], align: str) -> Iterator[str]:
    """`align` has a `<` or a `>` for each column. Cells may be styled."""
    widths = [max(len(click.unstyle(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, align, widths, strict=True)
        yield "  ".join(
            f"{c:{side}{width + len(c) - len(click.unstyle(c))}}" for c, side, width in cells
        ).rstrip()


def wrapped(text: str, prefix: str = "") -> list[str]:
    """Prose after `prefix`, with later lines indented as far."""
    indent = len(click.unstyle(prefix))
    width = max(30, min(shutil.get_terminal_size((WIDEST, 24)).columns, WIDEST) - indent)
    first, *rest = textwrap.wrap(text, width, break_on_hyphens=False) or [""]
    return [prefix + first, *(" " * indent + line for line in rest)]


def bold(text: str) -> str:
    return click.style(text, bold=True)


def dim(text: str) -> str:
    return text and click.style(text, dim=True)
