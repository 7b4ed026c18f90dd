"""What surrounds every command that uses the engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import click

from axiomsearch.engine import AxiomSearchError
from axiomsearch.engine.jit import one_shot

from .terminal import notice


@contextmanager
def session() -> Iterator[None]:
    @cache  # many kernels, one notice
    def announce_compiling() -> None:
        notice("Compiling for this machine. That takes some seconds, and later runs reuse the result.")

    try:
        with one_shot(on_compile=announce_compiling):
            yield
    except AxiomSearchError as error:
        raise click.ClickException(str(error)) from error
