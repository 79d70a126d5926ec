"""Run jobs on local threads or on a Dask cluster. Results come back in order, so the workers never change them."""

import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from bayesdesign.errors import InputError

T = TypeVar("T")
CONNECT_SECONDS = 5


def usable_cores() -> int:
    """The cores that this process may use, by its CPU affinity and any container quota."""
    from joblib import cpu_count

    return min(cpu_count(), int(os.environ.get("SLURM_CPUS_PER_TASK") or 1 << 20))


@dataclass(frozen=True)
class Workers:
    """``submit`` takes a job and returns a future. ``count`` says how many can run at once just now."""

    submit: Callable[[Callable[[], Any]], Any]
    count: Callable[[], int]
    local: int  # threads for work that stays in this process

    def map(self, jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
        """Each job's result in turn. Only a few jobs are ahead at any time, which bounds memory."""
        pending: deque[Any] = deque()
        try:
            window = 4 * self.count()
            for number, job in enumerate(jobs, 1):
                pending.append(self.submit(job))
                window = window if number % window else 4 * self.count()
                while len(pending) >= window:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def open_workers(threads: int | None, scheduler: Any, note: Callable[[str], None]) -> Iterator[Workers]:
    """Local threads, or Dask if ``scheduler`` is an address or a Client. BLAS gets one thread meanwhile."""
    if threads is not None and threads < 1:
        raise InputError(f"workers is {threads}.", "Use 1 or more.")
    threads = min(threads or usable_cores(), 512)
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. That spares every job its page faults.
    np.empty(31 << 20, np.uint8)
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        if scheduler is None:
            pool = stack.enter_context(ThreadPoolExecutor(threads))
            yield Workers(pool.submit, lambda: threads, threads)
            return
        client = stack.enter_context(_connect(scheduler)) if isinstance(scheduler, str) else scheduler
        if not client.nthreads():
            note("The Dask scheduler has no workers yet. Waiting for the first; Ctrl-C stops.")
        yield Workers(
            lambda job: client.submit(operator.call, job, pure=False),
            lambda: max(sum(client.nthreads().values()), 1),
            threads,
        )


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask.", 'Install the extra: pip install ".[dask]".') from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        remedy = "Check that `dask scheduler` runs there, or leave out --scheduler to use this computer."
        raise InputError(f"no Dask scheduler answers at {address!r} ({error}).", remedy) from None
