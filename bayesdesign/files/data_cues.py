"""The contexts, US-alone trials and generalisation stimuli of a data set, as the scenario's designs declare them."""

from collections.abc import Sequence

import numpy as np

from bayesdesign.designs.cues import Present, task_of, with_contexts, with_similarity
from bayesdesign.errors import InputError
from bayesdesign.files.data_columns import RoleReader
from bayesdesign.files.labels import with_context_column
from bayesdesign.model.trials import Task


def task_and_cues(
    tables: Sequence[RoleReader], cues: Sequence[str], designs: Sequence[Task]
) -> tuple[Task, list[list[Present]]]:
    """The data's task, and the cues on each table's rows."""
    contexts = list(dict.fromkeys(context for design in designs for context in design.contexts))
    every_cue, present = with_contexts(cues, contexts), []
    for reader in tables:
        written = reader.present(cues if reader.spec.cue_columns else every_cue)
        if () in written and all(design.shows_cs.all() for design in designs):
            remedy = "If it is, add a design that has such trials. If it is no trial, drop it with data.keep."
            alone = np.array([not row for row in written])
            reader.table.refuse(alone, reader.name("cue"), "could be a trial with the US alone", remedy)
        present.append(with_context_column(reader.table, written, every_cue, contexts))
    task = task_of(every_cue, (row for rows in present for row in rows), contexts)
    return with_similarity(task, _similarity(designs, every_cue)), present


def _similarity(designs: Sequence[Task], cues: Sequence[str]) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for design in designs:
        for stimulus in (cue for cue in design.cue_names if cue in cues):
            own = {cue: value for each, cue, value in design.similarity if each == stimulus}
            if found.setdefault(stimulus, own) != own:
                problem = f"the designs give {stimulus} different similarities: {found[stimulus]} and {own}."
                raise InputError(problem, "Keep only the design that these data come from.", ["designs"])
    return {stimulus: own for stimulus, own in found.items() if own}


def described(task: Task) -> list[str]:
    """How they were read."""
    lines = [f"Contexts: {', '.join(task.contexts)}."] if task.contexts else []
    if task.similarity:
        pairs = ", ".join(f"{stimulus} to {cue} {value:g}" for stimulus, cue, value in task.similarity)
        lines.append(f"Similarities: {pairs}.")
    if without := [label for label, shown in zip(task.labels, task.shows_cs) if not shown]:
        lines.append(f"Trial types without a CS, which teach and are not scored: {', '.join(without)}.")
    return lines
