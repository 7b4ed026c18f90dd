"""What git would ignore."""

import os
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from .gitignore import Patterns, git_path
from .repositories import Repository


class _Level(NamedTuple):
    base: int  # the length of its folder's path, with the separator
    patterns: Patterns


class _Rules(NamedTuple):
    levels: tuple[_Level, ...]  # the innermost first
    repository: Repository | None
    tracked_only: set[str]  # ignored folders that are entered for the tracked files in them


Rules = _Rules | tuple[()]


def is_ignored(rules: Rules, path: str, is_folder: bool) -> bool:
    """Whether a walk leaves an entry out. It must have asked about the entry's folder before."""
    if not rules or not rules.levels:
        return False
    is_folder = is_folder and not os.path.islink(path)  # to git, a link is a file
    if path.rpartition(os.sep)[0] not in rules.tracked_only and not _matches(rules, path, is_folder):
        return False
    if rules.repository is None or not rules.repository.tracks(path, is_folder):
        return True
    if is_folder:
        rules.tracked_only.add(path)
    return False


def rules_within(folder: str, outer: Rules, is_repository: bool) -> Rules:
    """The rules for the entries of a folder. Those from outside end at a repository."""
    rules = outer or _Rules((), None, set())
    if is_repository:
        repository = Repository(folder)
        if repository.is_sound() or rules.repository is None:
            rules = _Rules((), repository, set())
            for content in repository.excludes():
                rules = _add(rules, folder, content)
    path = os.path.join(folder, ".gitignore")
    if os.path.isfile(path) and not os.path.islink(path):
        with suppress(FileNotFoundError), open(path, "rb") as file:
            rules = _add(rules, folder, file.read())
    return rules if rules.levels or rules.repository else ()


def rules_above(folder: str) -> Rules:
    """The rules that the repository around a folder brings to it."""
    chain = [folder]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    roots = [path for path in chain if os.path.exists(os.path.join(path, ".git"))]
    if not roots:
        return ()
    root = next((path for path in roots if Repository(path).is_sound()), roots[0])
    rules: Rules = ()
    for parent, child in pairwise(chain[chain.index(root) :: -1]):
        rules = rules_within(parent, rules, is_repository=parent == root)
        if rules and _matches(rules, child, is_folder=True):
            rules = rules._replace(levels=())  # the user asked for this folder by name
    return rules


def _add(rules: _Rules, folder: str, content: bytes) -> _Rules:
    patterns = Patterns(content, ignore_case=rules.repository is not None and rules.repository.ignore_case)
    if not patterns:
        return rules
    return rules._replace(levels=(_Level(len(os.path.join(folder, "")), patterns), *rules.levels))


def _matches(rules: _Rules, path: str, is_folder: bool) -> bool:
    for base, patterns in rules.levels:
        verdict = patterns.verdict(git_path(path[base:]), is_folder)
        if verdict is not None:
            return verdict
    return False
