"""A comparison as tables of text, which the terminal, LaTeX and the report all show, and as CSV."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from axiomsearch.engine import Scorer
from axiomsearch.experiments.comparison import Comparison, System
from axiomsearch.experiments.measures import is_count
from axiomsearch.experiments.significance import ALPHA, BETTER, WORSE, Difference

from ..tables import bold, dim, table, wrapped
from ..terminal import counted, flowing, visible

DIFFERENCE_HEADINGS = ["difference", "95% interval", "p", "p (Holm)", "wins", "ties", "losses"]

_LONGEST_SPEC = 30
_TEST_NAMES = {"t": "paired t-test", "randomization": "paired randomization test"}
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # which the \\ of the row above would take for its own
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}
_LATEX_MARKS = {"": "", BETTER: r"\rlap{$^\uparrow$}", WORSE: r"\rlap{$^\downarrow$}"}


class Cell(NamedTuple):
    text: str  # safe in a terminal, but not yet escaped for any markup
    is_best: bool = False
    mark: str = ""


class Sheet(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Cell]]
    align: str  # a < or a > for each column
    note: str = ""


def with_short_names(comparison: Comparison, default: Scorer) -> Comparison:
    """The index's own scorer is called "default" if its spec would crowd a table, as that for files does."""
    spec = str(default)

    def shortened(system: System) -> System:
        first, plus, stages = system.name.partition(" + ")
        is_default = system.scorer is not None and first == spec
        return replace(system, name=f"default{plus}{stages}") if is_default else system

    if len(spec) <= _LONGEST_SPEC:
        return comparison
    return replace(comparison, systems=list(map(shortened, comparison.systems)))


def _cells(*texts: str) -> list[Cell]:
    return [Cell(visible(text)) for text in texts]


def summary(comparison: Comparison) -> Sheet:
    systems = comparison.systems
    measures = comparison.measures
    topics = len(comparison.topics)
    rows = [
        [
            *_cells(system.name),
            *(_mean_cell(comparison, system, measure) for measure in measures),
            Cell("" if system.seconds is None else f"{1000 * system.seconds / topics:.3f}"),
        ]
        for system in systems
    ]
    title = f"Means over {counted(topics, 'judged topic' if comparison.test else 'topic')}"
    if counts := list(filter(is_count, measures)):
        title += f" (sums for {', '.join(counts)})"
    return Sheet(
        title, ["scorer", *measures, "ms/query"], rows, "<" + ">" * (len(measures) + 1), _note(comparison)
    )


def _mean_cell(comparison: Comparison, system: System, measure: str) -> Cell:
    means = [round(other.means[measure], 4) for other in (system, *comparison.systems)]
    difference = system.differences.get(measure)
    mark = difference.mark if difference else ""
    return Cell(
        f"{means[0]:.{0 if is_count(measure) else 4}f}",
        bool(comparison.test) and min(means) < means[0] == max(means),
        mark,
    )


def _note(comparison: Comparison) -> str:
    name = visible(comparison.baseline.name)
    if not comparison.test:
        return f"Agreement with {name}: the share of hits in common, and Kendall's rank correlation."
    if len(comparison.systems) == 1:
        return ""
    test = _TEST_NAMES[comparison.test]
    return (
        f"{BETTER} above, {WORSE} below {name} at p < {ALPHA} ({test}, Holm's correction for each measure)."
    )


def difference_texts(difference: Difference) -> list[str]:
    """Under `DIFFERENCE_HEADINGS`."""
    mean, low, high, p, p_holm, *outcomes = difference
    p_values = ("<0.001" if value < 0.001 else f"{value:.3f}" for value in (p, p_holm))
    span = "" if math.isnan(low) else f"{low:+.4f} to {high:+.4f}"
    return [f"{mean:+.4f}", span, *p_values, *(f"{count:,}" for count in outcomes)]


def differences(comparison: Comparison, measure: str) -> Sheet:
    rows = [
        _cells(system.name, *difference_texts(system.differences[measure]))
        for system in comparison.systems
        if system.differences
    ]
    title = f"{measure} against {visible(comparison.baseline.name)}"
    return Sheet(title, ["scorer", *DIFFERENCE_HEADINGS], rows, "<" + ">" * len(DIFFERENCE_HEADINGS))


def extremes(comparison: Comparison, count: int, width: int) -> Sheet:
    """For each system, the `count` topics where it is farthest from the baseline."""
    topics = list(comparison.topics.items())
    rows = []
    for system in comparison.systems[1:]:
        for row in comparison.most_different(system, count):
            if comparison.test:
                figures = [
                    f"{s.values[comparison.measures[0]][row]:.4f}" for s in (comparison.baseline, system)
                ]
            else:
                figures = [f"{values[row]:.4f}" for values in system.values.values()]
            query = flowing(topics[row][1]).strip()
            shown = query if len(query) <= width else f"{query[: width - 1]}…"
            rows.append(_cells(system.name, topics[row][0], *figures, shown))
    headings = ["baseline", comparison.measures[0]] if comparison.test else comparison.measures
    return Sheet("Topics that differ most", ["scorer", "topic", *headings, "query"], rows, "<<>><")


def sheet_lines(sheet: Sheet) -> Iterator[str]:
    marked = [any(cell.mark for cell in column) for column in zip(*sheet.rows, strict=True)]

    def shown(cell: Cell, has_marks: bool) -> str:
        return (bold(cell.text) if cell.is_best else cell.text) + cell.mark.ljust(has_marks)

    rows = [[Cell(dim(heading)) for heading in sheet.header], *sheet.rows]
    yield bold(sheet.title)
    yield from table([list(map(shown, row, marked)) for row in rows], sheet.align)
    if sheet.note:
        yield from map(dim, wrapped(sheet.note))


def as_text(comparison: Comparison) -> list[str]:
    detail = (
        differences(comparison, comparison.measures[0]) if comparison.test else extremes(comparison, 3, 50)
    )
    return [*sheet_lines(summary(comparison)), *(["", *sheet_lines(detail)] if detail.rows else [])]


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def _latex_cell(cell: Cell) -> str:
    return (rf"\textbf{{{cell.text}}}" if cell.is_best else _latex(cell.text)) + _LATEX_MARKS[cell.mark]


def as_latex(comparison: Comparison) -> list[str]:
    """A table that needs no package."""
    sheet = summary(comparison)
    note = _latex(sheet.note).replace(BETTER, r"$\uparrow$", 1).replace(WORSE, r"$\downarrow$", 1)
    header, *rows = (
        " & ".join(map(_latex_cell, row)) + r" \\" for row in [_cells(*sheet.header), *sheet.rows]
    )
    return [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{f'{_latex(sheet.title)}. {note}'.strip()}}}",
        rf"\begin{{tabular}}{{{sheet.align.replace('<', 'l').replace('>', 'r')}}}",
        *(r"\hline", header, r"\hline", *rows, r"\hline"),
        r"\end{tabular}",
        r"\end{table}",
    ]


def _spreadsheet_cell(value: str | float | None) -> str | float:
    """An apostrophe keeps a name from being run as a formula, or read as a number or a date."""
    if isinstance(value, str):
        text = visible(value)
        return f"'{text}" if re.match(r"[\s=+\-@\d]", text) else text
    return "" if value is None or math.isnan(value) else value


def as_csv(comparison: Comparison) -> str:
    """One row for each system, with every figure in full."""
    rows = []
    for system in comparison.systems:
        row: dict[str, str | float | None] = {"scorer": system.name, **system.means}
        row |= {"topics": len(comparison.topics), "seconds": system.seconds}
        for measure, interval in system.intervals.items():
            row[f"{measure} low"], row[f"{measure} high"] = interval
        for measure, difference in system.differences.items():
            row |= {f"{measure} difference {key}": value for key, value in difference._asdict().items()}
        rows.append({key: _spreadsheet_cell(value) for key, value in row.items()})
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[-1]), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
