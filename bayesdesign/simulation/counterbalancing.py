"""Which physical stimulus stands for each cue, person by person."""

from collections.abc import Sequence
from dataclasses import dataclass

from bayesdesign.errors import InputError
from bayesdesign.model.trials import Task


@dataclass(frozen=True)
class Pools:
    """Physical stimuli rotate over the CSs as a Latin square, and contexts move on after each full rotation.

    A generalisation stimulus is in neither pool. It is named after the stimulus of the cue that it resembles most.
    """

    task: Task
    stimuli: Sequence[str]
    contexts: Sequence[str]

    @classmethod
    def of(cls, task: Task, stimuli: Sequence[str] | None, contexts: Sequence[str] | None) -> "Pools":
        """The pools with these names, or with numbered ones."""
        if contexts and not task.contexts:
            raise InputError(f"the contexts are {list(contexts)}, but the design has none.", "Give its stages one.")
        stimuli = _pool(stimuli, _rotating(task), "stimuli", "stimulus", "cue")
        contexts = _pool(contexts, task.contexts, "contexts", "context", "context")
        for name in set(stimuli) & set(contexts):
            raise InputError(f"{name!r} is both a stimulus and a context.", "Name it in one pool.")
        return cls(task, stimuli, contexts)

    @property
    def cycle(self) -> int:
        """The people after whom every pairing has been used."""
        return max(len(self.stimuli), 1) * max(len(self.contexts), 1)

    def physical(self, person: int) -> list[str]:
        """What this person is shown for each of the task's cues."""
        shown = _turned(_rotating(self.task), self.stimuli, person)
        shown |= _turned(self.task.contexts, self.contexts, person // max(len(self.stimuli), 1))
        for stimulus, cue, _ in sorted(self.task.similarity, key=lambda pair: -pair[2]):
            shown.setdefault(stimulus, f"{stimulus}_{shown[cue]}")
        return [shown[cue] for cue in self.task.cue_names]


def _rotating(task: Task) -> list[str]:
    graded = {stimulus for stimulus, _, _ in task.similarity}
    return [cue for cue in task.cs_names if cue not in graded]


def _pool(given: Sequence[str] | None, cues: Sequence[str], plural: str, stem: str, role: str) -> Sequence[str]:
    names = given or [f"{stem}{i + 1}" for i in range(len(cues))]
    if len(set(names)) != len(names) or len(names) != len(cues):
        remedy = f"Name {len(cues)} different ones, one for each {role}: {', '.join(cues)}."
        raise InputError(f"the {plural} are {list(names)}.", remedy)
    return names


def _turned(cues: Sequence[str], pool: Sequence[str], turn: int) -> dict[str, str]:
    return {cue: pool[(i + turn) % len(pool)] for i, cue in enumerate(cues)}
