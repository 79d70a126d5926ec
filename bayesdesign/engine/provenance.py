"""What computes the numbers: this package's source, and the libraries under it."""

import hashlib
import json
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

LIBRARIES = (
    "numpy", "scipy", "numba", "llvmlite", "pandas", "scikit-optimize", "scikit-learn",
    "pymc", "pytensor", "nutpie", "arviz",
)  # fmt: skip


def source_digest(package: Path) -> str:
    """Text that changes whenever a package's Python files do, whatever their line ends."""
    files = {path.relative_to(package).as_posix(): path for path in package.rglob("*.py") if path.is_file()}
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(b"\0".join([name.encode(), files[name].read_bytes().replace(b"\r\n", b"\n"), b""]))
    return digest.hexdigest()


_SOURCE = source_digest(Path(__file__).parents[1])  # on import, since the files can change under a running notebook


@cache
def made_by() -> str:
    """Text that is the same only for the same source, Python and numerical libraries."""
    parts = [_SOURCE, platform.python_version(), *map(version, LIBRARIES)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
