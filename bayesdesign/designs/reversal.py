"""The probabilistic reversal task."""

from dataclasses import dataclass

import numpy as np

from bayesdesign.designs.exact import apportion, checked_ordering
from bayesdesign.designs.limits import check_suits
from bayesdesign.designs.ordering import Ordering, shuffled
from bayesdesign.model.draws import Draws
from bayesdesign.model.trials import Task, Trials
from bayesdesign.spec.designs import Limits, Reversal


@dataclass(frozen=True)
class ReversalTask:
    """Stimuli come equally often, in shuffled order, and exactly one option is rewarded on each trial.

    In block b, stimulus s's correct option is (s + b) modulo the options. It is the rewarded one on exactly
    round(trials * reward_probability) shuffled trials. On the rest, one of the other options is.
    """

    task: Task
    spec: Reversal
    ordering: Ordering

    @classmethod
    def within(cls, spec: Reversal, limits: Limits) -> "ReversalTask":
        """The schedule, if it can keep the limits."""
        task = Task.choice(spec.stimuli, spec.options)
        check_suits(limits, task)
        return cls(
            task, spec, checked_ordering(task, apportion(spec.trials, np.ones(spec.stimuli))[None], limits.max_run)
        )

    @property
    def length(self) -> int:
        return self.spec.trials

    def draw(self, draws: Draws) -> Trials:
        spec, trial = self.spec, np.arange(self.length)
        block = (
            trial // spec.reverse_every if spec.reverse_every else trial * ((spec.reversals or 0) + 1) // spec.trials
        )
        types = self.ordering.draw(draws)
        misleading = (trial >= round(spec.trials * spec.reward_probability)).astype(np.int64)
        shift = shuffled(
            np.tile(misleading, (draws.count, 1)), np.array([spec.trials]), draws.uniform("outcome", spec.trials)
        )
        if spec.options > 2:
            shift *= 1 + (draws.uniform("other option", spec.trials) * (spec.options - 1)).astype(np.int64)
        rewards = np.eye(spec.options, dtype=bool).take(types + block % spec.options + shift, axis=1, mode="wrap")
        return Trials.planned(types, rewards.transpose(1, 2, 0), False, block)
