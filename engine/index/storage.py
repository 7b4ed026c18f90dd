"""Where an index keeps its files: a folder, or memory."""

import errno
import io
import mmap
import os
import re
import sys
import threading
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from stat import S_IMODE
from typing import IO

from ..errors import CorruptIndexError, StorageError, UsageError
from .format.container import Container

MANIFEST = "manifest.axindex"
LOCK = "writer.axlock"
_DATA_FILE = re.compile(r"[0-9a-f]{16}\.(axseg|axdel|axatt|axnew)")
_MAPPED_FROM = 256 << 10  # bytes; each map keeps a file open
_WRITE_FAULTS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS
_UNSUPPORTED = errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY
_REPLACE_DELAYS = 0.01, 0.05, 0.2, 1.0  # on Windows, a reader or a virus scanner may hold the manifest


def new_name(suffix: str) -> str:
    """Names are never used twice, so a name always means the same bytes."""
    return f"{os.urandom(8).hex()}.{suffix}"


def is_index_file(name: str) -> bool:
    return name in (MANIFEST, LOCK) or _DATA_FILE.fullmatch(name) is not None


def is_index(path: str | os.PathLike[str]) -> bool:
    """Whether the path holds any of an index's files, whole or damaged."""
    return os.path.isdir(path) and any(map(is_index_file, os.listdir(path)))


class Storage(ABC):
    path: Path | None = None

    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def read(self, name: str) -> Container:
        """Raises FileNotFoundError."""

    @abstractmethod
    def writing(self, name: str) -> AbstractContextManager[IO[bytes]]: ...

    @abstractmethod
    def publish(self, name: str) -> None:
        """Make this file the manifest, atomically."""

    @abstractmethod
    def remove(self, name: str) -> None: ...

    @abstractmethod
    def locked(self) -> AbstractContextManager[object]:
        """Keep other writers out."""

    def claimed(self, overwrite: bool) -> AbstractContextManager[object]:
        """Keep other writers out of a place where a new index may be made."""
        return self.locked()

    def sweep(self, keep: set[str]) -> set[str]:
        """Remove our own files that no commit names, and nothing else. Returns those that had to stay."""
        refused = set()
        for name in self.names():
            if _DATA_FILE.fullmatch(name) and name not in keep:
                try:
                    self.remove(name)
                except OSError:  # Windows keeps a file that a reader has mapped; a later writer removes it
                    refused.add(name)
        return refused


def _flush_to_disk(descriptor: int) -> None:
    if sys.platform == "darwin":  # its fsync leaves the data in the drive's cache
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _UNSUPPORTED:  # as on a network drive
                raise
    os.fsync(descriptor)


class FolderStorage(Storage):
    path: Path

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or "\0" in str(path):
            raise UsageError(f"{path!r:.60} is not a path")
        self.path = Path(path).absolute()

    def existing(self) -> "FolderStorage":
        with storage_errors("open", self):
            if not is_index(self.path):
                raise StorageError(
                    f"{self.path} {'is not an index' if self.path.exists() else 'does not exist'}"
                )
        return self

    def names(self) -> list[str]:
        return os.listdir(self.path)

    def read(self, name: str) -> Container:
        with open(self.path / name, "rb") as file:
            if name == MANIFEST or os.fstat(file.fileno()).st_size < _MAPPED_FROM:
                return Container(file.read(), file.name)
            return Container(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), file.name)

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        with open(self.path / name, "xb", opener=self._create) as file:
            yield file
            file.flush()
            _flush_to_disk(file.fileno())

    def _create(self, path: str, flags: int) -> int:
        """A file is for no one whom its folder keeps out, even if it is copied from there."""
        return os.open(path, flags, self.path.stat().st_mode & 0o666)

    def bar(self, rights: int) -> None:
        """Take these bits out of the modes of the folder and of its files."""
        for path in self.path, *(self.path / name for name in self.names() if is_index_file(name)):
            with suppress(FileNotFoundError):  # a writer may be at work
                path.chmod(S_IMODE(path.stat().st_mode) & ~rights)

    def publish(self, name: str) -> None:
        self._sync()  # the new files' names must last before a manifest points at them
        for delay in _REPLACE_DELAYS:
            with suppress(PermissionError):
                os.replace(self.path / name, self.path / MANIFEST)
                break
            time.sleep(delay)
        else:
            os.replace(self.path / name, self.path / MANIFEST)
        self._sync()

    def _sync(self) -> None:
        if hasattr(os, "O_DIRECTORY"):  # Windows cannot open a folder
            folder = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
            try:
                _flush_to_disk(folder)
            finally:
                os.close(folder)

    def remove(self, name: str) -> None:
        (self.path / name).unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        with warnings.catch_warnings(action="ignore"):  # it warns on a system without file locks
            import filelock

        try:
            lock = filelock.FileLock(self.path / LOCK).acquire(blocking=False)
        except filelock.Timeout:
            raise StorageError(f"another writer is changing {self.path}; try again when it is done") from None
        with lock:
            yield

    @contextmanager
    def claimed(self, overwrite: bool) -> Iterator[None]:
        with storage_errors("create", self):
            existed = self.path.exists()
            was_index = is_index(self.path)
            if existed and not was_index and (not self.path.is_dir() or self.names()):
                raise StorageError(f"{self.path} is not empty and not an index; choose a new path")
            self.path.mkdir(parents=True, exist_ok=True)
            with ExitStack() as lock:
                lock.enter_context(self.locked())
                was_index = was_index or MANIFEST in self.names()
                if was_index and not overwrite:
                    raise StorageError(
                        f"{self.path} already holds an index; add to it, or ask to overwrite it"
                    )
                try:
                    yield
                except BaseException:
                    if not was_index:
                        self._abandon(lock, keep_folder=existed)
                    raise

    def _abandon(self, lock: ExitStack, keep_folder: bool) -> None:
        """Leave no trace of an index that was never finished."""
        with suppress(OSError):
            for name in sorted(set(filter(is_index_file, self.names())) - {LOCK}):  # the manifest is last
                self.remove(name)
            try:
                self.remove(LOCK)  # while it is held, or else it might be another writer's
            except PermissionError:  # Windows removes no open file, so not another writer's either
                lock.close()
                (self.path / LOCK).unlink(missing_ok=True)
            if not keep_folder:
                self.path.rmdir()

    def destroy(self) -> None:
        """Remove the index, and its folder unless something else lies there."""
        with storage_errors("remove", self):
            for name in sorted(filter(is_index_file, self.names())):
                self.remove(name)
        with suppress(OSError):
            self.path.rmdir()


class MemoryStorage(Storage):
    def __init__(self, files: dict[str, bytes] | None = None) -> None:
        self._files = dict(files or {})
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["MemoryStorage"], tuple[dict[str, bytes]]]:
        with self._lock:
            return MemoryStorage, (dict(self._files),)

    def names(self) -> list[str]:
        return list(self._files)

    def read(self, name: str) -> Container:
        if name not in self._files:
            raise FileNotFoundError(2, "No such file", name)
        return Container(self._files[name], name)

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        file = io.BytesIO()
        yield file
        self._files[name] = file.getvalue()

    def publish(self, name: str) -> None:
        self._files[MANIFEST] = self._files.pop(name)

    def remove(self, name: str) -> None:
        del self._files[name]

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not self._lock.acquire(blocking=False):
            raise StorageError("another writer is changing this index; try again when it is done")
        try:
            yield
        finally:
            self._lock.release()


@contextmanager
def storage_errors(action: str, storage: Storage) -> Iterator[None]:
    """Turn the operating system's errors on the index's own files into ours."""
    try:
        yield
    except OSError as error:
        file = error.filename
        is_ours = isinstance(file, str | Path) and storage.path in (Path(file).absolute(), Path(file).parent)
        if not is_ours and error.errno not in _WRITE_FAULTS:
            raise  # from the caller's own documents
        if isinstance(error, FileNotFoundError):
            raise CorruptIndexError(f"the index is damaged: {file} is missing") from None
        raise StorageError(f"cannot {action} the index {storage.path}: {error.strerror}") from error
