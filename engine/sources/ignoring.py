"""What git would ignore."""

import os
import re
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class _Level(NamedTuple):
    base: int  # the length of its folder's path, with the separator
    spec: "GitIgnoreSpec"


Rules = tuple[_Level, ...]  # the innermost first


def is_ignored(rules: Rules, path: str, is_folder: bool) -> bool:
    for base, spec in rules:
        verdict = spec.check_file(f"{path[base:]}/" if is_folder else path[base:]).include
        if verdict is not None:
            return verdict
    return False


def rules_within(folder: str, outer: Rules, is_repository: bool) -> Rules:
    """The rules for the entries of a folder. Those from outside end at a repository."""
    if is_repository:
        outer = _read(folder, os.path.join(".git", "info", "exclude"))
    return _read(folder, ".gitignore") + outer


def rules_above(folder: str) -> Rules:
    """The rules that the repository around a folder brings to it."""
    chain = [folder]
    while not os.path.exists(os.path.join(chain[0], ".git")):
        parent = os.path.dirname(chain[0])
        if parent == chain[0]:
            return ()
        chain.insert(0, parent)
    rules: Rules = ()
    for parent, child in pairwise(chain):
        rules = rules_within(parent, rules, is_repository=parent == chain[0])
        if is_ignored(rules, child, is_folder=True):
            rules = ()  # the user asked for this folder by name
    return rules


def _read(folder: str, name: str) -> Rules:
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return ()
    from pathspec import GitIgnoreSpec

    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        lines = file.read().splitlines()
    valid: list[Any] = []
    for line in lines:
        with suppress(ValueError, re.error):  # git passes over a malformed pattern too
            valid += GitIgnoreSpec.from_lines([line]).patterns
    return (_Level(len(os.path.join(folder, "")), GitIgnoreSpec(valid)),)
