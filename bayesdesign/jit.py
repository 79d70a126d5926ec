"""Numba, set up once."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile without the GIL, cached on disk wherever a folder is writable.

    Numba notices changes only in the function's own file, so a compiled function calls none from another file.
    """
    try:
        return numba.njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # no writable cache folder
        return numba.njit(function, nogil=True, error_model="numpy")
