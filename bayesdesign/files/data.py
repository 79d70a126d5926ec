"""Read a data set, and say how it was read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayesdesign.designs.cues import task_of
from bayesdesign.errors import InputError
from bayesdesign.files.data_columns import Columns
from bayesdesign.files.data_files import groups_in, owned_tables, read_groups
from bayesdesign.files.labels import evident_cues, id_key
from bayesdesign.files.trial_lists import check_order, rows_by_owner
from bayesdesign.model.trials import Array, Task, Trials, joined, padded
from bayesdesign.planning.dataset import Dataset
from bayesdesign.spec import limits
from bayesdesign.spec.data import Data


def read_data(sources: Sequence[Any], spec: Data, choice: bool, designs: Sequence[Task], folder: Path) -> Dataset:
    """Read paths or DataFrames. The cues and options come from ``spec``, or else from the designs' tasks."""
    reading: list[str] = []
    expected = [name or role for role, name in spec.columns] + list(spec.cue_columns or ())
    owned = owned_tables(sources, spec, expected, folder, reading)
    tables = [Columns(table, spec) for table, _ in owned]
    designs = [task for task in designs if bool(task.options) == choice]
    task, rows = (_choices if choice else _conditioning)(tables, spec, designs, reading)
    people: dict[str, list[Trials]] = {}
    groups = read_groups(spec.groups, folder) if spec.groups else {}
    for columns, trials, (table, owners) in zip(tables, rows, owned):
        if columns.has("group") and not spec.groups:
            groups_in(table, owners, columns.name("group"), groups)
        numbers = columns.numbers("trial") if spec.columns.trial else None
        for person, own in rows_by_owner(owners).items():
            if person in people and spec.several_files is None:
                remedy = "Set data.several_files to continue or reset, or give each file's people their own ids."
                raise InputError(f"{person} is in an earlier file too.", remedy, source=table.place(own[0]))
            part = trials[_in_order(columns, own, numbers)]
            again = person in people and spec.several_files == "reset"
            reset = np.concatenate([[again], np.diff(part.stage) != 0])
            people.setdefault(person, []).append(replace(part, reset=reset, stage=np.zeros(len(own), np.int64)))
    if without := [person for person in people if id_key(person) not in groups]:
        if spec.groups or spec.columns.group:
            source = spec.groups.file if spec.groups else owned[0][0].name
            raise InputError(f"{without[0]} has no group.", "Give everyone one, under the same id.", source=source)
        groups = {}
    names = tuple(groups[id_key(person)] for person in people) if groups else None
    dataset = Dataset(task, padded([joined(parts) for parts in people.values()]), tuple(people), names, reading)
    reading += _echo(tables[0], dataset)
    return dataset


def _in_order(columns: Columns, rows: Array, numbers: Array | None) -> Array:
    if numbers is None:
        check_order(columns.table, rows, "Set data.columns.trial to sort by it, or rename it to keep the rows' order.")
        return rows
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    if (bad := np.isnan(numbers[rows]) | (np.diff(numbers[rows], prepend=-np.inf) == 0)).any():
        remedy = "Number each person's trials once, or remove data.columns.trial to keep the rows' order."
        mask = np.isin(np.arange(len(numbers)), rows[bad])
        columns.table.refuse(mask, columns.name("trial"), "does not place this trial", remedy)
    return rows


def _conditioning(
    tables: list[Columns], spec: Data, designs: list[Task], reading: list[str]
) -> tuple[Task, list[Trials]]:
    cues = spec.cues or spec.cue_columns or tuple(dict.fromkeys(cue for task in designs for cue in task.cue_names))
    if not cues:
        cues = evident_cues((label for each in tables for label in each.labels()), "data.cues", tables[0].table.name)
    present = [each.present(cues) for each in tables]
    task = task_of(cues, (row for rows in present for row in rows))
    index = {row: i for i, row in enumerate(task.types)}
    reading.append(f"Cues: {', '.join(cues)}. Trial types: {', '.join(task.labels)}.")
    return task, [each.trials(np.array([index[row] for row in rows]), 0, False) for each, rows in zip(tables, present)]


def _choices(tables: list[Columns], spec: Data, designs: list[Task], reading: list[str]) -> tuple[Task, list[Trials]]:
    planned, coded = {task.options for task in designs}, spec.codes.choice
    options = spec.options or (planned.pop() if len(planned) == 1 else None)
    options = options or (min(max(*coded.values(), 1) + 1, limits.OPTIONS) if coded else None)
    stimuli = None if spec.codes.stimulus else max((task.cues for task in designs), default=None)
    shown = any(each.has("stimulus") for each in tables) or min((task.cues for task in designs), default=1) > 1
    types = [each.indices("stimulus", stimuli) if shown else np.zeros(len(each.table)) for each in tables]
    rows = [each.trials(kinds.astype(np.int64), options, True) for each, kinds in zip(tables, types)]
    chosen = np.unique(np.concatenate([trials.response[trials.scored] for trials in rows])).astype(int).tolist()
    if options is None and chosen != list(range(len(chosen))):
        remedy = "Choices count from 0. Map them under data.codes.choice, as in {1: 0, 2: 1}, or set data.options."
        raise InputError(f"the choices are {chosen}, so the options are in doubt.", remedy, source=tables[0].table.name)
    task = Task.choice(int(max(kinds.max() for kinds in types)) + 1, options or max(len(chosen), 2))
    unused = "".join(f" Nobody chose option {k}." for k in range(task.options) if k not in chosen)
    reading.append(f"Options: {task.options}. Stimuli: {task.cues}.{unused}")
    return task, rows


def _echo(columns: Columns, dataset: Dataset) -> list[str]:
    spec, trials, choice = columns.spec, dataset.trials, bool(dataset.task.options)
    roles = (
        ["choice", *["stimulus"] * columns.has("stimulus")]
        if choice
        else ["response", "cue"][: 2 - bool(spec.cue_columns)]
    )
    parts = []
    for role in (*roles, "outcome"):
        codes = ", ".join(f"{code} = {value}" for code, value in (getattr(spec.codes, role, None) or {}).items())
        parts.append(f"{role} from {columns.name(role)!r}" + (f" ({codes})" if codes else ""))
    shown, lengths = trials.type >= 0, (trials.type >= 0).sum(axis=1)
    span = f"{lengths.min()}" + (f" to {lengths.max()}" if np.ptp(lengths) else "")
    lines = [
        f"Columns: {'; '.join(parts)}.",
        f"People: {len(dataset.people)}, with {span} trials each. Missed trials: {(shown & ~trials.scored).sum()}. "
        f"Probes: {trials.probes(dataset.task).sum()}. Resets: {trials.reset.sum()}.",
    ]
    if dataset.groups:
        lines.append(f"Groups: {', '.join(f'{name} ({n})' for name, n in Counter(dataset.groups).items())}.")
    return lines
