"""A progress bar on stderr, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str, total: int, shown: bool = True) -> Iterator[Callable[..., None]]:
    """Yields a function to call with how much of `total` is done, and perhaps with a new total."""
    if not (shown and sys.stderr.isatty()):
        yield lambda done, total=0: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn

    columns = *Progress.get_default_columns(), SpinnerColumn(finished_text="finishing")
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total or None)
        yield lambda done, total=0: bar.update(task, completed=done, total=total or None)
