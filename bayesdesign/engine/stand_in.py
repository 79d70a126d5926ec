"""What stands in for NumPy while a user's functions are traced."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bayesdesign.engine.traced import _filled, symbolic
from bayesdesign.errors import InputError


class TracingNumPy:
    """Stands in for ``np`` inside a learner while it is traced, so that new arrays can hold traced numbers."""

    def __getattr__(self, name: str) -> Any:
        if name == "random":
            raise InputError("a learner draws random numbers.", "Remove them: the response adds the noise.")
        original = getattr(np, name)
        if name not in ("array", "asarray", "full", "zeros", "ones", "eye", "identity", "zeros_like", "ones_like"):
            return self.zeros if name == "empty" else original

        def create(*args: Any, dtype: Any = None, **options: Any) -> Any:
            if dtype is not None and np.dtype(dtype).kind != "f":
                return original(*args, dtype=dtype, **options)
            if name == "full":
                return symbolic(_filled(np.empty(args[0]), *args[1:], **options))
            made = np.asarray(original(*args, **options))
            if made.dtype == object and dtype is not None:
                return symbolic(made) * 1.0
            return made if made.dtype.kind in "iub" and dtype is None else symbolic(made)

        return create


@contextmanager
def tracing_numpy(functions: Iterable[Any]) -> Iterator[None]:
    """Swap ``np`` in these functions' files. Items that are None are passed over."""
    scopes = [getattr(function, "__globals__", {}) for function in functions]
    places = [(scope, name) for scope in scopes for name, value in scope.items() if value is np]
    for scope, name in places:
        scope[name] = TracingNumPy()
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        for scope, name in places:
            scope[name] = np
