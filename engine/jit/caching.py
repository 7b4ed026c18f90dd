"""Where compiled code is kept. This builds on Numba's private classes, so it may fail to import."""

import contextlib
import glob
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numba
import platformdirs
from numba.core import caching

# What reading a cut or altered file raises, in pickle or in LLVM.
_DAMAGED = OSError, EOFError, pickle.UnpicklingError, ImportError, LookupError, ValueError, RuntimeError


def _cache_folder(source: Path) -> Path:
    """Beside the source if that is writable or was warmed up before, otherwise in the user's cache."""
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "axiomsearch")
    beside = source.parent / "__pycache__"
    if os.access(source.parent, os.W_OK) or any(beside.glob(f"{source.stem}.*.nbi")):
        return beside
    return platformdirs.user_cache_path("axiomsearch") / "kernels"


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, source: str) -> None:
        self._py_file = source

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> "_Locator":
        return cls(source)

    def get_cache_path(self) -> str:
        return str(_cache_folder(Path(self._py_file)))

    def get_source_stamp(self) -> None:
        """`KernelCache` supplies the stamp."""

    def get_disambiguator(self) -> str:
        return Path(self._py_file).parent.name


class _CacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes: ClassVar = [_Locator]


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheImpl

    def __init__(
        self, function: Callable[..., Any], stamp: str, variant: str, on_miss: Callable[[], None]
    ) -> None:
        super().__init__(function)
        # Numba writes its index before the code. Under one name for all stamps, a process that
        # stopped between the two would leave a new index that points at old code.
        self._files = f"{self._impl.filename_base}.{stamp[:16]}"
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, self._files + variant, stamp)
        self._on_miss = on_miss

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Not `load_overload`, which spends half a second importing Numba's NumPy support.
            loaded = self._load_overload(signature, context)
        except _DAMAGED:
            loaded = None
            with contextlib.suppress(OSError):
                self.flush()
        if loaded is None:
            self._on_miss()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # with nowhere to write, each process compiles
            for file in Path(self.cache_path).glob(f"{glob.escape(self._impl.filename_base)}.*nb[ic]"):
                if not file.name.startswith(self._files):
                    file.unlink(missing_ok=True)
            super().save_overload(signature, compiled)
