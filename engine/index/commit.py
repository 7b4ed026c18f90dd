"""A commit: the segments and settings that one manifest names."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..analysis import Analyzer
from ..errors import StorageError
from ..scoring.files import default_spec
from .format import versions
from .format.container import Container, ContainerWriter
from .format.segment import Segment
from .part import Deletions, Part
from .schema import Schema
from .snapshot import Snapshot
from .storage import MANIFEST, Storage, new_name


class Attachment(NamedTuple):
    """Bytes that are committed with the documents, such as the state of their source files."""

    name: str
    file: Container


@dataclass(frozen=True, eq=False)
class Commit:
    analyzer: Analyzer
    fingerprint: str  # of the analyzer, when the documents were indexed
    schema: Schema
    parts: tuple[Part, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Attachment] = field(default_factory=dict)
    name: str = ""  # tells commits apart
    format: int = versions.VERSIONS["manifest"]

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.parts, self.analyzer, self.schema.fields)

    @property
    def scorer_spec(self) -> str:
        """Of the default scorer."""
        return self.settings.get("scorer") or default_spec(self.schema.fields)

    @property
    def files(self) -> set[str]:
        names = {name for part in self.parts for name in (part.segment.name, part.deletions_name) if name}
        return names | {attached.name for attached in self.attachments.values()}

    def attachment(self, key: str) -> bytes | None:
        attached = self.attachments.get(key)
        return attached.file["data"].whole().tobytes() if attached else None

    def check_analyzer(self) -> None:
        if self.fingerprint != self.analyzer.fingerprint:
            raise StorageError(
                f"the {self.analyzer.name} analyzer has changed since this index was built, so searches "
                "would miss matches; compact the index to analyse its stored documents again"
            )

    def publish(self, storage: Storage) -> "Commit":
        """Write what is new, then replace the manifest. Until then the previous commit stands."""
        commit = replace(
            self,
            parts=tuple(_saved(part, storage) for part in self.parts),
            name=new_name("axnew"),
            format=versions.VERSIONS["manifest"],
        )
        with storage.writing(commit.name) as file:
            ContainerWriter(file, "manifest").finish(
                {
                    "commit": commit.name,
                    "analyzer": commit.analyzer.name,
                    "fingerprint": commit.fingerprint,
                    "schema": asdict(commit.schema),
                    "segments": [[part.segment.name, part.deletions_name] for part in commit.parts],
                    "settings": commit.settings,
                    "attachments": {key: attached.name for key, attached in commit.attachments.items()},
                }
            )
        storage.publish(commit.name)
        return commit


def _saved(part: Part, storage: Storage) -> Part:
    if part.deletions_name or not part.deleted:
        return part
    name = new_name("axdel")
    with storage.writing(name) as file:
        part.deletions.write(file)
    return Part(part.segment, part.deletions, name)


def latest_commit(storage: Storage, known: Commit | None = None) -> Commit:
    """The last commit. What `known` has open already is shared with it."""
    missed = None
    while True:
        manifest = storage.read(MANIFEST)
        manifest.verify()
        if known and manifest.note["commit"] == known.name:
            return known
        try:
            return _open(storage, manifest, known.parts if known else ())
        except FileNotFoundError:  # a writer may have replaced the commit meanwhile
            if missed == manifest.note["commit"]:
                raise
            missed = manifest.note["commit"]


def _open(storage: Storage, manifest: Container, known: tuple[Part, ...]) -> Commit:
    note = manifest.note
    open_parts = {part.segment.name: part for part in known}
    analyzer = versions.analyzer(note["analyzer"], manifest.version)
    parts = []
    for name, deletions in note["segments"]:
        part = open_parts.get(name) or Part(Segment(name, storage.read(name), analyzer))
        if deletions != part.deletions_name:
            part = Part(
                part.segment, Deletions.read(storage.read(deletions)) if deletions else Deletions(), deletions
            )
        parts.append(part)
    schema = Schema(**note["schema"])
    attachments = {key: Attachment(name, storage.read(name)) for key, name in note["attachments"].items()}
    return Commit(
        analyzer,
        versions.fingerprint(note["fingerprint"], analyzer.name, manifest.version),
        schema,
        tuple(parts),
        note["settings"],
        attachments,
        note["commit"],
        manifest.version,
    )
