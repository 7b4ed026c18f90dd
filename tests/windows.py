"""A simulation of Windows' file rules, from what Linux tells of this process."""

import errno
import os
from contextlib import suppress
from pathlib import Path

import pytest


def held_files(path):
    """The files at or under a path that this process has mapped or open."""
    if not os.path.exists("/proc/self/maps"):
        pytest.skip("the system does not tell which files are mapped")
    held = [line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
    for descriptor in os.listdir("/proc/self/fd"):
        with suppress(OSError):
            held.append(os.readlink(f"/proc/self/fd/{descriptor}"))
    return [name for name in held if f"{name}/".startswith(f"{os.path.realpath(path)}/")]


def refuse_held_files(monkeypatch):
    """Such a file, or its folder, can no longer be removed, renamed or replaced. Returns those refused."""
    refused = []

    def guarded(function):
        def call(*paths, **options):
            for path in paths:
                if options.get("dir_fd") is None and held_files(path):
                    refused.append(Path(path).name)
                    raise PermissionError(errno.EACCES, "The file is in use", os.fspath(path))
            return function(*paths, **options)

        return call

    for name in "unlink", "remove", "rename", "replace":
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    return refused
