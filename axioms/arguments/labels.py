"""Argumentative units that a user already has."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from axiomsearch.engine import sources  # its readers load on first use
from axiomsearch.engine.errors import InputError, UsageError

from .tagger import Unit, checked_units

Source = str | os.PathLike[str] | Mapping[str, Iterable[tuple[int, int, str]]]


class Labels:
    """Looks units up by text, in a mapping or in JSON lines with `text` and `spans`.

    A text that is not listed is an error, or without `strict` has no units.
    """

    def __init__(self, source: Source, strict: bool = True) -> None:
        if not isinstance(strict, bool):
            raise UsageError(f"Labels: strict must be True or False, not {strict!r:.40}")
        self._strict = strict
        self._path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        if self._path:
            self._units = _read(Path(self._path).expanduser())
        elif isinstance(source, Mapping) and all(isinstance(text, str) for text in source):
            self._units = {text: checked_units(text, spans, "Labels") for text, spans in source.items()}
        else:
            raise UsageError(f"Labels takes a file name or a dict from texts to spans, not {source!r:.40}")

    def tag(self, texts: Sequence[str]) -> list[list[Unit]]:
        for text in texts if self._strict else ():
            if text.strip() and text not in self._units:
                raise InputError(f"{self._path or 'Labels'}: no labels for the text {text!r:.60}")
        return [list(self._units.get(text, ())) for text in texts]

    def __repr__(self) -> str:
        source = self._path or {text: list(map(tuple, units)) for text, units in self._units.items()}
        return f"Labels({source!r}{'' if self._strict else ', strict=False'})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labels) and (self._strict, self._units) == (other._strict, other._units)

    def __hash__(self) -> int:
        return hash((self._strict, len(self._units)))


def _read(path: Path) -> dict[str, list[Unit]]:
    """A text that stands on several lines has the units of them all."""
    units: dict[str, list[Unit]] = {}
    for batch in sources.read_jsonl(path):
        for line, record in zip(batch.lines, batch.documents, strict=True):
            text = record.get("text")
            if not isinstance(text, str) or "spans" not in record:
                raise InputError(f'{sources.place(path, line)}: expected an object with "text" and "spans"')
            units.setdefault(text, []).extend(checked_units(text, record["spans"], sources.place(path, line)))
    return {text: sorted(set(found)) for text, found in units.items()}
