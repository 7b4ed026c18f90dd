from pathlib import Path

import click
import numpy as np

from axiomsearch.engine import open_collection
from axiomsearch.engine.parameters import GREEK
from axiomsearch.experiments import read_qrels, read_topics
from axiomsearch.experiments.grids import MAX_VALUES
from axiomsearch.experiments.tuning import tune

from ..collection import open_to_rank
from ..progress import progress_bar
from ..tables import echo_lines
from ..terminal import notice, print_json
from ..views.tuning import tuning_lines
from . import options

_IMAGES = options.OutputPath(".png", ".svg", ".pdf")


@click.command("tune")
@options.index_argument
@options.topics_argument
@click.argument("qrels_path", metavar="QRELS", type=options.PATH)
@click.option("--scorer", metavar="SPEC", help="The scorer to tune; by default the index's.")
@click.option(
    "--grid",
    "ranges",
    metavar="NAME[=VALUES]",
    multiple=True,
    help="Search only this parameter, such as b, b=0.4,0.75 or b=0:1:0.1; repeatable.",
)
@click.option("--measure", metavar="NAME", default="nDCG@10", help="What to maximise.")
@options.fold_options
@options.judging_options
@options.parallel_options
@click.option("--plot", metavar="FILE", type=_IMAGES, help="Draw the heat map as .png, .svg or .pdf.")
@click.option("--save", is_flag=True, help="Make the winner the index's default scorer.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    index_path: Path,
    topics_path: Path,
    qrels_path: Path,
    scorer: str | None,
    ranges: tuple[str, ...],
    measure: str,
    folds: int,
    seed: int,
    drop_self: bool | None,
    numbering: str | None,
    grades: str | None,
    threads: int,
    scheduler: str | None,
    plot: Path | None,
    save: bool,
    as_json: bool,
) -> None:
    """Find the scorer's best parameters for TOPICS and QRELS, and what they gain on held-out topics."""
    grid = dict(map(_parsed, ranges))
    if len(grid) < len(ranges):
        raise click.UsageError("--grid names a parameter twice")
    index = open_to_rank(index_path, scheduler)
    topics = read_topics(topics_path, numbering)
    with progress_bar("Tuning", 0) as advance:
        tuning = tune(
            index,
            topics,
            read_qrels(qrels_path, grades),
            scorer,
            grid,
            measure=measure,
            folds=folds,
            seed=seed,
            drop_self=drop_self,
            threads=threads,
            progress=advance,
        )
    for message in tuning.notices:
        notice(message)
    if as_json:
        print_json(tuning.record())
    else:
        echo_lines(tuning_lines(tuning))
    if plot:
        from ..plots import write_heat_map

        write_heat_map(tuning, plot)
    if save:
        open_collection(index_path).set_default_scorer(tuning.best)
        notice(f"The default scorer of {index_path} is now {tuning.best}.")
        if tuning.baselines[-1].difference.mean < 0:
            notice(f"On held-out topics tuning did worse than the old one, {tuning.baselines[-1].scorer}.")


def _parsed(text: str) -> tuple[str, list[float] | None]:
    name, has_values, values = map(str.strip, text.partition("="))
    try:
        return GREEK.get(name, name), _numbers(values) if has_values else None
    except (ValueError, ArithmeticError):
        raise click.UsageError(
            f"--grid takes NAME, NAME=V1,V2,... or NAME=FIRST:LAST:STEP with up to {MAX_VALUES} values, "
            f"not {text!r:.60}"
        ) from None


def _numbers(text: str) -> list[float]:
    if ":" not in text:
        return [float(value) for value in text.split(",") if value.strip()]
    first, last, step = map(float, text.split(":"))
    steps = int(np.floor((last - first) / step + 1e-9))
    if not 0 <= steps < MAX_VALUES:
        raise ValueError(text)
    return [first + step * n for n in range(steps + 1)]
