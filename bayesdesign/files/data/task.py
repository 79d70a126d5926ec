"""The task that a data set shows, completed by what the scenario's designs declare, and each table's trials in it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdesign.designs.cues import with_contexts, with_similarity
from bayesdesign.errors import InputError
from bayesdesign.files.data.further import Wanted
from bayesdesign.files.data.options import options_on_sides
from bayesdesign.files.data.roles import RoleReader
from bayesdesign.files.data.scales import on_their_scales
from bayesdesign.files.further_columns import numbered
from bayesdesign.files.labels import counted_from_zero, evident_cues, trial_types
from bayesdesign.model.table import PER_OPTION
from bayesdesign.model.trials import Array, Task, Trials
from bayesdesign.spec import limits
from bayesdesign.spec.data import Data


def conditioning_trials(
    tables: list[RoleReader], spec: Data, wanted: Wanted, designs: list[Task], reading: list[str]
) -> tuple[Task, list[Trials]]:
    """The task, and each table's rows as trials."""
    continuous = all(task.continuous for task in designs) if designs else wanted.predictions
    has_cues = spec.cue_columns or any(each.has("cue") for each in tables) or any(task.cues > 1 for task in designs)
    if continuous and not has_cues:
        task, types = Task.with_continuous_response(1), [np.zeros(len(each.table), np.int64) for each in tables]
        reading.append("There is no cue column, so every trial has the same stimulus.")
    else:
        task, types = _cued(tables, spec, designs, reading)
    rows = [each.trials("response", kinds, 0, wanted.measures) for each, kinds in zip(tables, types)]
    return replace(task, continuous=continuous), on_their_scales(tables, rows, wanted, reading)


def _cued(tables: list[RoleReader], spec: Data, designs: list[Task], reading: list[str]) -> tuple[Task, list[Array]]:
    """The task, and each table's trial types."""
    cues = spec.cues or spec.cue_columns or tuple(dict.fromkeys(cue for task in designs for cue in task.cue_names))
    if not cues:
        cues = evident_cues((label for each in tables for label in each.labels()), "data.cues", tables[0].table.name)
    contexts = list(dict.fromkeys(context for design in designs for context in design.contexts))
    every_cue = with_contexts(cues, contexts)
    written = [reader.present(cues if spec.cue_columns else every_cue) for reader in tables]
    for reader, rows in zip(tables, written):
        if () in rows and all(design.shows_cs.all() for design in designs):
            remedy = "If it is, add a design that has such trials. If it is no trial, drop it with data.keep."
            alone = np.array([not row for row in rows])
            reader.table.refuse(alone, reader.name("cue"), "could be a trial with the US alone", remedy)
    task, types = trial_types([reader.table for reader in tables], written, every_cue, contexts)
    task = with_similarity(task, _similarity(designs, every_cue))
    reading += [f"Cues: {', '.join(cues)}. Trial types: {', '.join(task.labels)}.", *_cue_lines(task)]
    return task, types


def _similarity(designs: Sequence[Task], cues: Sequence[str]) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for design in designs:
        for stimulus in (cue for cue in design.cue_names if cue in cues):
            own = {cue: value for each, cue, value in design.similarity if each == stimulus}
            if found.setdefault(stimulus, own) != own:
                problem = f"the designs give {stimulus} different similarities: {found[stimulus]} and {own}."
                raise InputError(problem, "Name the one that these data come from under data.design.", ["designs"])
    return {stimulus: own for stimulus, own in found.items() if own}


def _cue_lines(task: Task) -> list[str]:
    """How contexts, generalisation stimuli and trials without a CS were read."""
    lines = [f"Contexts: {', '.join(task.contexts)}."] if task.contexts else []
    if task.similarity:
        pairs = ", ".join(f"{stimulus} to {cue} {value:g}" for stimulus, cue, value in task.similarity)
        lines.append(f"Similarities: {pairs}.")
    if without := [label for label, shown in zip(task.labels, task.shows_cs) if not shown]:
        lines.append(f"Trial types without a CS, which teach and are not scored: {', '.join(without)}.")
    return lines


def stated_options(reader: RoleReader) -> int | None:
    """The options, by ``data.options`` or by the columns that there are for each."""
    named = {stem: getattr(reader.spec.columns, stem) for stem in PER_OPTION}
    most = max(len(numbered(reader.table, stem) if names is None else names) for stem, names in named.items())
    return reader.spec.options or (most if 2 <= most <= limits.OPTIONS else None)


def option_count(tables: list[RoleReader], spec: Data, designs: list[Task]) -> int | None:
    """The options, unless only the choices can tell."""
    planned, coded = {task.options for task in designs}, spec.codes.choice
    options = stated_options(tables[0]) or (planned.pop() if len(planned) == 1 else None)
    options = options or (min(max(*coded.values(), 1) + 1, limits.OPTIONS) if coded else None)
    listed = len(numbered(tables[0].table, "outcome"))
    return options or options_on_sides(tables) or (listed if 2 <= listed <= limits.OPTIONS else None)


def choice_trials(
    tables: list[RoleReader], options: int | None, wanted: Wanted, designs: list[Task], reading: list[str]
) -> tuple[Task, list[Trials]]:
    """The task, and each table's rows as trials."""
    spec = tables[0].spec
    stimuli = max((task.cues for task in designs), default=None)
    if wanted.steps == 2:
        options = options or 2
        planned_states = stimuli - 1 if stimuli else options
        states = None if spec.codes.state else planned_states
        rows = [each.two_step_trials(options, states, wanted.measures) for each in tables]
        states = max(states or 2, *(int(trials.type.max()) for trials in rows))
        reading.append(f"Options: {options}, at each of two steps. States: {states}.")
        return replace(Task.choice(1 + states, options), steps=2), rows
    stimuli = None if spec.codes.stimulus else stimuli
    shown = any(each.has("stimulus") for each in tables) or min((task.cues for task in designs), default=1) > 1
    counted = shown and not wanted.set_sizes  # those are labels, which are counted once the blocks are known
    types = [each.indices("stimulus", stimuli) if counted else np.zeros(len(each.table)) for each in tables]
    rows = [each.trials("choice", kinds.astype(int), options, wanted.measures) for each, kinds in zip(tables, types)]
    made = np.concatenate([trials.response[trials.scored | trials.learns] for trials in rows])
    chosen = np.unique(made).astype(int).tolist()
    if options is None and chosen != list(range(len(chosen))):
        remedy = f"Choices count from 0. Set `data.codes.choice: {counted_from_zero(chosen)}`, or set data.options."
        remedy += " List a code for no choice under data.missing."
        raise InputError(f"the choices are {chosen}, so the options are in doubt.", remedy, source=tables[0].table.name)
    task = Task.choice(int(max(kinds.max() for kinds in types)) + 1, options or max(len(chosen), 2))
    unused = "".join(f" Nobody chose option {k}." for k in range(task.options) if k not in chosen)
    reading.append(f"Options: {task.options}.{'' if wanted.set_sizes else f' Stimuli: {task.cues}.'}{unused}")
    return task, rows
