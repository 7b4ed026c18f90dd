"""The analysis of rankings as people read it, and as programs do."""

import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click
import numpy as np

from axiomsearch.engine import Statistics
from axiomsearch.experiments.agreement import Agreement, AgreementReport, AxiomReport, Mistake
from axiomsearch.experiments.explanations import PairExplanation, Verdict
from axiomsearch.experiments.passages import held

from ..tables import bold, dim, table, wrapped
from ..terminal import counted, flowing, visible

_OPENING_CHARACTERS = 64


def agreement_record(row: AxiomReport, is_judged: bool) -> dict[str, Any]:
    record = {"axiom": row.axiom, "pairs": row.pairs, "decided": row.decided}
    record |= {"decided_share": row.decided_share, "ranking": _counts(row.ranking)}
    judged = {"judgments": _counts(row.judgments), "fixes": row.fixes, "breaks": row.breaks}
    return record | judged if is_judged else record


def _counts(agreement: Agreement) -> dict[str, Any]:
    return asdict(agreement) | {"strict": agreement.strict, "with_ties": agreement.with_ties}


def _percent(share: float | None) -> str:
    if share is None:
        return dim("-")
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def agreement_lines(report: AgreementReport, depth: int) -> Iterator[str]:
    yield f"{counted(report.pairs, 'pair')} among the first {depth} hits of {counted(report.topics, 'topic')}"
    yield ""
    rows = [
        list(map(dim, ["", "", "Ranking", "", "Judgments", "", "", "", ""])),
        list(
            map(bold, ["Axiom", "Decides", "agrees", "+ties", "agrees", "+ties", "Pairs", "Fixes", "Breaks"])
        ),
        *map(_agreement_cells, report.axioms.values()),
    ]
    shown = 9 if report.judged_topics else 4
    yield from table([row[:shown] for row in rows], "<" + ">" * (shown - 1))
    yield ""
    legend = (
        "agrees: of the pairs that the axiom decides and that differ in score or grade; a coin gets 50%. "
        "+ties: counting the others as agreement."
    )
    if report.judged_topics:
        baseline = report.baseline
        strict = counted(baseline.agree + baseline.disagree, "pair")
        yield f"The ranking itself agrees with the judgments on {_percent(baseline.strict)} of {strict}."
        legend += (
            " Pairs: decided, and different in grade. Fixes: the ranking is wrong and the axiom right. "
            "Breaks: the reverse."
        )
    yield from map(dim, wrapped(legend))


def _agreement_cells(row: AxiomReport) -> list[str]:
    ranking = row.ranking
    judged = row.judgments
    shares = row.decided_share, ranking.strict, ranking.with_ties, judged.strict, judged.with_ties
    fixes = click.style(f"{row.fixes:,}", fg="green" if row.fixes > row.breaks else None)
    counts = f"{judged.agree + judged.disagree:,}", fixes, f"{row.breaks:,}"
    return [visible(row.axiom), *map(_percent, shares), *counts]


def _opening(statistics: Statistics, id: str) -> str:
    (texts,) = statistics.texts(np.array(held(statistics, [id])[id][:1]))
    text = flowing(next(filter(None, texts), "")[: 4 * _OPENING_CHARACTERS]).strip()
    return text if len(text) <= _OPENING_CHARACTERS else text[: _OPENING_CHARACTERS - 1].rstrip() + "…"


def _id(id: str) -> str:
    return click.style(visible(id), fg="cyan")


def mistake_record(mistake: Mistake) -> dict[str, Any]:
    return mistake._asdict() | {"above": mistake.above._asdict(), "below": mistake.below._asdict()}


def mistake_lines(mistake: Mistake, query: str, statistics: Statistics) -> Iterator[str]:
    yield from wrapped(flowing(query), bold(f"Topic {visible(mistake.topic)}: "))
    rows = [
        ["", f"{side.rank}.", _id(side.id), f"grade {side.grade:g}", _opening(statistics, side.id)]
        for side in (mistake.above, mistake.below)
    ]
    yield from table(rows, "<><<<")
    yield from wrapped(visible(", ".join(mistake.right)), click.style("  Right: ", fg="green"))
    if mistake.wrong:
        yield from wrapped(visible(", ".join(mistake.wrong)), click.style("  Wrong: ", fg="red"))


def explanation_lines(explanation: PairExplanation, statistics: Statistics, show_all: bool) -> Iterator[str]:
    sides = {"A": explanation.first, "B": explanation.second}
    yield from wrapped(flowing(explanation.query), bold("Query: "))
    rows = [
        [
            bold(name),
            _id(side.id),
            f"rank {side.rank}",
            f"score {_value(side.score)}",
            _opening(statistics, side.id),
        ]
        for name, side in sides.items()
    ]
    yield from table(rows, "<<<<<")
    verdicts = explanation.verdicts
    undecided = [verdict for verdict in verdicts if not verdict.preference]
    yield from _group("For A", [verdict for verdict in verdicts if verdict.preference > 0], show_all)
    yield from _group("For B", [verdict for verdict in verdicts if verdict.preference < 0], show_all)
    if show_all:
        yield from _group("Undecided", undecided, show_all)
        return
    for unmet in dict.fromkeys(verdict.unmet for verdict in undecided):
        names = ", ".join(verdict.axiom for verdict in undecided if verdict.unmet == unmet)
        yield ""
        yield from wrapped(visible(names), bold(f"Undecided, as {unmet} fails: " if unmet else "Undecided: "))


def _group(title: str, verdicts: list[Verdict], show_all: bool) -> Iterator[str]:
    if not verdicts:
        return
    yield ""
    yield bold(title)
    width = min(max(len(verdict.axiom) for verdict in verdicts), 24)
    for verdict in verdicts:
        note = f" Its precondition {verdict.unmet} fails." if verdict.unmet else ""
        yield from wrapped(verdict.description + note, f"  {visible(verdict.axiom):<{width}}  ")
        for label, (first, second) in verdict.values.items():
            if show_all or first or second:
                line = f"{visible(label)}: A {_value(first)}, B {_value(second)}"
                yield textwrap.indent(dim(line) if first == second else line, " " * (width + 6))


def _value(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.5g}" if isinstance(value, float) else visible(str(value))
