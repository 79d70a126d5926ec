"""Worker processes, for long work that is mostly Python's own, which threads could only take turns at."""

import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

T = TypeVar("T")
LONG_WORK = 0.5  # in seconds


def reuse_memory() -> None:
    """Once glibc has freed a block this large, it keeps smaller ones for reuse. That spares jobs their page faults."""
    np.empty(31 << 20, np.uint8)


def _block_interrupts() -> None:
    """For this thread and the processes that it starts, which Ctrl-C could otherwise reach before ``_prepare``."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # its start unblocks them, and would otherwise come with the first process
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends its workers
    threadpool_limits(1)
    reuse_memory()


class Processes:
    """They take jobs off the threads of this process, which goes on working beside them.

    Starting them takes a few seconds. So that is done only once the work has proved long, and nobody waits for it.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: Any = None
        self._idle, self._starting = threading.Semaphore(0), threading.Lock()
        self._worked, self._is_closed = 0.0, False

    def run(self, job: Callable[[], T]) -> T:
        """The job's result, from a process if one is ready and idle, and otherwise from this thread."""
        if self._idle.acquire(blocking=False):
            try:
                return self._pool.submit(job).result()
            finally:
                self._idle.release()
        if self._worked >= LONG_WORK:
            self._start(job)
        before = time.thread_time()
        result = job()
        self._worked += time.thread_time() - before
        return result

    def _start(self, job: Callable[[], Any]) -> None:
        """Each is ready once it has imported what the job needs. Loky needs no guard in the user's script."""
        from joblib.externals.loky import ProcessPoolExecutor

        with self._starting:
            if self._pool is None and not self._is_closed:
                self._pool = ProcessPoolExecutor(self.count, timeout=60, initializer=_prepare)
                _block_interrupts()
                for _ in range(self.count):
                    self._pool.submit(callable, job).add_done_callback(lambda _: self._idle.release())

    def close(self) -> None:
        """End them, whatever they are doing."""
        with self._starting:
            self._is_closed = True
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
