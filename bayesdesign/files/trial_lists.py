"""Read a lab's own trial lists, or exported ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from bayesdesign.designs.cues import task_of
from bayesdesign.designs.schedule import Lists
from bayesdesign.errors import InputError
from bayesdesign.files.cells import Table, is_missing, meaning
from bayesdesign.files.disk import in_natural_order, matching
from bayesdesign.files.exports import FORMATS
from bayesdesign.files.labels import cues_in, evident_cues, identifiers
from bayesdesign.files.tables import SUFFIXES, read_table
from bayesdesign.model.trials import Array, Task, Trials, padded
from bayesdesign.spec import limits

_COLUMNS = ("cue", "outcome", "probe", "stage", "stimulus", "outcome_0", "outcome_1", "participant", "list", "trial")
_NEEDED = "A list has the columns cue and outcome, or for a choice task outcome_0, outcome_1 and so on."


def list_files(patterns: Sequence[Path]) -> list[Path]:
    """The files behind paths, folders and wildcards. Of an export's folder, one format is taken."""
    files = []
    for path in (path for pattern in patterns for path in matching(pattern)):
        if path.is_dir():
            path = next((path / name for name in FORMATS if (path / name).is_dir()), path)
            inside = [each for each in path.glob("[!.~]*") if each.suffix.lower() in (*SUFFIXES, ".json")]
            files += in_natural_order(list(path.glob("sub-*/beh/*_beh.tsv")) or inside)
        else:
            files.append(path)
    if not files:
        raise InputError("no list was found there.", f"Lists end in {', '.join(SUFFIXES)} or .json.")
    return files


def read_lists(paths: Sequence[Path], cues: Sequence[str] | None) -> Lists:
    """One list per file, or per value of a ``participant`` or ``list`` column."""
    tables = [read_table(path, _COLUMNS) for path in paths]
    probes = [table.flags("probe") if "probe" in table else np.zeros(len(table), bool) for table in tables]
    task, types, columns = _choices(tables) if "outcome_0" in tables[0] else _conditioning(tables, cues)
    parts = []
    for table, kinds, probe in zip(tables, types, probes):
        outcome = np.column_stack([_outcomes(table, column, probe) for column in columns])
        owner = next((identifiers(table, name) for name in ("participant", "list") if name in table), [""] * len(table))
        stage = np.array([str(meaning(text)) for text in table.texts("stage")] if "stage" in table else owner)
        for rows in rows_by_owner(owner).values():
            check_order(table, rows, "Sort the rows, or remove that column.")
            changes = np.concatenate([[0], np.cumsum(stage[rows][1:] != stage[rows][:-1])])
            planned = Trials.planned(kinds[rows], outcome[rows], probe[rows], changes)
            parts.append(planned if task.options else replace(planned, outcome=outcome[rows, 0]))
    return Lists(task, padded(parts))


def rows_by_owner(owners: Sequence[str]) -> dict[str, Array]:
    """Each owner's row numbers, in order of first appearance."""
    rows: dict[str, list[int]] = {}
    for row, owner in enumerate(owners):
        rows.setdefault(owner, []).append(row)
    return {owner: np.array(own) for owner, own in rows.items()}


def check_order(table: Table, rows: Array, remedy: str) -> None:
    """Refuse too many trials, and rows that a ``trial`` column says are out of order."""
    if len(rows) > limits.TRIALS:
        problem = f"one person has {len(rows):,} trials."
        raise InputError(problem, f"The limit is {limits.TRIALS:,}.", source=table.place(rows[0]))
    if "trial" in table:
        position = table.require("trial")
        numbers = [meaning(table.rows[row][position]) for row in rows]
        if all(isinstance(number, float) for number in numbers) and len(set(numbers)) == len(numbers):
            bad = np.isin(np.arange(len(table)), rows[1:][np.diff(np.array(numbers)) < 0])
            table.refuse(bad, "trial", "follows a later trial, so the rows' order is in doubt", remedy)


def _outcomes(table: Table, column: str, probe: Array) -> Array:
    table.require(column, _NEEDED)
    values = table.numbers(column, "Write 1 for an outcome and 0 for none.")
    table.refuse(np.isnan(values) & ~probe, column, "is no outcome", "Write 0 for none, or 1 in a probe column.")
    table.refuse(abs(values) > 1, column, "is beyond the models' scale", "Divide outcomes by the largest one.")
    return np.where(probe, 0, values)


def _numbered(table: Table, stem: str, start: int) -> list[str]:
    return list(takewhile(table.__contains__, (f"{stem}_{i}" for i in count(start))))


def _conditioning(tables: list[Table], cues: Sequence[str] | None) -> tuple[Task, list[Array], list[str]]:
    for table in tables:
        table.require("cue", _NEEDED)
    elements = {text for table in tables for column in _numbered(table, "cue", 1) for text in table.texts(column)}
    labels = (text for table in tables for text in table.texts("cue"))
    names = cues or sorted(text for text in elements if not is_missing(text))
    names = names or evident_cues(labels, "the design's `cues`", tables[0].name)
    present = [table.converted("cue", lambda label: cues_in(label, names)) for table in tables]
    task = task_of(names, (each for column in present for each in column if each))
    index = {each: i for i, each in enumerate(task.types)}
    return task, [np.array([index[each] for each in column if each]) for column in present], ["outcome"]


def _choices(tables: list[Table]) -> tuple[Task, list[Array], list[str]]:
    columns = max((_numbered(table, "outcome", 0) for table in tables), key=len)
    if not 2 <= len(columns) <= limits.OPTIONS:
        problem = f"it has outcomes for {len(columns)} options."
        raise InputError(problem, f"Give 2 to {limits.OPTIONS}. {_NEEDED}", source=tables[0].name)
    types = [np.zeros(len(table)) for table in tables]
    if any("stimulus" in table for table in tables):
        for i, table in enumerate(tables):
            types[i] = table.numbers("stimulus")
            remedy = f"Number the stimuli from 0 to {limits.CUES - 1}."
            table.refuse(~np.isin(types[i], range(limits.CUES)), "stimulus", "is not a stimulus", remedy)
    task = Task.choice(int(max(each.max() for each in types)) + 1, len(columns))
    return task, [each.astype(np.int64) for each in types], columns
