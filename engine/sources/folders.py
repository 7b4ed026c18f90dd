"""Which files of a folder are documents."""

import os
from collections.abc import Callable, Iterator, Set
from pathlib import Path

from .formats import FORMATS
from .streams import CHUNK_BYTES, format_suffix, open_bytes

_BEIR_CORPUS = {"corpus.jsonl", "corpus.jsonl.gz"}
_BEIR_QUERIES = {"queries.jsonl", "queries.jsonl.gz"}


def walk(folder: Path, exclude: Set[Path], skip: Callable[[str], None]) -> Iterator[Path]:
    """The readable files in the order of their paths. Hidden and excluded ones are passed over in silence."""
    root = folder.resolve()
    for parent, folders, names in os.walk(folder, onerror=lambda e: skip(f"{e.filename}: {e.strerror}")):
        if _BEIR_CORPUS.intersection(names) and _BEIR_QUERIES.intersection(names):
            # The queries' ids would replace documents.
            folders.clear()
            yield Path(parent, min(_BEIR_CORPUS.intersection(names)))
            continue
        folders[:] = [name for name in _visible(folders) if Path(parent, name).resolve() not in exclude]
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        for path in (Path(parent, name) for name in _visible(names) + links):
            if reason := _reason_to_skip(path, root):
                skip(f"{path}: {reason}")
            else:
                yield path


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))


def _reason_to_skip(path: Path, root: Path) -> str | None:
    if os.path.islink(path):  # what a link inside the folder points to is found under its own name
        return "a link" if Path(os.path.realpath(path)).is_relative_to(root) else "a link out of the folder"
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return "not a readable, regular file"
    suffix = format_suffix(path)
    if suffix not in FORMATS or (suffix == ".json" and not _is_pyserini(path)):
        return "unsupported type"
    return None


def _is_pyserini(path: Path) -> bool:
    """Pyserini names its JSON Lines `.json`. Most other `.json` files in a folder are not documents."""
    with open_bytes(path) as (stream, _):
        return b'"contents"' in stream.readline(CHUNK_BYTES)
