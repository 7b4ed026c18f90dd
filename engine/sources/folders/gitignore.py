"""The patterns of one ignore file. Dulwich translates their wildcards."""

import os
import re
import sys
import unicodedata
from codecs import BOM_UTF8
from typing import NamedTuple

_NOTHING = b"(?!)"
_STAR = b"[^/]*"


def git_path(path: str) -> bytes:
    """A path as git spells it. Its wildcards match bytes, not characters."""
    if sys.platform == "darwin":
        path = unicodedata.normalize("NFC", path)
    return os.fsencode(path.replace(os.sep, "/"))


def translate(glob: bytes) -> bytes:
    """The regular expression for one of git's globs. A malformed one matches nothing."""
    from dulwich import wildmatch

    # Dulwich differs from git on a last backslash, an escaped slash, and three stars for two.
    if _ends_in_escape(glob):
        return _NOTHING
    glob = re.sub(rb"(\\\\)|\\(/)", rb"\1\2", glob)
    glob = re.sub(rb"(?<![^/])\*{3,}(?![^/])", b"**", glob)
    try:
        first, *rest = wildmatch.translate(glob).split(_STAR)
    except wildmatch.MalformedPattern:
        return _NOTHING
    # What lies between two stars is taken where it first occurs, or `*a*a*a*a*b` backtracks for hours.
    inner = [_STAR + part if b"*" in part else b"(?>%s?%s)" % (_STAR, part) for part in rest[:-1]]
    return first + b"".join(inner) + (_STAR + rest[-1] if rest else b"")


class _Pattern(NamedTuple):
    line: int
    ignores: bool  # False after a "!"
    regex: bytes  # for "d" (a folder) or "f", and then the name or path


class _Union:
    """Many patterns in one expression, which is several times faster than trying each."""

    def __init__(self, patterns: list[_Pattern], ignore_case: bool) -> None:
        self._patterns = patterns[::-1]
        union = b"|".join(pattern.regex + rb"\Z()" for pattern in self._patterns)
        self._regex = re.compile(union, re.DOTALL | (re.IGNORECASE if ignore_case else 0))

    def last_match(self, subject: bytes) -> _Pattern | None:
        match = self._regex.match(subject)
        return self._patterns[match.lastindex - 1] if match and match.lastindex else None


class Patterns:
    def __init__(self, content: bytes, ignore_case: bool) -> None:
        names: list[_Pattern] = []
        paths: list[_Pattern] = []
        for number, line in enumerate(content.removeprefix(BOM_UTF8).split(b"\n")):
            line = _trim(line)
            glob = line.removeprefix(b"!").removesuffix(b"/")
            if glob and not line.startswith(b"#"):
                regex = (b"d" if line.endswith(b"/") else b".") + translate(glob.removeprefix(b"/"))
                (paths if b"/" in glob else names).append(_Pattern(number, not line.startswith(b"!"), regex))
        self._is_empty = not names and not paths
        self._names = _Union(names, ignore_case)
        self._paths = _Union(paths, ignore_case)

    def __bool__(self) -> bool:
        return not self._is_empty

    def verdict(self, path: bytes, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches the entry itself ignores it. None if there is none."""
        kind = b"d" if is_folder else b"f"
        by_name = self._names.last_match(kind + path.rpartition(b"/")[2])
        by_path = self._paths.last_match(kind + path)
        last = max(by_name, by_path) if by_name and by_path else by_name or by_path
        return last.ignores if last else None


def _trim(line: bytes) -> bytes:
    """A line without its end and its trailing spaces, but for one that is escaped."""
    line = line.removesuffix(b"\r").partition(b"\0")[0]
    bare = line.rstrip(b" ")
    return line[: len(bare) + _ends_in_escape(bare)]


def _ends_in_escape(text: bytes) -> bool:
    return (len(text) - len(text.rstrip(b"\\"))) % 2 == 1
