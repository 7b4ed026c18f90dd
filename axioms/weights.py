"""Weights files: an axiom expression with one axiom on each line, and `#` before a comment."""

import os
from collections.abc import Iterable
from pathlib import Path

from axiomsearch.engine.errors import InputError, UsageError

from .base import Axiom
from .expressions import MAX_LENGTH, parse_axioms

BUILT_IN_WEIGHTS = Path(__file__).with_name("weights.txt")


def read_axioms(path: str | os.PathLike[str]) -> Axiom:
    """The axiom that a file describes."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return parse_axioms(file.read(MAX_LENGTH + 1))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text") from None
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
