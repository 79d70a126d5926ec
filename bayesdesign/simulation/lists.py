"""Trial lists to run in the lab, and simulated data tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdesign.designs.choice_task import ChoiceTask
from bayesdesign.designs.schedule import Schedule
from bayesdesign.errors import InputError
from bayesdesign.model.draws import Draws, seed_for
from bayesdesign.model.table import data_columns
from bayesdesign.scoring.scorer import Cohort, Need
from bayesdesign.simulation.context import Document
from bayesdesign.simulation.pipeline import Pipeline
from bayesdesign.simulation.scaling import declared_responses, file_scale
from bayesdesign.simulation.setup import Setup
from bayesdesign.spec import limits


def _require_size(people: int, schedule: Schedule, rows: int) -> None:
    if not 1 <= people <= (most := min(rows // schedule.length, limits.PARTICIPANTS)):
        raise InputError(f"participants is {people}.", f"Use 1 to {most:,} with this design.")


def _whole(value: float) -> float | int:
    return int(value) if float(value).is_integer() else float(value)


def options_rotate(schedule: Schedule) -> bool:
    """Whether a task's options differ only by their numbers, so that lists can be counterbalanced over them."""
    return isinstance(schedule, ChoiceTask) and schedule.kind.stated("options_rotate", schedule.settings, False)


def counterbalanced(schedule: Schedule, people: int, seed: int, stimuli: Sequence[str] | None) -> list[list[Document]]:
    """Each person's trials. The physical stimuli rotate over the cues from person to person, as a Latin square.

    In a reversal task, the option that starts as the correct one then moves on after each full rotation.
    """
    task = schedule.task
    _require_size(people, schedule, limits.EXPORTED_TRIALS)
    stimuli = stimuli or [f"stimulus{i + 1}" for i in range(task.cues)]
    if len(set(stimuli)) != len(stimuli) or len(stimuli) != task.cues:
        raise InputError(f"the stimuli are {list(stimuli)}.", f"Name {task.cues} different ones, one for each cue.")
    trials, labels = schedule.draw(Draws(seed_for(seed, "export"), 0, people)), task.labels
    width, lists = max(map(len, task.types)), []
    for person in range(people):
        own, records = trials[person], []
        turn = person // task.cues if options_rotate(schedule) else 0
        for t in np.flatnonzero(own.type >= 0).tolist():
            record: Document = {"trial": t + 1, "stage": int(own.stage[t]) + 1}
            present = dict(enumerate(task.types[own.type[t]]))
            if task.options:
                record["stimulus"] = int(own.type[t])
                record |= {f"outcome_{k}": _whole(value) for k, value in enumerate(np.roll(own.outcome[t], turn))}
            else:
                record |= {"cue": labels[own.type[t]], "outcome": _whole(own.outcome[t])}
            record["probe"] = int(not own.learns[t])
            for i in range(width):
                if not task.options:
                    record[f"cue_{i + 1}"] = task.cue_names[present[i]] if i in present else None
                record[f"shown_{i + 1}"] = stimuli[(present[i] + person) % task.cues] if i in present else None
            records.append(record)
        lists.append(records)
    return lists


def simulated(setup: Setup, schedule: Schedule, model: str, people: int) -> tuple[dict[str, Any], list[Document]]:
    """A data table's columns in a file's units, and everyone's true parameters. Those who drop out have no rows."""
    _require_size(people, schedule, limits.TABLE_ROWS)
    setup = setup.on(schedule.task)
    need = Need(Cohort(model, setup.models[model]), people, ())
    pipeline = Pipeline.of(setup, schedule, need, seed_for(setup.scenario.seed, "simulate"))
    parameters, trials, diverged = pipeline.simulate(0, people)
    if diverged.any():
        problem = f"the learner diverged for {diverged.sum()} of {people} people."
        raise InputError(problem, "Narrow the sampling prior to where it is stable.", ("models", model))
    sample = pipeline.analyse(0, parameters, trials, diverged)
    response = np.where(trials.scored, trials.response, np.nan)
    if not schedule.task.options and (declared := declared_responses(setup.scenario)):
        response = declared.to_file(response)
    outcome = np.where(trials.learns, file_scale(schedule, setup.scenario).to_file(trials.outcome), 0)
    trials = replace(trials, response=response, outcome=outcome)[sample.stayed]
    columns = data_columns(schedule.task, trials, tuple(str(i + 1) for i in np.flatnonzero(sample.stayed)))
    if (probe := trials.probes(schedule.task)).any():
        columns["probe"] = probe[trials.type >= 0] * 1
    truth = [
        {"participant": str(i + 1), "dropped_out": not stayed, **dict(zip(sample.names, row))}
        for i, (stayed, row) in enumerate(zip(sample.stayed, sample.truth.tolist()))
    ]
    return columns, truth
