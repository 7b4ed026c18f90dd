"""A tuning as people read it in a terminal."""

from collections.abc import Iterator

import click
import numpy as np

from axiomsearch.experiments.tuning import Tuning

from ..tables import bold, dim, table, wrapped
from ..terminal import counted, visible
from .comparison import DIFFERENCE_HEADINGS, Cell, Sheet, difference_texts, sheet_lines

_SHADES = (54, 60, 31, 36, 78, 149, 226)  # of the 256 colours, dark to light
_WIDEST_MAP = 15


def tuning_lines(tuning: Tuning) -> Iterator[str]:
    if tuning.surface.shape[1] <= _WIDEST_MAP:
        yield from _heat_map(tuning)
        yield ""
    yield f"Best of {counted(tuning.tried, 'setting')}: {bold(visible(str(tuning.best)))}"
    yield (
        f"Held-out {tuning.measure}: {bold(f'{tuning.held_out:.4f}')} "
        f"({len(tuning.fold_winners)} folds of {counted(tuning.topics, 'topic')})"
    )
    yield from map(dim, wrapped(visible("; ".join(map(str, tuning.fold_winners))), "The folds chose "))
    yield ""
    rows = [[visible(str(s)), f"{value:.4f}", *difference_texts(d)] for s, value, d in tuning.baselines]
    header = ["scorer", tuning.measure, *DIFFERENCE_HEADINGS]
    kept = [n for n, heading in enumerate(header) if "Holm" not in heading]  # each test stands alone
    cells = [[Cell(row[n]) for n in kept] for row in rows]
    align = "<" + ">" * (len(kept) - 1)
    yield from sheet_lines(Sheet("Held out, against no tuning", [header[n] for n in kept], cells, align))


def _heat_map(tuning: Tuning) -> Iterator[str]:
    (down, row_values), *others = tuning.grid.items()
    across, column_values = others[0] if others else ("", ())
    # Each shade takes as many cells, so that a few bad corners do not make the rest look alike.
    ranks = np.sort(tuning.surface, axis=None).searchsorted(tuning.surface)
    shades = ranks * len(_SHADES) // ranks.size

    def cell(place: tuple[int, int]) -> str:
        text = f"{tuning.surface[place]:.3f}{'*' if place == tuning.peak else ' '}"
        return click.style(text, fg=231 if shades[place] < 3 else 16, bg=_SHADES[shades[place]])

    corner = visible(f"{down} \\ {across}" if across else down)
    header = [corner, *([f"{value:g} " for value in column_values] or [""])]
    rows = [
        [f"{value:g}", *(cell((row, column)) for column in range(len(header) - 1))]
        for row, value in enumerate(row_values)
    ]
    yield bold(f"Fitted {tuning.measure}, on all topics")
    yield from table([header, *rows], ">" * len(header))
