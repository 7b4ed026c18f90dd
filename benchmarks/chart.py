"""The search benchmark as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from .engines import OURS

PEER_COLOURS = "#b0b7c3", "#8d99ae", "#66758f", "#434f66"
OUR_COLOUR = "#d9480f"


def draw(cells: dict[str, dict[str, float]], title: str, path: Path) -> None:
    """For each cell, each engine's time as a multiple of ours."""
    engines = [OURS, *(name for name in next(iter(cells.values())) if name != OURS)]
    figure = Figure(figsize=(9.5, 3.8), layout="constrained")
    axes = figure.subplots()
    width = 0.84 / len(engines)
    for place, (name, colour) in enumerate(zip(engines, (OUR_COLOUR, *PEER_COLOURS), strict=False)):
        centres = np.arange(len(cells)) + (place - (len(engines) - 1) / 2) * width
        ratios = [times[name] / times[OURS] for times in cells.values()]
        bars = axes.bar(centres, ratios, width * 0.92, label=name, color=colour)
        if name != OURS:
            axes.bar_label(
                bars, [f"{ratio:.1f}" if ratio < 9.95 else f"{ratio:.0f}" for ratio in ratios], fontsize=7
            )
    labels = [f"{cell.replace(', ', chr(10))}\n{times[OURS]:,.0f} µs" for cell, times in cells.items()]
    axes.set_xticks(range(len(cells)), labels, fontsize=9)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}×"))
    axes.set_ylabel("time, as a multiple of ours")
    axes.set_title(title, loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=len(engines), frameon=False, loc="upper left", fontsize=9)
    axes.margins(x=0.01, y=0.14)
    figure.savefig(path, dpi=130)
