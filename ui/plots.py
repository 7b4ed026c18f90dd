"""The plots of a comparison and of a tuning. They need no display, and leave matplotlib's settings alone."""

import io
import math
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from axiomsearch.axioms.diagnosis.probe import Probe
from axiomsearch.engine import Scorer, Statistics
from axiomsearch.engine.jit.arrays import F64
from axiomsearch.experiments.comparison import Comparison
from axiomsearch.experiments.tuning import Tuning

from .terminal import counted, visible

_WIDTH = 10  # inches
_GAIN = "#1b6ca8"
_LOSS = "#c8501e"
_GREY = "#667080"
_COLOURS = ("#aab1bc", "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#7a5195")
_DASHES = ("-", "--", "-.", ":")
_HIGHEST_CURVE = 5  # or a scorer that never saturates would flatten the others
_MOST_LABELLED = 15  # rows or columns of a heat map
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": _GREY,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the viewer's fonts cover more scripts
    "svg.hashsalt": "axiomsearch",
    "text.parse_math": False,  # names are text, even with a $
}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _label(name: str, width: int = 42) -> str:
    text = visible(name)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


@_styled()
def topic_plot(comparison: Comparison) -> bytes:
    """A panel for each system but the baseline: its change on every topic, from best to worst."""
    others = comparison.systems[1:]
    columns = 2 if len(others) == 4 else min(len(others), 3)
    rows = math.ceil(len(others) / columns)
    figure = Figure((_WIDTH, 0.5 + 2.1 * rows))
    measure = comparison.measures[0]
    panels = list[Axes]()
    for number, system in enumerate(others, 1):
        axes = figure.add_subplot(rows, columns, number, sharey=panels[0] if panels else None)
        values = np.sort(comparison.changes(system) if comparison.test else system.values[measure])[::-1]
        edges = np.flatnonzero(np.diff(values, prepend=np.inf, append=-np.inf))  # one step for equal values
        axes.stairs(np.maximum(values[edges[:-1]], 0), edges, fill=True, color=_GAIN)
        axes.stairs(np.minimum(values[edges[:-1]], 0), edges, fill=True, color=_LOSS)
        axes.axhline(0, color=_GREY, linewidth=0.6)
        axes.set(title=_label(system.name), xlim=(0, len(values)))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        if difference := system.differences.get(measure):
            outcome = f"{difference.wins:,} better, {difference.losses:,} worse"
            axes.text(0.99, 0.97, outcome, transform=axes.transAxes, ha="right", va="top", color=_GREY)
        panels.append(axes)
    figure.supxlabel("topics, sorted in each panel", fontsize=9)
    figure.supylabel(f"change in {measure}" if comparison.test else measure, fontsize=9)
    return _svg(figure)


def probed_df(statistics: Statistics) -> int:
    """The curves are of a term in 1% of the documents."""
    return max(1, statistics.totals.documents // 100)


def curves(scorer: Scorer, statistics: Statistics, tf: F64, lengths: F64) -> tuple[F64, F64]:
    """A term's score by tf and by length. At the mean length, no occurrence is 0 and one is 1."""
    probe = Probe(scorer, statistics, probed_df(statistics))
    mean = statistics.totals.mean_length
    zero, one = probe([0, 1], mean).tolist()
    unit = abs(one - zero) or 1
    return (probe(tf, mean) - zero) / unit, (probe(1, lengths) - zero) / unit


@_styled()
def curve_plot(scorers: Sequence[Scorer], statistics: Statistics) -> bytes:
    mean = statistics.totals.mean_length
    tf = np.arange(16.0)
    lengths = np.linspace(max(1, mean / 10), max(2, 5 * mean), 100)
    figure = Figure((_WIDTH, 3.6 + 0.2 * math.ceil(len(scorers) / 4)))
    by_tf, by_length = figure.subplots(1, 2)
    lines = []
    for number, scorer in enumerate(scorers):
        # Dashes differ too, and the first line is wide, because several scorers share a curve.
        dashes = _DASHES[(number + number // len(_COLOURS)) % len(_DASHES)]
        style = {
            "color": _COLOURS[number % len(_COLOURS)],
            "linestyle": dashes,
            "linewidth": 1.5 if number else 3.5,
        }
        over_tf, over_length = curves(scorer, statistics, tf, lengths)
        lines += by_tf.plot(tf, over_tf, **style)
        by_length.plot(lengths, over_length, **style)
    by_tf.set(title="Saturation, at the mean length", xlabel="occurrences of the term (tf)", xlim=(0, tf[-1]))
    by_tf.set_ylabel("relative score")
    by_tf.xaxis.set_major_locator(MaxNLocator(integer=True))
    by_length.set(
        title="Length normalisation, at tf = 1", xlabel=f"document length in terms (mean {mean:,.0f})"
    )
    by_length.set_xlim(0, lengths[-1])
    by_length.axvline(mean, color=_GREY, linewidth=0.6, linestyle=":")
    for axes in by_tf, by_length:
        axes.set_ylim(min(0, axes.dataLim.ymin), min(axes.get_ylim()[1], _HIGHEST_CURVE))
        axes.grid(axis="y", color="#e6e8ec")
    labels = [_label(str(scorer), 32) for scorer in scorers]
    figure.legend(
        lines,
        labels,
        loc="outside lower center",
        ncols=len(labels) if len("".join(labels)) < 60 else 4,
        handlelength=3,
    )
    return _svg(figure)


@_styled()
def write_heat_map(tuning: Tuning, path: str | os.PathLike[str]) -> None:
    """The measure over the grid's first two parameters, as PNG, SVG or PDF."""
    surface = tuning.surface.T
    (across, up) = tuning.peak
    figure = Figure((7.5, 2 + 0.38 * min(len(surface), 10)))
    axes = figure.add_subplot()
    # A few very bad corners would use up the colours that tell the good settings apart.
    floor = float(np.quantile(surface, 0.1))
    image = axes.imshow(surface, origin="lower", aspect="auto", cmap="viridis", vmin=floor)
    figure.colorbar(image, label=tuning.measure, extend="min", aspect=5 + 2 * min(len(surface), 10))
    axes.set_yticks([])
    for axis, (name, values) in zip((axes.xaxis, axes.yaxis), tuning.grid.items(), strict=False):
        places = range(0, len(values), math.ceil(len(values) / _MOST_LABELLED))
        axis.set_ticks(places, [f"{values[place]:g}" for place in places])
        axis.set_label_text(_label(name))
    if max(surface.shape) <= _MOST_LABELLED:
        for (y, x), value in np.ndenumerate(surface):
            colour = "black" if value - floor > 0.55 * (surface.max() - floor) else "white"
            axes.text(x, y, f"{value:.3f}", ha="center", va="center", color=colour, fontsize=8)
    axes.add_patch(
        Rectangle((across - 0.5, up - 0.5), 1, 1, fill=False, color=_LOSS, linewidth=2.5, clip_on=False)
    )
    axes.set_title(
        f"Fitted {tuning.measure} on {counted(tuning.topics, 'topic')}; best: {_label(str(tuning.best))}\n"
        f"Held out {tuning.held_out:.4f}, against {tuning.baselines[0].value:.4f} without tuning"
    )
    figure.savefig(path, dpi=150)
