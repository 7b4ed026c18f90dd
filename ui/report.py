"""A comparison as one HTML file, which loads nothing and runs nothing."""

import os
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from pathlib import Path

from axiomsearch.engine import Scorer
from axiomsearch.experiments.comparison import Comparison
from axiomsearch.experiments.significance import BETTER

from . import plots
from .terminal import counted, visible
from .views.comparison import Cell, Sheet, differences, extremes, summary

_HEAD = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Comparison of rankings</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d232b; background: #fff;
       max-width: 960px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin: 0 }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .5rem }
p { color: #566070; margin: .4rem 0 }
img { width: 100% }
div { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem 1.1rem .3rem 0; text-align: left; vertical-align: top;
         border-bottom: 1px solid #e6e8ec }
th { color: #566070; font-weight: 600; border-color: #9aa3b0 }
td:first-child { min-width: 10em }
.figure { text-align: right; white-space: nowrap }
.better, .worse { display: inline-block; width: 0; font-size: .75em; text-indent: .2em }
.better { color: #1b6ca8 }
.worse { color: #c8501e }
summary { cursor: pointer; color: #1b6ca8; margin: .6rem 0 }
ul { background: #fff7e6; margin: 1rem 0; padding: .6rem 1rem .6rem 2rem; overflow-wrap: anywhere }
</style>
<h1>Comparison of rankings</h1>"""


def write_report(comparison: Comparison, path: str | os.PathLike[str]) -> None:
    Path(path).write_text("\n".join(_parts(comparison)), encoding="utf-8")


def _parts(comparison: Comparison) -> Iterator[str]:
    totals = comparison.statistics.totals
    baseline = visible(comparison.baseline.name)
    yield _HEAD
    yield _paragraph(f"{counted(totals.documents, 'document')}. The baseline is {baseline}.")
    if comparison.notices:
        yield f"<ul>{''.join(f'<li>{escape(visible(notice))}</li>' for notice in comparison.notices)}</ul>"
    yield from _section(summary(comparison))
    if len(comparison.systems) > 1:
        yield from _contrasts(comparison)
    scorers: list[Scorer] = []
    for system in comparison.systems:
        if system.scorer is not None and system.scorer not in scorers:
            scorers.append(system.scorer)
    if scorers and totals.length:
        yield "<h2>What one term adds to a score</h2>"
        yield _paragraph(
            f"For a term in {counted(plots.probed_df(comparison.statistics), 'document')}. At the mean "
            "length, no occurrence counts 0 and one counts 1, so scorers that differ only in their IDF "
            "share a curve."
        )
        yield _image(plots.curve_plot(scorers, comparison.statistics), "Scores by tf and by length")
    if (farthest := extremes(comparison, 5, 160)).rows:
        yield from _section(farthest)
    yield "</html>\n"


def _contrasts(comparison: Comparison) -> Iterator[str]:
    if comparison.test:
        first, *others = (differences(comparison, measure) for measure in comparison.measures)
        yield from _section(first)
        for sheet in others:
            yield f"<details><summary>{escape(sheet.title)}</summary>{_table(sheet)}</details>"
    yield "<h2>Differences by query</h2>"
    yield _image(plots.topic_plot(comparison), "Each topic against the baseline")


def _section(sheet: Sheet) -> Iterator[str]:
    yield f"<h2>{escape(sheet.title)}</h2>"
    yield _table(sheet)
    yield _paragraph(sheet.note)


def _table(sheet: Sheet) -> str:
    def row(tag: str, cells: list[Cell]) -> str:
        kinds = (' class="figure"' if side == ">" else "" for side in sheet.align)
        inner = (f"<{tag}{kind}>{_cell(cell)}</{tag}>" for cell, kind in zip(cells, kinds, strict=True))
        return f"<tr>{''.join(inner)}</tr>\n"

    body = "".join(row("td", cells) for cells in sheet.rows)
    return f"<div><table>\n{row('th', list(map(Cell, sheet.header)))}{body}</table></div>"


def _cell(cell: Cell) -> str:
    text = f"<b>{escape(cell.text)}</b>" if cell.is_best else escape(cell.text)
    kind = "better" if cell.mark == BETTER else "worse"
    return f'{text}<span class="{kind}">{cell.mark}</span>' if cell.mark else text


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _image(svg: bytes, description: str) -> str:
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
