"""From a design as written to a schedule that keeps its limits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from bayesdesign.designs import notation
from bayesdesign.designs.choice_task import ChoiceTask
from bayesdesign.designs.cues import Present, split_label, task_of
from bayesdesign.designs.design import STOCK_TASKS, Design
from bayesdesign.designs.exact import Exact
from bayesdesign.designs.independent import Conditioned, Independent
from bayesdesign.designs.limits import breaches
from bayesdesign.designs.marked import marked
from bayesdesign.designs.schedule import (
    EVENT_SIGNS,
    PROBE,
    REINFORCED,
    UNREINFORCED,
    Lists,
    Schedule,
    conditioning_trials,
)
from bayesdesign.errors import InputError, require_known, under
from bayesdesign.model.shares import apportion
from bayesdesign.model.task_kind import TaskKind
from bayesdesign.spec import limits as largest
from bayesdesign.spec.base import validate
from bayesdesign.spec.designs import PARADIGMS, Limits, Measurement


@dataclass(frozen=True)
class Materials:
    """What the paths in designs stand for."""

    lists: dict[str, Lists] = field(default_factory=dict)  # by list_key
    tasks: dict[str, TaskKind] = field(default_factory=dict)  # by `use`


def list_key(design: Design) -> str:
    """What a design's trial lists are looked up by."""
    return repr((design.trial_list, design.cues))


def build(design: Design, measurement: Measurement, materials: Materials) -> Schedule:
    """The design's schedule."""
    limits = design.limits or Limits()
    if design.kind in STOCK_TASKS:
        return ChoiceTask.within(STOCK_TASKS[design.kind], getattr(design, design.kind), limits)
    if design.task:
        kind = materials.tasks[design.task.use]
        with under("task"):
            settings = validate(kind.settings, design.task.model_extra)
        return ChoiceTask.within(kind, settings, limits)
    if design.stages:
        source, lengths = stage_lengths(design)
        return marked(_staged(design, limits, measurement), [design.stages[s] for s in source], lengths)
    if design.notation is not None or design.paradigm:
        return _notated(design, limits, measurement)
    lists = _sequence(design) if design.sequence else materials.lists[list_key(design)]
    for breach in breaches(limits, lists.task, lists.lists, measurement):
        raise breach.error(f"list {breach.people.argmax() + 1}")
    return lists


def _by_type(probabilities: Mapping[str, float], cues: tuple[str, ...]) -> dict[Present, float]:
    found: dict[Present, float] = {}
    for label, probability in probabilities.items():
        with under(label):
            if (present := split_label(label, cues)) in found:
                raise InputError(f"{label!r} repeats another trial type's cues.", "List each trial type once.")
        found[present] = probability
    return found


def _staged(design: Design, limits: Limits, measurement: Measurement) -> Schedule:
    assert design.stages and design.cues
    shares, rates = [], []
    for s, stage in enumerate(design.stages):
        with under("stages", s, "p_cs"):
            shares.append(_by_type(stage.p_cs, design.cues))
        with under("stages", s, "p_us"):
            rates.append(_by_type(stage.p_us, design.cues))
            for label, present in zip(stage.p_cs, shares[s]):
                if shares[s][present] > 0 and present not in rates[s] and not stage.probe:
                    raise InputError(
                        f"{label!r} has no P(US|CS).", f"Add it, as `{label}: 0` if it is never reinforced."
                    )
            for label, present in zip(stage.p_us, rates[s]):
                if present not in shares[s]:
                    raise InputError(f"{label!r} is not in this stage's p_cs.", "Add it there, or remove it.", [label])
    task = task_of(design.cues, (present for stage in shares for present in stage))
    source, lengths = stage_lengths(design)
    p_cs, p_us = (np.array([[row[s].get(t, 0.0) for t in task.types] for s in source]) for row in (shares, rates))
    probe = np.array([design.stages[s].probe for s in source])
    if design.draw == "exact":
        shown = np.array([apportion(length, row) for length, row in zip(lengths, p_cs)])
        counts = np.zeros((*shown.shape, 3), np.int64)
        counts[..., REINFORCED] = np.floor(shown * p_us + 0.5 + 1e-9)
        counts[..., PROBE] = shown * probe[:, None]
        counts[..., UNREINFORCED] = shown - counts.sum(axis=2)
        return Exact.within(task, counts, limits, measurement)
    stage_of = np.repeat(np.arange(len(source)), lengths)
    free = Independent(task, p_cs, p_us, stage_of, probe[stage_of])
    return free if limits == Limits() else Conditioned.within(free, limits, measurement)


def stage_lengths(design: Design) -> tuple[list[int], list[int]]:
    """The stages as they are run, repeats included: which one each is, and its trials."""
    assert design.stages
    left = design.total_trials or sum(stage.trials for stage in design.stages)
    if left > largest.TRIALS:
        raise InputError(f"the stages add up to {left:,} trials.", f"The limit is {largest.TRIALS:,}.", ["stages"])
    source, lengths = [], []
    for s, stage in cycle(enumerate(design.stages)):
        source.append(s)
        lengths.append(min(stage.trials, left))
        if not (left := left - lengths[-1]):
            break
    return source, lengths


def _notated(design: Design, limits: Limits, measurement: Measurement) -> Schedule:
    with under("notation"):
        phases = notation.parse(PARADIGMS[design.paradigm] if design.paradigm else design.notation or "")
        used = dict.fromkeys(cue for phase in phases for term in phase for cue in term.cues)
        cues = design.cues or tuple(used)
        for cue in used:
            require_known("cue", cue, cues)
        present = {term: tuple(sorted(map(cues.index, term.cues))) for phase in phases for term in phase}
        task = task_of(cues, present.values())
    counts = np.zeros((len(phases), len(task.types), 3), np.int64)
    for s, phase in enumerate(phases):
        for term in phase:
            counts[s, task.types.index(present[term]), EVENT_SIGNS.index(term.sign)] += term.count
    return Exact.within(task, counts, limits, measurement)


def _sequence(design: Design) -> Lists:
    assert design.sequence and design.cues
    present = {}
    for item in dict.fromkeys(design.sequence):
        with under("sequence", design.sequence.index(item)):
            if item[-1] not in notation.SIGNS:
                raise InputError(f"{item!r} has no sign.", "End each trial with +, - or ?.")
            present[item] = split_label(item[:-1], design.cues)
    task = task_of(design.cues, present.values())
    types = np.array([[task.types.index(present[item]) for item in design.sequence]])
    events = np.array([[EVENT_SIGNS.index(notation.SIGNS[item[-1]]) for item in design.sequence]])
    return Lists(task, conditioning_trials(types, events, np.zeros_like(types)))
