"""Conditioning stages that have conditions, or before which learning starts again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesdesign.designs.schedule import Schedule
from bayesdesign.model.draws import Draws
from bayesdesign.model.trials import CONDITION, Array, Task, Trials
from bayesdesign.spec.designs import Stage


@dataclass(frozen=True)
class Marked:
    """A schedule with a condition and a reset for each trial, which are the same for everyone."""

    plain: Schedule
    task: Task
    condition: Array | None
    reset: Array

    @property
    def length(self) -> int:
        return self.plain.length

    def draw(self, draws: Draws) -> Trials:
        trials = self.plain.draw(draws)
        shape = trials.type.shape
        columns = {} if self.condition is None else {CONDITION: np.broadcast_to(self.condition, shape)}
        return replace(trials, reset=np.broadcast_to(self.reset, shape), columns=columns)


def marked(plain: Schedule, stages: Sequence[Stage], lengths: Sequence[int]) -> Schedule:
    """The schedule with its stages' conditions and resets, if any. ``stages`` are as they are run."""
    conditions = tuple(dict.fromkeys(stage.condition for stage in stages if stage.condition))
    if not conditions and not any(stage.reset for stage in stages):
        return plain
    reset = np.zeros(plain.length, bool)
    reset[np.cumsum(lengths) - lengths] = [bool(stage.reset) for stage in stages]
    if not conditions:
        return Marked(plain, plain.task, None, reset)
    condition = np.repeat([conditions.index(str(stage.condition)) for stage in stages], lengths)
    return Marked(plain, replace(plain.task, columns=(CONDITION,), conditions=conditions), condition, reset)
