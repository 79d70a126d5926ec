"""Run jobs on this computer or on a Dask cluster. Results come back in order, so the workers never change them."""

import logging
import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from bayesdesign.engine.processes import Processes, reuse_memory
from bayesdesign.errors import InputError, RunError, shorten

T = TypeVar("T")
CONNECT_SECONDS = 5
MOST_PROCESSES = 16  # each holds its own copy of the libraries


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
    with_processes: "Workers | None" = None  # on a computer with several cores

    def for_python(self) -> "Workers":
        """The workers for jobs that mostly hold the GIL, and so gain from further processes."""
        return self.with_processes or self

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
    """Local threads, or Dask if ``scheduler`` is an address, a cluster or a Client. BLAS gets one thread meanwhile."""
    if threads is not None and threads < 1:
        raise InputError(f"workers is {threads}.", "Use 1 or more.")
    threads = min(threads or usable_cores(), 512)
    reuse_memory()
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        if scheduler is None:
            pool = stack.enter_context(ThreadPoolExecutor(threads))
            with_processes = stack.enter_context(_with_processes(threads)) if threads > 1 else None
            try:
                yield Workers(partial(_on_a_thread, pool), lambda: threads, threads, with_processes)
            except BrokenExecutor as error:
                raise RunError("a worker process ended, perhaps for lack of memory. Use fewer --workers.") from error
            return
        client = scheduler
        if not hasattr(scheduler, "submit"):
            stack.enter_context(_without_logged_tracebacks())
            client = stack.enter_context(_connect(scheduler))
        stack.enter_context(_cluster_failures(client))
        if not client.nthreads():
            note("The Dask scheduler has no workers yet. Waiting for the first; Ctrl-C stops.")
        yield Workers(
            lambda job: client.submit(operator.call, job, pure=False),
            lambda: max(sum(client.nthreads().values()), 1),
            threads,
        )


@contextmanager
def _with_processes(threads: int) -> Iterator[Workers]:
    cores = min(threads, MOST_PROCESSES)
    with ThreadPoolExecutor(cores) as pool, closing(Processes(cores - 1)) as processes:
        yield Workers(lambda job: _on_a_thread(pool, partial(processes.run, job)), lambda: cores, threads)


def _on_a_thread(pool: ThreadPoolExecutor, job: Callable[[], Any]) -> Any:
    try:
        return pool.submit(job)
    except RuntimeError as error:  # no room for its stack, or a limit on processes
        raise RunError(f"the system refused another thread ({error}). Use fewer --workers.") from error


@contextmanager
def _cluster_failures(client: Any) -> Iterator[None]:
    """Tell a failure of the cluster from one of the work. Which error a lost scheduler gives depends on the moment."""
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        problem = "one job ended every Dask worker that tried it, which usually means that they ran out of memory."
        raise RunError(f"{problem} Give each worker more memory or fewer threads.") from error
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
            raise
        problem = "the Dask scheduler was lost, or it cancelled the work."
        raise RunError(f"{problem} Start it again, or leave out --scheduler to use this computer.") from error


@contextmanager
def _without_logged_tracebacks() -> Iterator[None]:
    """A client logs its failures to reach a lost scheduler, which are then reported once and in plain words."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_plain)
    try:
        yield
    finally:
        logger.removeFilter(is_plain)


def _connect(scheduler: Any) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask.", 'Install the extra: pip install ".[dask]".') from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except TypeError:
        remedy = "Give a Dask scheduler's address, a cluster or a Client."
        raise InputError(f"scheduler is {shorten(scheduler)}.", remedy) from None
    except (OSError, ValueError, RuntimeError) as error:  # the last from a cluster that has been closed
        remedy = "Check that `dask scheduler` runs there, or leave out --scheduler to use this computer."
        raise InputError(f"no Dask scheduler answers at {scheduler!r} ({error}).", remedy) from None
