"""Trial types, written as one cue or several together."""

from collections.abc import Iterable, Sequence

from bayesdesign.errors import InputError, shorten
from bayesdesign.model.trials import Task
from bayesdesign.spec import limits

Present = tuple[int, ...]


def split_label(label: str, cues: Sequence[str]) -> Present:
    """The indices of the cues in a trial type such as ``AB`` or ``tone light``."""
    text = label.strip()
    # readings[i] holds ways to read text[i:]. A few are enough to notice that there is more than one.
    readings: dict[int, list[frozenset[int]]] = {len(text): [frozenset()]}
    for start in reversed(range(len(text))):
        found = list(readings[start + 1]) if text[start].isspace() else []
        for index, cue in enumerate(cues):
            if text.startswith(cue, start):
                found += [rest | {index} for rest in readings[start + len(cue)] if index not in rest]
        readings[start] = list(dict.fromkeys(found))[:8]
    ways = [tuple(sorted(reading)) for reading in readings[0] if reading]
    if not ways:
        remedy = f"Write it with the declared cues, each at most once and in their letter case: {', '.join(cues)}."
        raise InputError(f"the trial type {shorten(label)} holds an unknown cue.", remedy)
    if len(ways) > 1:
        first, second = (" with ".join(cues[i] for i in way) for way in ways[:2])
        remedy = "Rename a cue, so that no name can be made of others."
        raise InputError(f"the trial type {label!r} is ambiguous: it could be {first}, or {second}.", remedy)
    return ways[0]


def task_of(cues: Sequence[str], types: Iterable[Present]) -> Task:
    """The conditioning task with these trial types, in a fixed order: single cues first."""
    distinct = sorted(set(types), key=lambda present: (len(present), present))
    for what, count, limit in (("cues", len(cues), limits.CUES), ("trial types", len(distinct), limits.TRIAL_TYPES)):
        if count > limit:
            raise InputError(f"there are {count} {what}.", f"The limit is {limit}.")
    return Task(tuple(cues), tuple(distinct))
