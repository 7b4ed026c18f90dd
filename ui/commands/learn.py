from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from axiomsearch.axioms import DEFAULT_DEPTH, MAX_DEPTH, Axiom, write_axioms
from axiomsearch.engine import Hits, open_collection
from axiomsearch.experiments import Qrels, Ranker, read_qrels, read_topics
from axiomsearch.experiments.files.given import aligned
from axiomsearch.experiments.learning.imitation import imitate
from axiomsearch.experiments.learning.learning import candidates, first_stage, learn, write_features

from ..progress import progress_bar
from ..tables import echo_lines
from ..terminal import notice, print_json
from ..views.learning import imitation_lines, imitation_summary, learning_lines, learning_summary
from . import options, rankings

_WEIGHTS = options.OutputPath(".axioms")
_FEATURES = options.OutputPath(".svm", ".svmlight", ".letor")


@click.command("learn")
@options.index_argument
@options.topics_argument
@click.argument("qrels_path", metavar="[QRELS]", type=options.PATH, required=False)
@click.option("--output", "-o", metavar="FILE.axioms", type=_WEIGHTS, help="Save the weights for --axioms.")
@click.option("--run", "run_path", metavar="FILE", type=options.PATH, help="Fit to this run, not to QRELS.")
@click.option("--scorer", metavar="SPEC", help="The first stage; by default the index's.")
@click.option("--axiom", "extra", metavar="EXPR", multiple=True, help="Weigh this axiom too; repeatable.")
@click.option(
    "--depth", metavar="N", type=click.IntRange(2, MAX_DEPTH), default=DEFAULT_DEPTH, help="Hits a topic."
)
@options.fold_options
@click.option("--features", metavar="FILE.svm", type=_FEATURES, help="Also export the axioms' grades.")
@rankings.skip_option
@options.judging_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    index_path: Path,
    topics_path: Path,
    qrels_path: Path | None,
    output: Path | None,
    run_path: Path | None,
    scorer: str | None,
    extra: tuple[str, ...],
    depth: int,
    folds: int,
    seed: int,
    features: Path | None,
    drop_self: bool | None,
    skip_missing: bool,
    numbering: str | None,
    grades: str | None,
    as_json: bool,
) -> None:
    """Fit the weights of the axioms to TOPICS and QRELS, and show what they gain on held-out topics.

    With --run in place of QRELS, show how much of that run's order the axioms explain.
    """
    if bool(qrels_path) == bool(run_path):
        raise click.UsageError("give either QRELS or --run")
    rankings.require_one_source(scorer, run_path)
    options.needs("QRELS", qrels_path, "--features", "--grades")
    axioms = list(map(options.given_axioms, extra))
    index = open_collection(index_path)
    topics = read_topics(topics_path, numbering)
    if run_path:
        found = rankings.read_rankings(index, topics, run_path, skip_missing)
        rankings.report_own_documents(index, topics, None, drop_self)
        with progress_bar("Learning", 0) as advance:
            imitation = imitate(
                found, axioms, depth=depth, folds=folds, seed=seed, drop_self=drop_self, progress=advance
            )
        print_json(imitation.record()) if as_json else echo_lines(imitation_lines(imitation))
        _save(output, imitation.axioms, imitation_summary(imitation))
    elif qrels_path:
        qrels = aligned(read_qrels(qrels_path, grades), topics)
        with progress_bar("Learning", 0) as advance:
            learning = learn(
                index,
                topics,
                qrels,
                scorer,
                axioms,
                depth=depth,
                folds=folds,
                seed=seed,
                drop_self=drop_self,
                progress=advance,
            )
        for message in learning.notices:
            notice(message)
        print_json(learning.record()) if as_json else echo_lines(learning_lines(learning))
        _save(output, learning.axioms, learning_summary(learning))
        if features:
            judged = {id: query for id, query in topics.items() if id in qrels}
            _export(
                features,
                first_stage(index, judged, qrels, Ranker(scorer, drop_self=drop_self), depth),
                qrels,
                axioms,
            )


def _save(path: Path | None, axiom: Axiom, comments: Iterable[str]) -> None:
    if path:
        write_axioms(path, axiom, comments)
    notice(f"Saved. Use them with --axioms {path}" if path else "To save the weights, add -o FILE.axioms")


def _export(path: Path, found: Mapping[str, Hits], qrels: Qrels, extra: list[Axiom]) -> None:
    axioms = candidates(extra)
    with path.open("wb") as file:
        write_features(file, found, qrels, axioms)
    notice(f"The columns of {path} are {', '.join(axiom.text for axiom in axioms)}.")
