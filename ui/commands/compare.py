from dataclasses import replace
from pathlib import Path

import click

from axiomsearch.experiments import Ranker, read_qrels, read_run, read_topics
from axiomsearch.experiments.comparison import Comparison, compare
from axiomsearch.experiments.significance import TESTS

from ..collection import open_to_rank
from ..progress import progress_bar
from ..tables import echo_lines
from ..terminal import notice, print_json
from ..views.comparison import as_csv, as_latex, as_text, with_short_names
from . import options
from .options import PATH, make_ranker

FORMATS = ("table", "json", "csv", "latex")

_PAGES = options.OutputPath(".html", ".htm")


@click.command("compare")
@options.index_argument
@options.topics_argument
@click.argument("qrels_path", metavar="[QRELS]", type=PATH, required=False)
@click.option(
    "--scorer", "specs", metavar="SPEC", multiple=True, help="Repeatable; the first is the baseline."
)
@click.option("--rerank", is_flag=True, help="Add each scorer, re-ranked by the built-in axioms.")
@click.option("--axioms", metavar="EXPR", multiple=True, help="Add each scorer, re-ranked by these.")
@click.option("--depth", metavar="N", type=click.IntRange(1), help="Re-rank this many hits.")
@click.option("--feedback", metavar="SPEC", multiple=True, help="Add each scorer with this feedback.")
@click.option("--run", "run_paths", metavar="FILE", type=PATH, multiple=True, help="Add a run file.")
@click.option("--measure", "measures", metavar="NAME", multiple=True, help="Such as nDCG@10; repeatable.")
@click.option("-k", metavar="N", type=click.IntRange(1), help="Cut every ranking at this depth.")
@click.option("--test", type=click.Choice(TESTS), help="The paired significance test; t by default.")
@click.option("--seed", metavar="N", type=click.IntRange(0), help="For the randomization test.")
@options.judging_options
@options.parallel_options
@click.option("--format", "form", type=click.Choice(FORMATS), help="What to print; a table by default.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each scorer.")
@click.option("--report", metavar="FILE.html", type=_PAGES, help="Write a page with plots.")
def command(
    index_path: Path,
    topics_path: Path,
    qrels_path: Path | None,
    specs: tuple[str, ...],
    rerank: bool,
    axioms: tuple[str, ...],
    depth: int | None,
    feedback: tuple[str, ...],
    run_paths: tuple[Path, ...],
    measures: tuple[str, ...],
    k: int | None,
    test: str | None,
    seed: int | None,
    drop_self: bool | None,
    numbering: str | None,
    grades: str | None,
    threads: int,
    scheduler: str | None,
    form: str | None,
    as_json: bool,
    report: Path | None,
) -> None:
    """Rank TOPICS in several ways, and show which is best by QRELS and whether the difference is real.

    Without QRELS, show how far the rankings agree. Without options, compare the usual scorers.
    """
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} each name a format; choose one")
    options.needs("QRELS", qrels_path, "--test", "--grades")
    options.needs("--test randomization", test == "randomization", "--seed")
    if len(set(run_paths)) < len(run_paths):
        raise click.UsageError("--run names a file twice")
    variants = _variants(rerank, axioms, depth, feedback)
    plain = [Ranker(spec) for spec in specs] or [Ranker()]
    rankers = [*plain, *(replace(variant, scorer=base.scorer) for variant in variants for base in plain)]
    index = open_to_rank(index_path, scheduler)
    topics = read_topics(topics_path, numbering)
    with progress_bar("Comparing", 0) as advance:
        comparison = compare(
            index,
            topics,
            read_qrels(qrels_path, grades) if qrels_path else None,
            rankers if specs or variants else None,
            {str(path): read_run(path) for path in run_paths},
            measures=measures,
            k=k,
            drop_self=drop_self,
            test=test,
            seed=seed,
            threads=threads,
            progress=advance,
        )
    for message in comparison.notices:
        notice(message)
    form = "json" if as_json else form
    shown = with_short_names(comparison, index.default_scorer)
    _print(comparison if form in ("json", "csv") else shown, form)
    if report:
        from ..report import write_report

        write_report(shown, report)


def _variants(
    rerank: bool, expressions: tuple[str, ...], depth: int | None, feedback: tuple[str, ...]
) -> list[Ranker]:
    """What is added to each scorer."""
    variants = [make_ranker(feedback=spec) for spec in feedback]
    if rerank or (depth and not expressions):
        variants.append(make_ranker(rerank=rerank, depth=depth))
    return variants + [make_ranker(axioms=expression, depth=depth) for expression in expressions]


def _print(comparison: Comparison, form: str | None) -> None:
    if form == "json":
        for record in comparison.records():
            print_json(record)
    elif form == "csv":
        click.echo(as_csv(comparison).encode(), nl=False)
    else:
        echo_lines(as_latex(comparison) if form == "latex" else as_text(comparison))
