"""What stages add to their trials: conditions, resets, sessions and gaps, and no score where there is no CS."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesdesign.designs.schedule import Schedule
from bayesdesign.model.draws import Draws
from bayesdesign.model.trials import CONDITION, GAP, SESSION, Array, Task, Trials


@dataclass(frozen=True)
class Marks:
    """One stage as it is run, however it was written."""

    trials: int
    context: str | None = None
    gap: float | None = None
    condition: str | None = None
    reset: bool = False


@dataclass(frozen=True)
class Marked:
    """A schedule with further columns and a reset for each trial, which are the same for everyone."""

    plain: Schedule
    task: Task
    columns: dict[str, Array]
    reset: Array

    @property
    def length(self) -> int:
        return self.plain.length

    @property
    def fits_a_sequence(self) -> bool:
        """Whether a design's `sequence` can say all that is marked here."""
        return not (self.columns or self.reset.any())

    def draw(self, draws: Draws) -> Trials:
        trials = self.plain.draw(draws).scored_with_cs(self.task)
        shape = trials.type.shape
        columns = {name: np.broadcast_to(values, shape) for name, values in self.columns.items()}
        return replace(trials, reset=np.broadcast_to(self.reset, shape), columns=columns)


def marked(plain: Schedule, stages: Sequence[Marks]) -> Schedule:
    """The schedule with its stages' marks, if any. No gap comes before the very first trial."""
    lengths = [stage.trials for stage in stages]
    starts = np.cumsum(lengths) - lengths
    reset, gap = np.zeros(plain.length, bool), np.zeros(plain.length)
    reset[starts] = [stage.reset for stage in stages]
    gap[starts[1:]] = [stage.gap or 0 for stage in stages[1:]]
    columns: dict[str, Array] = {}
    if conditions := tuple(dict.fromkeys(stage.condition for stage in stages if stage.condition)):
        columns[CONDITION] = np.repeat([conditions.index(str(stage.condition)) for stage in stages], lengths)
    if any(stage.gap for stage in stages):
        columns |= {SESSION: 1 + np.cumsum(gap > 0), GAP: gap}
    if not columns and not reset.any() and plain.task.shows_cs.all():
        return plain
    return Marked(plain, replace(plain.task, columns=tuple(columns), conditions=conditions), columns, reset)
