"""What an index holds, and whether its files are whole."""

import os
from pathlib import Path
from typing import NamedTuple

from ..errors import StorageError
from .commit import Commit
from .format.container import Container
from .storage import MANIFEST, FolderStorage, storage_errors


class Info(NamedTuple):
    path: Path | None
    documents: int
    deleted: int  # still on disk, until a merge or `compact`
    segments: int
    bytes: int
    analyzer: str
    scorer: str
    fields: dict[str, int]  # the searched ones, with their total lengths
    format: int


def describe(commit: Commit, path: Path | None) -> Info:
    totals = commit.snapshot.totals
    files = [part.segment.file for part in commit.parts] + [a.file for a in commit.attachments.values()]
    return Info(
        path,
        totals.documents,
        sum(len(part.deletions.docs) for part in commit.parts),
        len(commit.parts),
        sum(len(file.data) for file in files),
        commit.analyzer.name,
        commit.scorer_spec,
        dict(zip(commit.schema.fields, totals.field_lengths, strict=True)),
        commit.format,
    )


class FileHealth(NamedTuple):
    name: str
    bytes: int
    fault: str | None


def check_index(path: str | os.PathLike[str]) -> list[FileHealth]:
    """Verify every byte of the manifest and of each file that it names."""
    folder = FolderStorage(path).existing()
    while True:
        health, manifest = _check(folder, MANIFEST)
        if manifest is None:
            return [health]
        note = manifest.note
        names = [name for files in note["segments"] for name in files if name] + [
            *note["attachments"].values()
        ]
        report = [health, *(_check(folder, name)[0] for name in names)]
        latest = _check(folder, MANIFEST)[1]
        if not any(file.fault for file in report) or (latest and latest.note["commit"] == note["commit"]):
            return report  # otherwise a writer replaced the files meanwhile


def _check(folder: FolderStorage, name: str) -> tuple[FileHealth, Container | None]:
    try:
        with storage_errors("read", folder):
            file = folder.read(name)
            file.verify()
    except StorageError as error:
        return FileHealth(name, 0, str(error)), None
    return FileHealth(name, len(file.data), None), file
