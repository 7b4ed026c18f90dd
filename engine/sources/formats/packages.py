"""Zip files of XML parts, as office programs and e-books use, and the limits on them."""

import io
import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from ...errors import InputError
from .streams import (
    MAX_FILE_BYTES,
    MAX_RECORD_BYTES,
    check_expansion,
    open_bytes,
    place,
    read_whole,
    too_large,
)

MAX_DEPTH = 256

# For some tags, what turns an element into text as soon as it ends, so that a long table needs no tree.
Folds = Mapping[str, Callable[[Element], str]]

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
# `zipfile` raises RuntimeError for a password or an unknown compression, and ValueError for a wrong offset.
_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    LookupError,
    ParseError,
)


class _XmlBuilder(TreeBuilder):
    """Names lose their namespaces, which are all that tells Strict OOXML from the usual kind."""

    def __init__(self, folds: Folds) -> None:
        super().__init__()
        self._folds = folds
        self._depth = 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ParseError(f"past the depth of {MAX_DEPTH} levels")
        # Sorted, so that a slide's `r:id` outranks its `id`.
        return super().start(_local(tag), {_local(key): attrs[key] for key in sorted(attrs)})

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        element = super().end(_local(tag))
        if fold := self._folds.get(element.tag):
            text = fold(element)
            element.clear()
            element.text = text
        return element

    def doctype(self, *_: str | None) -> None:
        raise ParseError("it declares a document type")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


class Package:
    """Only the parts that hold text are opened, so a broken link to a picture does no harm."""

    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self.path = path
        self._archive = archive
        self._members = {unquote(name).replace("\\", "/").lower(): name for name in archive.namelist()}
        self._spent = 0

    def __contains__(self, part: str) -> bool:
        return part in self._members

    def read(self, part: str) -> bytes:
        """A part counts towards the limit each time, since a file can list it again and again."""
        if part not in self:
            raise ParseError(f"it lacks {part!r}")
        member = self._archive.getinfo(self._members[part])
        self._spent += member.file_size
        if self._spent > MAX_RECORD_BYTES:
            raise too_large(self.path, MAX_RECORD_BYTES)
        return self._archive.read(member)

    def xml(self, part: str, folds: Folds | None = None) -> Element:
        parser = XMLParser(target=_XmlBuilder(folds or {}))
        parser.feed(self.read(part))
        root: Element = parser.close()
        return root

    def links(self, part: str, *kinds: str) -> dict[str, str]:
        """The parts that an OOXML part refers to, by the ids of the links."""
        folder, name = posixpath.split(part)
        listed = posixpath.join(folder, "_rels", f"{name}.rels")
        targets = {
            link.get("Id", ""): linked_part(part, link.get("Target", ""))
            for link in (self.xml(listed) if listed in self else ())
            if link.get("Type", "").rpartition("/")[2] in kinds
        }
        return {id: target for id, target in targets.items() if target in self}

    def related(self, part: str, *kinds: str) -> list[str]:
        return list(dict.fromkeys(self.links(part, *kinds).values()))

    def main(self, tag: str) -> tuple[str, Element]:
        """The name and root of an OOXML file's main part."""
        for part in self.related("", "officeDocument"):
            if (root := self.xml(part)).tag == tag:
                return part, root
        raise ParseError(f"it holds no {tag}")

    def stated_title(self) -> str:
        parts = self.related("", "core-properties")
        title = self.xml(parts[0]).findtext("title", "").strip() if parts else ""
        return "" if title in ("Word Document", "PowerPoint Presentation") else title  # those of templates


def linked_part(origin: str, link: str) -> str:
    target = posixpath.join("/", posixpath.dirname(origin), unquote(link).replace("\\", "/"))
    return posixpath.normpath(target).lstrip("/").lower()


@contextmanager
def open_package(path: Path, kind: str) -> Iterator[Package]:
    """What goes wrong inside the block is told as damage to a file of this kind, such as "DOCX"."""
    with open_bytes(path) as (stream, _):
        data = read_whole(stream, path, MAX_FILE_BYTES)
    if data.startswith(_OLE_MAGIC):
        raise InputError(
            f"{place(path)}: encrypted, or an old Office file; save it as {kind} without a password"
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_sizes(archive.infolist(), len(data), path)
            yield Package(archive, path)
    except InputError:
        raise
    except _FAULTS as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{place(path)}: damaged or not {kind} ({cause:.100})") from error


def _check_sizes(members: list[zipfile.ZipInfo], size: int, path: Path) -> None:
    """Before anything is unpacked. `zipfile` gives no more of a member than its stated size."""
    unpacked = sum(member.file_size for member in members)
    check_expansion(path, size, unpacked)
    if unpacked > MAX_FILE_BYTES:
        raise too_large(path, MAX_FILE_BYTES)
    if (
        sum(member.file_size for member in members if member.filename.lower().endswith((".xml", ".rels")))
        > MAX_RECORD_BYTES
    ):
        raise too_large(path, MAX_RECORD_BYTES)


def paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, texts)))
