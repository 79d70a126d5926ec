"""Progress on standard error: bars in a terminal, and an occasional line anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bayesdesign.report.numbers import duration
from bayesdesign.simulation.context import Advance, Progress

LINE_EVERY = 15.0  # seconds


class Notes(Progress):
    """Shows notes and no progress."""

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)


class Bars(Notes):
    """Shows notes, and progress with the time remaining."""

    @contextmanager
    def task(self, label: str, total: float) -> Iterator[Advance]:
        if sys.stderr.isatty():
            from rich import console, progress

            columns = [progress.TextColumn("{task.description}", markup=False), progress.BarColumn()]
            columns += [progress.TaskProgressColumn(), progress.TimeRemainingColumn(elapsed_when_finished=True)]
            with progress.Progress(*columns, console=console.Console(stderr=True), redirect_stdout=False) as bars:
                bar = bars.add_task(label, total=total)
                yield lambda amount: bars.advance(bar, amount)
                bars.update(bar, completed=total)
                bars.advance(bar, 0)
            return
        start = last = time.monotonic()
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done, last
            done, now = done + amount, time.monotonic()
            if now - last > LINE_EVERY and 0 < done < total:
                last = now
                self.note(f"{label}: {done / total:.0%}, about {duration((now - start) * (total / done - 1))} left")

        yield advance
