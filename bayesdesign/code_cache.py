"""Machine code kept on disk. It only ever saves time: whatever goes wrong with a file, the code is compiled again."""

import hashlib
import os
import sys
import uuid
from contextlib import suppress
from pathlib import Path

import numba

MOST_BYTES, MOST_FILES = 200_000_000, 5000  # past either, the files that were used longest ago go
WRITES_PER_PRUNING = 32  # on average, since listing a full folder takes longer than compiling a small kernel
_CHECKSUM = hashlib.sha256().digest_size


def folder() -> Path:
    """Inside NUMBA_CACHE_DIR if that is set, and otherwise where the system keeps a user's caches."""
    if numba.config.CACHE_DIR:
        caches = Path(numba.config.CACHE_DIR)
    elif sys.platform == "win32":
        caches = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    elif sys.platform == "darwin":
        caches = Path.home() / "Library/Caches"
    else:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return caches / "bayesdesign" / "kernels"


def read(key: str, where: Path | None = None) -> bytes | None:
    """The code kept under a key, if it is whole. ``where`` is by default ``folder()``."""
    try:
        path = _path(key, where)
        content = path.read_bytes()
    except (OSError, RuntimeError):  # the latter without a home folder
        return None
    checksum, code = content[:_CHECKSUM], content[_CHECKSUM:]
    if checksum != _checksum(path, code):
        return None
    with suppress(OSError):
        os.utime(path)
    return code


def write(key: str, code: bytes, where: Path | None = None) -> None:
    """Keep code under a key, which must name all that it depends on. Other processes see all of the file or none."""
    with suppress(OSError, RuntimeError):
        path = _path(key, where)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        unfinished = path.with_name(f"{uuid.uuid4().hex}{path.suffix}")
        try:
            unfinished.write_bytes(_checksum(path, code) + code)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
        if int(path.stem, 16) % WRITES_PER_PRUNING == 0:
            _prune(path.parent)


def _path(key: str, where: Path | None) -> Path:
    return (where or folder()) / f"{hashlib.sha256(key.encode()).hexdigest()[:40]}.kernel"


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def _prune(kernels: Path) -> None:
    files = {path: path.stat() for path in kernels.glob("*.kernel")}
    total = 0
    for count, path in enumerate(sorted(files, key=lambda path: files[path].st_mtime, reverse=True), start=1):
        total += files[path].st_size
        if total > MOST_BYTES or count > MOST_FILES:
            path.unlink(missing_ok=True)
