"""A model on a task: its checked equations, and the kernels made from them on demand."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from bayesdesign.engine import programs
from bayesdesign.engine.equations import trace
from bayesdesign.engine.kernel import Kernel
from bayesdesign.engine.verify import disagreement, verify
from bayesdesign.errors import InputError
from bayesdesign.model.draws import Draws
from bayesdesign.model.learner import Learner
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Task, Trials

DIVERGED = 1e6  # a simulated mean response or logit beyond this means that the learner has blown up


@dataclass(frozen=True)
class Derived:
    """Appends a learner's derived quantities to rows of parameters."""

    kernel: Kernel | None

    def __call__(self, parameters: Array) -> Array:
        return parameters if self.kernel is None else np.hstack([parameters, self.kernel.run(parameters)[0]])


@dataclass(frozen=True)
class Simulator:
    """Gives planned trials their responses."""

    kernel: Kernel
    options: int

    def __call__(self, parameters: Array, trials: Trials, draws: Draws) -> tuple[Trials, Array]:
        """The completed trials, and for each person whether the learner diverged."""
        people, length = trials.type.shape
        fields = np.empty((people, 3 + (self.options or 1), length))
        fields[:, 0], fields[:, 1] = trials.type, trials.learns + 2 * trials.reset
        fields[:, 2] = {0: draws.normal, 2: draws.logistic}.get(self.options, draws.uniform)("response", length)
        fields[:, 3:] = trials.outcome.reshape(people, length, -1).transpose(0, 2, 1)
        peak, records = self.kernel.run(parameters, fields)
        return replace(trials, response=records[:, 0], outcome=records[:, 1]), peak[:, 0] > DIVERGED


class Compiled:
    """The kernels of one learner, with one list of parameters, on one task."""

    def __init__(self, learner: Learner, names: tuple[str, ...], task: Task) -> None:
        self.names, self.task = names, task
        self.equations = trace(learner, names, task)
        self.fingerprint = self.equations.fingerprint
        if trace(learner, names, task).fingerprint != self.fingerprint:
            raise disagreement(learner)
        self.latents = Kernel.of(programs.latents(self.equations))
        verify(learner, names, task, self.latents)

    @property
    def quantities(self) -> tuple[str, ...]:
        """The parameters, then what is derived from them."""
        return (*self.names, *self.equations.derived)

    @cached_property
    def derive(self) -> Derived:
        return Derived(Kernel.of(programs.derivation(self.equations)) if self.equations.derived else None)

    @cached_property
    def simulate(self) -> Simulator:
        return Simulator(Kernel.of(programs.simulation(self.equations, self.names)), self.task.options)

    @cached_property
    def pointwise(self) -> Kernel:
        return Kernel.of(programs.pointwise(self.equations, self.names))

    @cached_property
    def _expectations(self) -> Kernel:
        return Kernel.of(programs.expectations(self.equations, self.names))

    def expected(self, parameters: Array, fields: Array, people: Array | None = None) -> Array:
        """Rows x trial types x options (or 1) x trials: the mean response, or each option's probability."""
        records = self._expectations.run(parameters[:, : len(self.names)], fields, people)[1]
        return records.reshape(len(records), len(self.task.types), self.task.options or 1, -1)


_compiled = lru_cache(maxsize=256)(Compiled)


def compile_model(model: Model, task: Task) -> Compiled:
    """Trace and check a model on a task, once."""
    if not model.suits(task):
        needs, has = ("conditioning", "choice") if task.options else ("choice", "conditioning")
        remedy = f"Use it on a {needs} task, or use a model for {has} (see `bayesdesign list`)."
        raise InputError(f"its {model.response} response does not suit a {has} task.", remedy)
    if model.learner.bias and not task.options:
        raise InputError("bias() adds to the logits of a choice.", "Add it inside predict() for a Gaussian response.")
    return _compiled(model.learner, model.names, task)
