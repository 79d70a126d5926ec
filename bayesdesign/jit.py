"""Numba, set up once."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.serialize import dumps

from bayesdesign import code_cache


def compiled(function: Callable[..., Any], **options: bool) -> Callable[..., Any]:
    """Compile without the GIL, cached on disk wherever a folder is writable."""
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # no writable cache folder
        dispatcher._cache = _CheckedCache(function)  # where cache=True puts Numba's own
    return dispatcher


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same for a step of a compiled loop that is so short that calling it would take longer."""
    return compiled(function, forceinline=True)


class _CheckedCache(FunctionCache):
    """Numba's cache, in Numba's folder, with the files of ``code_cache``.

    Numba's own files have no checksum, so a damaged one raises an error or crashes on every run, as a full disk does.
    It notices changes only in a function's own file. Here those of imported compiled functions count too.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        caches = [each._cache for each in function.__globals__.values() if isinstance(each, Dispatcher)]
        imported = [each.stamps for each in caches if isinstance(each, _CheckedCache)]
        self.stamps: set[str] = {str(self._impl.locator.get_source_stamp())}.union(*imported)
        source = (self._impl.filename_base, sorted(self.stamps))
        self._cache_file = _Files(Path(self.cache_path), f"{numba.__version__} {sys.version} {source}")

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # from Numba's own test of whether the folder can still be written
            super().save_overload(sig, data)


class _Files:
    """One function's compiled versions. Numba's ``key`` holds the argument types, the processor and the bytecode."""

    def __init__(self, folder: Path, function: str) -> None:
        self.folder, self.function = folder, function

    def load(self, key: Any) -> Any:
        content = code_cache.read(f"{self.function} {key}", self.folder)
        try:
            return pickle.loads(content) if content else None
        except (AttributeError, ImportError):  # it names a class that has since moved
            return None

    def save(self, key: Any, data: Any) -> None:
        code_cache.write(f"{self.function} {key}", dumps(data), self.folder)
