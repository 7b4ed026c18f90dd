"""What a git repository adds to its .gitignore files. A part that cannot be read counts as empty."""

import os
import re
import sys
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property, partial
from io import BytesIO

from .gitignore import git_path, translate
from .tracked import tracked_paths

_EXCLUDES_FILE = (b"core", b"excludesfile")
_IGNORE_CASE = (b"core", b"ignorecase")
_OBJECT_FORMAT = (b"extensions", b"objectformat")
_WORKTREE_CONFIG = (b"extensions", b"worktreeconfig")
_SETTINGS = (_EXCLUDES_FILE, _IGNORE_CASE, _OBJECT_FORMAT, _WORKTREE_CONFIG)

_Settings = dict[tuple[bytes, bytes], bytes]


class Repository:
    """A folder with a `.git`, which in a worktree or a submodule is a file that names the real one."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._base = len(os.path.join(root, ""))
        dot_git = os.path.join(root, ".git")
        self._git_dir = _follow(root, _read(dot_git).removeprefix(b"gitdir: ")) or dot_git
        common = _read(os.path.join(self._git_dir, "commondir"))
        self._common_dir = _follow(self._git_dir, common) or self._git_dir
        self._head = _read(os.path.join(self._git_dir, "HEAD"))

    def is_sound(self) -> bool:
        """Whether git takes it for a repository."""
        parts = (os.path.join(self._common_dir, name) for name in ("objects", "refs"))
        return bool(re.match(rb"ref:\s*refs/|[0-9a-f]{40}", self._head)) and all(map(os.path.isdir, parts))

    @cached_property
    def ignore_case(self) -> bool:
        return _is_true(self._settings.get(_IGNORE_CASE, b""))

    def excludes(self) -> list[bytes]:
        """The contents of the user's ignore file and of the repository's own, which overrides it."""
        named = self._settings.get(_EXCLUDES_FILE)
        users = _xdg_path("ignore") if named is None else os.path.expanduser(_decode(named))
        own = os.path.join(self._common_dir, "info", "exclude")
        return [_read(os.path.join(self._root, users)), _read(own)]

    def tracks(self, path: str, is_folder: bool) -> bool:
        """Whether the index holds the entry, or anything below it."""
        tracked = self._tracked
        name = git_path(path[self._base :])
        name = name.lower() if self.ignore_case else name
        at = bisect_left(tracked, name)
        if tracked[at : at + 1] == [name]:
            return True
        if not is_folder:
            return False
        at = bisect_left(tracked, name + b"/", at)
        return at < len(tracked) and tracked[at].startswith(name + b"/")

    @cached_property
    def _tracked(self) -> list[bytes]:
        hash_size = 32 if self._settings.get(_OBJECT_FORMAT) == b"sha256" else 20
        paths = tracked_paths(self._git_dir, hash_size, _read)
        return sorted(map(bytes.lower, paths) if self.ignore_case else paths)

    @cached_property
    def _settings(self) -> _Settings:
        settings: _Settings = {}
        for path in [*_shared_configs(), os.path.join(self._common_dir, "config")]:
            settings |= self._read_config(path)
        if _is_true(settings.get(_WORKTREE_CONFIG, b"")):
            settings |= self._read_config(os.path.join(self._git_dir, "config.worktree"))
        return settings

    def _read_config(self, path: str) -> _Settings:
        content = _read(path)
        if not any(word in content.lower() for word in (b"include", *(name for _, name in _SETTINGS))):
            return {}  # most say nothing of ours, and need not pay for the import
        from dulwich.config import ConfigFile

        folder = os.path.dirname(path)
        settings: _Settings = {}
        with suppress(ValueError):
            config = ConfigFile.from_file(
                BytesIO(content),
                config_dir=folder,
                file_opener=lambda included: BytesIO(_read(os.fspath(included))),
                condition_matchers={
                    "gitdir:": partial(self._lies_in, folder, re.NOFLAG),
                    "gitdir/i:": partial(self._lies_in, folder, re.IGNORECASE),
                    "onbranch:": self._is_on_branch,
                },
            )
            for setting in _SETTINGS:
                with suppress(KeyError):
                    settings[setting] = config.get(*setting)
        return settings

    def _lies_in(self, config_folder: str, flags: re.RegexFlag, glob: str) -> bool:
        if glob.startswith(("~/", "./")):
            start = os.path.expanduser("~") if glob[0] == "~" else config_folder
            glob = os.path.realpath(start) + glob[1:]
        glob = glob if os.path.isabs(glob) else f"**/{glob}"
        return _meets(git_path(glob), git_path(self._git_dir), flags)

    def _is_on_branch(self, glob: str) -> bool:
        return _meets(b"ref: refs/heads/" + glob.encode(), self._head.strip(), re.NOFLAG)


def _meets(glob: bytes, subject: bytes, flags: re.RegexFlag) -> bool:
    """Match the glob of an `includeIf`."""
    return bool(re.fullmatch(translate(glob + b"**" if glob.endswith(b"/") else glob), subject, flags))


def _shared_configs() -> list[str]:
    """The system's and the user's configuration files. Later ones override."""
    system = "/etc/gitconfig"
    if sys.platform == "win32":
        system = os.path.expandvars(r"%ProgramFiles%\Git\etc\gitconfig")
    skipped = _is_true(os.fsencode(os.environ.get("GIT_CONFIG_NOSYSTEM", "")))
    paths = [] if skipped else [os.environ.get("GIT_CONFIG_SYSTEM", system)]
    if "GIT_CONFIG_GLOBAL" in os.environ:
        return [*paths, os.environ["GIT_CONFIG_GLOBAL"]]
    return [*paths, _xdg_path("config"), os.path.expanduser("~/.gitconfig")]


def _xdg_path(name: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", name)


def _is_true(value: bytes) -> bool:
    return value.lower() not in (b"", b"0", b"false", b"no", b"off")


def _follow(folder: str, pointer: bytes) -> str | None:
    """The path that a file of git's names."""
    path = _decode(pointer.rstrip(b"\r\n"))
    return os.path.realpath(os.path.join(folder, path)) if path else None


def _decode(path: bytes) -> str:
    return path.partition(b"\0")[0].decode(sys.getfilesystemencoding(), "surrogateescape")


def _read(path: str) -> bytes:
    if os.path.isfile(path):  # a pipe would block
        with suppress(OSError), open(path, "rb") as file:
            return file.read()
    return b""
