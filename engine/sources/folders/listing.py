"""Which files a source holds. The work for each file is one `stat` and little else."""

import os
from collections.abc import Set
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from ...errors import InputError
from ...index.source_files import FolderIdentity, Stamp
from ...index.storage import is_index, is_index_file
from .ignoring import Rules, is_ignored, rules_above, rules_within

STANDARD_INPUT = "-"

_BEIR_CORPUS = {"corpus.jsonl", "corpus.jsonl.gz"}
_BEIR_QUERIES = {"queries.jsonl", "queries.jsonl.gz"}


class Readers(NamedTuple):
    """Who may use a file or a folder, beside its owner."""

    others: bool
    group: int | None


def readers(mode: int, group: int, rights: int) -> Readers:
    """`rights` are those that it takes, as `os.access` names them."""
    has_group = mode >> 3 & rights == rights
    return Readers(has_group and mode & rights == rights, group if has_group else None)


@dataclass(frozen=True)
class Include:
    """What a folder gives beyond the default."""

    hidden: bool = False
    ignored: bool = False  # by git
    links: bool = False  # that leave the folder


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_within(path: str, root: str) -> bool:
    return path == root or path.startswith(os.path.join(root, ""))


class Listing:
    """The files of one source, by their real paths, in the order of their names."""

    def __init__(self, given: Path, include: Include, exclude: Set[str]) -> None:
        self.given = given
        self._include = include
        self._exclude = exclude
        self.root = STANDARD_INPUT if str(given) == STANDARD_INPUT else os.path.realpath(given)
        self.is_folder = False
        self.files: dict[str, Stamp | None] = {}  # None for a pipe
        self.passed_over: dict[str, str] = {}  # with the reason
        self.unreachable: list[str] = []  # files and folders that may be back later
        self.folders: dict[str, FolderIdentity] = {}
        self.empty_folders: set[str] = set()
        self._modes: set[tuple[int, int, int]] = set()  # each with its group, and the rights that it takes
        self._inner_links: dict[str, str] = {}
        self.link_targets: set[str] = set()
        try:
            self._list()
        except OSError as error:
            raise InputError(f"{given}: {error.strerror}") from error

    def shown(self, path: str) -> str:
        """The path as the user would write it."""
        if path == self.root:
            return str(self.given)
        prefix = os.path.join(self.root, "")
        if not path.startswith(prefix):
            return path
        inner = path[len(prefix) :]
        return os.path.join(self.given, inner) if self.given.parts else inner

    @property
    def readers(self) -> set[Readers]:
        """Of each file and folder. What comes through a pipe may be anyone's secret."""
        return {readers(*mode) for mode in self._modes} or {Readers(False, None)}

    def _take(self, path: str, status: os.stat_result) -> None:
        self.files[path] = _stamp(status)
        self._modes.add((status.st_mode, status.st_gid, os.R_OK))

    def _note_folder(self, folder: str) -> None:
        status = os.stat(folder)
        outer = self.folders.get(os.path.dirname(folder))
        outer_device = outer.device if outer else os.stat(os.path.dirname(folder)).st_dev
        self.folders[folder] = FolderIdentity(status.st_dev, status.st_ino, status.st_dev != outer_device)
        self._modes.add((status.st_mode, status.st_gid, os.R_OK | os.X_OK))

    def _list(self) -> None:
        status = None if self.root == STANDARD_INPUT else self.given.stat()
        if status is None or not S_ISDIR(status.st_mode):
            self.files[self.root] = None
            if status and S_ISREG(status.st_mode):
                self._take(self.root, status)
            return
        if is_index(self.root):
            raise InputError(f"{self.given} is an index, not a folder of documents")
        self.is_folder = True
        waiting = self._enter(self.root, () if self._include.ignored else rules_above(self.root))
        while waiting:
            folder, rules = waiting.pop()
            try:
                waiting += self._enter(folder, rules)
            except OSError as error:
                self._cannot_reach(folder, error)
        for link, target in self._inner_links.items():
            if target not in self.files and target not in self.folders:
                self.passed_over[link] = "a link to what is hidden, ignored or gone"

    def _cannot_reach(self, path: str, error: OSError) -> None:
        self.passed_over[path] = error.strerror or str(error)
        self.unreachable.append(path)

    def _enter(self, folder: str, rules: Rules) -> list[tuple[str, Rules]]:
        """Take a folder's files, and return its folders, the last one first."""
        with os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in sorted(scan, key=attrgetter("name"))}
        if folder in self._exclude or (".ax" in "".join(entries) and any(map(is_index_file, entries))):
            return []
        self._note_folder(folder)
        if not entries:
            self.empty_folders.add(folder)
        if not self._include.ignored and (".gitignore" in entries or ".git" in entries):
            rules = rules_within(folder, rules, is_repository=".git" in entries)
        if (corpus := entries.keys() & _BEIR_CORPUS) and entries.keys() & _BEIR_QUERIES:
            entries = {min(corpus): entries[min(corpus)]}  # the queries' ids would replace documents
        folders = []
        hidden = self._include.hidden
        for name, entry in entries.items():
            if name[0] == "." and (not hidden or name == ".git"):
                continue
            try:
                if rules and is_ignored(rules, entry.path, entry.is_dir()):
                    continue
                if entry.is_file(follow_symlinks=False):
                    self._take(entry.path, entry.stat())
                elif entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                    folders.append((entry.path, rules))
                else:
                    folders += self._follow(entry.path)
            except FileNotFoundError:
                continue  # removed just now
            except OSError as error:
                self._cannot_reach(entry.path, error)
        return folders[::-1]

    def _follow(self, path: str) -> list[tuple[str, Rules]]:
        """Take what is neither a plain file nor a plain folder."""
        target = os.path.realpath(path)
        if target == path:
            self.passed_over[path] = "not a regular file"
        elif is_within(target, self.root) or target in self.link_targets:
            self._inner_links[path] = target  # it is found under its own name
        elif not self._include.links:
            self.passed_over[path] = "a link out of the folder"
        elif os.path.isdir(target):
            self.link_targets.add(target)
            return [(target, ())]
        elif os.path.isfile(target):
            self.link_targets.add(target)
            self._take(target, os.stat(target))
        else:
            self.passed_over[path] = "a link to no regular file"
            self.unreachable.append(target)
        return []


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """A link that Windows reports as a folder."""
    return os.name == "nt" and os.path.realpath(entry.path) != entry.path
