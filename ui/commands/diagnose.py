from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from axiomsearch.axioms.diagnosis import Collection, Finding, diagnose
from axiomsearch.axioms.diagnosis.constraints import CONSTRAINTS
from axiomsearch.engine import SCORERS, open_collection

from ..tables import bold, dim, echo_lines, table, wrapped
from ..terminal import counted, print_json, visible
from .options import PATH

# Left out: the variants that only fix a parameter or add fields, and the one that has no defaults.
_NOT_BY_DEFAULT = "bm1", "bm15", "bm11", "bm25f", "bm25-fields", "two-poisson"


@click.command("diagnose")
@click.argument("index_path", metavar="[INDEX]", type=PATH, required=False)
@click.option(
    "--scorer", "specs", metavar="SPEC", multiple=True, help="A scorer to test; by default, a dozen."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each scorer and axiom.")
def command(index_path: Path | None, specs: tuple[str, ...], as_json: bool) -> None:
    """Test scorers against the retrieval constraints, with a counterexample for each violation.

    With an INDEX, its statistics are used, and the affected terms and documents are counted.
    """
    collection = Collection(open_collection(index_path).statistics if index_path else None)
    findings = diagnose(specs or [name for name in SCORERS if name not in _NOT_BY_DEFAULT], collection)
    if as_json:
        for finding in findings:
            print_json(_record(finding))
    else:
        echo_lines([*_overview(findings), "", *_caveat(collection), *_violations(findings)])


def _record(finding: Finding) -> dict[str, Any]:
    record = {name: value for name, value in asdict(finding).items() if value is not None}
    if finding.counterexample:
        record["counterexample"]["text"] = str(finding.counterexample)
    return record | {"holds": finding.holds}


def _overview(findings: list[Finding]) -> Iterator[str]:
    rows = [[bold("scorer"), *(bold(constraint.name) for constraint in CONSTRAINTS)]]
    for first in range(0, len(findings), len(CONSTRAINTS)):
        own = findings[first : first + len(CONSTRAINTS)]
        cells = (dim("holds") if finding.holds else click.style("FAILS", fg="red") for finding in own)
        rows.append([visible(own[0].scorer), *cells])
    return table(rows, "<" * len(rows[0]))


def _caveat(collection: Collection) -> list[str]:
    return wrapped(f'"holds" means that no violation was found in the range searched: {collection}.')


def _violations(findings: list[Finding]) -> Iterator[str]:
    order = [constraint.name for constraint in CONSTRAINTS]
    failed = sorted((f for f in findings if not f.holds), key=lambda finding: order.index(finding.axiom))
    width = max((len(finding.scorer) for finding in failed), default=0)
    for (axiom, statement), group in groupby(failed, lambda finding: (finding.axiom, finding.statement)):
        yield from ["", *wrapped(statement, bold(f"{axiom}: "))]
        for finding in group:
            text = str(finding.counterexample)
            if finding.affected_terms is not None and finding.affected_documents is not None:
                terms = finding.affected_terms
                documents = finding.affected_documents
                text += f" Affects {counted(terms, 'term')} and {counted(documents, 'document')}."
            yield from wrapped(text, f"  {visible(finding.scorer):<{width}}  ")
