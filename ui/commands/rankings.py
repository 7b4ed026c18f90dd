"""What the commands that take any ranking share: our own search, or the run file of another system."""

from collections.abc import Collection, Mapping
from pathlib import Path

import click

from axiomsearch.engine import Searchable
from axiomsearch.experiments import Qrels, read_run
from axiomsearch.experiments.files.given import aligned
from axiomsearch.experiments.outside import Rankings, examples, match_run
from axiomsearch.experiments.own_documents import own_notices

from ..terminal import notice
from .options import PATH, needs

scorer_option = click.option(
    "--scorer", metavar="SPEC", help="Rank with this scorer; by default the index's."
)
run_option = click.option("--run", "run_path", metavar="FILE", type=PATH, help="Take the ranking from a run.")
skip_option = click.option(
    "--skip-missing", is_flag=True, help="Leave out the run's unknown topics and documents."
)
axiom_option = click.option(
    "--axiom", "--axioms", "axioms", metavar="EXPR", multiple=True, help="Only this one; repeatable."
)


def require_one_source(scorer: str | None, run_path: Path | None) -> None:
    if scorer is not None and run_path:
        raise click.UsageError("--scorer and --run each give a ranking; choose one")
    needs("--run", run_path, "--skip-missing")


def read_rankings(
    index: Searchable, topics: Mapping[str, str], run_path: Path, skip_missing: bool
) -> Rankings:
    run = read_run(run_path)
    rankings = match_run(index, topics, run, skip_missing)
    for problem in rankings.problems():
        notice(f"Left out: {problem}.")
    if not run.has_scores:
        notice("The run has ranks but no scores, so LB1 and SCORE do not apply.")
    report_absent("The run has no results for", topics, aligned(run, topics))
    return rankings


def report_absent(opening: str, topics: Collection[str], present: Collection[str]) -> None:
    if absent := [topic for topic in topics if topic not in present]:
        notice(f"{opening} {len(absent):,} of {len(topics):,} topics ({examples(absent)}).")


def report_own_documents(
    index: Searchable, topics: Mapping[str, str], qrels: Qrels | None, drop_self: bool | None
) -> None:
    for message in own_notices(index.statistics, topics, qrels and aligned(qrels, topics), drop_self):
        notice(message)
