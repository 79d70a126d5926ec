"""Give an error in a user's function its file and line."""

import copy
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bayesdesign.errors import InputError

_TRACED_REMEDY = "Correct that line. It may use NumPy arithmetic, indexing, @ and np.where."


def source_of(function: Callable[..., Any], error: BaseException | None = None) -> str:
    """The file and line of a user's function, or the last line of that file that an error passed through."""
    code = getattr(function, "__code__", None)
    if code is None:
        return repr(function)
    frames = traceback.extract_tb(error.__traceback__) if error else []
    frame = next((frame for frame in reversed(frames) if frame.filename == code.co_filename), None)
    file = Path(code.co_filename).name
    return f"{file}, line {frame.lineno} (`{frame.line}`)" if frame else f"{file}, line {code.co_firstlineno}"


@contextmanager
def blamed(function: Callable[..., Any], remedy: str = _TRACED_REMEDY) -> Iterator[None]:
    """Turn whatever goes wrong in a user's function into an InputError that names its line."""
    try:
        yield
    except Exception as error:
        cause = next((e for e in (error, error.__cause__, error.__context__) if isinstance(e, InputError)), None)
        placed = copy.copy(cause) if cause else InputError(f"{type(error).__name__}: {error}.", remedy)
        placed.at, placed.source = (), source_of(function, error)
        raise placed from error
