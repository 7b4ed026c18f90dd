"""Weights files: an axiom expression with one axiom on each line, and `#` before a comment."""

import os
from collections.abc import Iterable
from pathlib import Path

from axiomsearch.engine.errors import InputError, UsageError
from axiomsearch.engine.sources import ReadOptions
from axiomsearch.engine.sources.formats.records import Lines

from .base import Axiom
from .expressions import MAX_LENGTH, parse_axioms

BUILT_IN_WEIGHTS = Path(__file__).with_name("weights.txt")


def read_axioms(path: str | os.PathLike[str]) -> Axiom:
    """The axiom that a file describes."""
    text = ""
    for _, line in Lines(Path(path), ReadOptions()):
        if len(text := f"{text}{line}\n") > MAX_LENGTH + 1:
            break
    try:
        return parse_axioms(text.removesuffix("\n"))
    except UsageError as error:
        raise InputError(f"{path}: {error}") from None


def write_axioms(path: str | os.PathLike[str], axiom: Axiom, comments: Iterable[str] = ()) -> None:
    """Write what `read_axioms` reads."""
    addends = axiom.addends()
    lines = [f"# {line}" for comment in comments for line in comment.splitlines()]
    if addends is None:
        lines.append(repr(axiom))
    for number, (weight, rule) in enumerate(addends or ()):
        sign = "-" if weight < 0 else "+" if number else " "
        lines.append(f"{sign} {abs(weight)!r:<6} * {rule.text}")
    try:
        Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
