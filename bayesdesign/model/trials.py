"""Tasks and trials as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bayesdesign.errors import InputError
from bayesdesign.spec import limits

Array = NDArray[Any]


@dataclass(frozen=True)
class Task:
    """What a learner can meet: its cues (or stimuli), the trial types made of them, and its options.

    ``types`` holds the indices of the cues present in each trial type. ``options`` is 0 in conditioning.
    ``losses`` says whether outcomes can be negative.
    """

    cue_names: tuple[str, ...]
    types: tuple[tuple[int, ...], ...]
    options: int = 0
    losses: bool = False

    @classmethod
    def choice(cls, stimuli: int, options: int) -> Self:
        """A task that shows one stimulus per trial."""
        return cls(tuple(map(str, range(stimuli))), tuple((i,) for i in range(stimuli)), options)

    @property
    def cues(self) -> int:
        """The number of cues or stimuli."""
        return len(self.cue_names)

    @property
    def presence(self) -> Array:
        """One row of 0 and 1 per trial type."""
        return np.array([[float(cue in present) for cue in range(self.cues)] for present in self.types])

    @property
    def labels(self) -> list[str]:
        """Each trial type as it is written."""
        names = self.cue_names
        joint = "" if all(len(name) == 1 for name in names) else " "
        return [joint.join(names[cue] for cue in present) for present in self.types]


@dataclass(frozen=True)
class Trials:
    """People x trials. A shorter sequence is padded with trials of type -1 that neither score nor teach.

    ``response`` is the chosen option in a choice task, and NaN where there is none. Until a choice task has been
    simulated, ``outcome`` has a last axis with each option's outcome.
    """

    type: Array
    outcome: Array
    response: Array
    scored: Array
    learns: Array
    reset: Array
    stage: Array

    @classmethod
    def planned(cls, types: Array, outcome: Array, probe: Array | bool, stage: Array) -> Self:
        """Trials that nobody has responded to yet."""
        shown = types >= 0
        response, reset = np.broadcast_to(np.nan, types.shape), np.broadcast_to(False, types.shape)
        learns = shown & np.logical_not(probe)
        return cls(types, outcome, response, shown, learns, reset, np.broadcast_to(stage, types.shape))

    def probes(self, task: Task) -> Array:
        """The trials that give no feedback. A missed choice teaches nothing either, but is not one."""
        return (self.type >= 0) & ~self.learns & (self.scored | (not task.options))

    def taught(self) -> list[Array]:
        """Each person's outcomes on the trials that teach, over all options."""
        return [outcome[learns].ravel() for outcome, learns in zip(self.outcome, self.learns)]

    def responses(self) -> list[Array]:
        """Each person's scored responses."""
        return [response[scored] for response, scored in zip(self.response, self.scored)]

    def __len__(self) -> int:
        return len(self.type)

    def __getitem__(self, people: Any) -> Self:
        return replace(self, **{field.name: getattr(self, field.name)[people] for field in fields(self)})


def joined(parts: Sequence[Trials]) -> Trials:
    """Stretches of one person's trials, one after another."""
    return Trials(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Trials)))


def padded(people: Sequence[Trials]) -> Trials:
    """Single people's trials, of any lengths, as people x trials."""
    length = max(map(len, people))
    if length > limits.TRIALS or length * len(people) > 2 * limits.TABLE_ROWS:
        remedy = f"The limits are {limits.TRIALS:,} trials, and {2 * limits.TABLE_ROWS:,} for the product."
        raise InputError(f"there are {len(people):,} people with up to {length:,} trials.", remedy)
    columns = []
    for field in fields(Trials):
        rows = [getattr(person, field.name) for person in people]
        filler = {"type": -1, "response": np.nan}.get(field.name, 0)
        columns.append(np.full((len(people), length, *rows[0].shape[1:]), filler, rows[0].dtype))
        for target, row in zip(columns[-1], rows):
            target[: len(row)] = row
    return Trials(*columns)
