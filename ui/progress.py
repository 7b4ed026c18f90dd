"""A progress bar on stderr, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from .terminal import ERASE_LINE

_STEPS = 1000  # the bar counts shares, since the total may change
_LINE_UP = "\x1b[A"


@contextmanager
def progress_bar(label: str, total: int, shown: bool = True) -> Iterator[Callable[..., None]]:
    """Yields a function to call with how much of `total` is done, and perhaps with a new total."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done, total=0: None
        return
    known_total = total
    bar = click.progressbar(length=_STEPS, label=label, file=sys.stderr)

    def advance(done: int, total: int = 0) -> None:
        nonlocal known_total
        known_total = total or known_total
        if known_total:
            bar.update(_STEPS * done // known_total - bar.pos)

    try:
        with bar:
            yield advance
    finally:
        click.echo(_LINE_UP + ERASE_LINE, err=True, nl=False)
