from dataclasses import asdict
from pathlib import Path

import click

from axiomsearch.engine import Hits, Searchable, open_collection
from axiomsearch.experiments import Run, read_run, read_topics
from axiomsearch.experiments.explanations import explain_pair
from axiomsearch.experiments.files.given import aligned
from axiomsearch.experiments.outside import match_run, without_own_documents

from ..tables import echo_lines
from ..terminal import notice, print_json
from ..views.analysis import explanation_lines
from . import rankings
from .options import PATH, index_argument, needs, numbering_option


@click.command("why")
@index_argument
@click.argument("query")
@click.argument("first", metavar="ID_A")
@click.argument("second", metavar="ID_B")
@click.option(
    "--topics", "topics_path", metavar="FILE", type=PATH, help="QUERY is a topic's id in this file."
)
@rankings.scorer_option
@rankings.run_option
@rankings.axiom_option
@click.option("--all", "show_all", is_flag=True, help="Also show the values of undecided axioms, and zeros.")
@rankings.skip_option
@numbering_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    index_path: Path,
    query: str,
    first: str,
    second: str,
    topics_path: Path | None,
    scorer: str | None,
    run_path: Path | None,
    axioms: tuple[str, ...],
    show_all: bool,
    skip_missing: bool,
    numbering: str | None,
    as_json: bool,
) -> None:
    """Show which of two documents each axiom prefers for QUERY, and the values behind each preference."""
    rankings.require_one_source(scorer, run_path)
    if run_path and not topics_path:
        raise click.UsageError("--run needs --topics, and the id of a topic as QUERY")
    needs("--topics", topics_path, "--numbering")
    index = open_collection(index_path)
    text = aligned(read_topics(topics_path, numbering), [query]).get(query) if topics_path else query
    if text is None:
        raise click.ClickException(f"{topics_path} has no topic with the id {query!r:.60}")
    if run_path:
        hits = _from_run(index, query, text, run_path, skip_missing)
    else:
        hits = index.search(text, max(len(index), 1), scorer)
    if topics_path and query not in (first, second, first.rpartition("#")[0], second.rpartition("#")[0]):
        hits = without_own_documents({query: hits}, None, None)[query]  # so that ranks are as in a run
    explanation = explain_pair(hits, first, second, axioms or None)
    if as_json:
        print_json(asdict(explanation))
    else:
        echo_lines(explanation_lines(explanation, index.statistics, show_all or bool(axioms)))


def _from_run(index: Searchable, topic: str, query: str, path: Path, skip_missing: bool) -> Hits:
    run = read_run(path)
    by_topic = aligned(run, [topic])
    if topic not in by_topic:
        raise click.ClickException(f"{path} has no results for the topic {topic!r:.60}")
    part = Run({topic: by_topic[topic]})
    part.has_scores = run.has_scores
    matched = match_run(index, {topic: query}, part, skip_missing)
    for problem in matched.problems():
        notice(f"Left out: {problem}.")
    return matched[topic]
