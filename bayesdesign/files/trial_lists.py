"""Read a lab's own trial lists, or exported ones."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from bayesdesign.designs.cues import task_of
from bayesdesign.designs.schedule import Lists
from bayesdesign.errors import InputError
from bayesdesign.files.cells import TextTable, column_key, is_missing, meaning
from bayesdesign.files.disk import in_natural_order, matching
from bayesdesign.files.exports import FORMATS
from bayesdesign.files.labels import cues_in, evident_cues, identifiers
from bayesdesign.files.strays import codes_among
from bayesdesign.files.tables import SUFFIXES, read_table
from bayesdesign.model.trials import Array, Task, Trials, padded
from bayesdesign.spec import limits

_COLUMNS = ("cue", "outcome", "probe", "stage", "stimulus", "outcome_0", "outcome_1", "participant", "list", "trial")
_NEEDED = "A list has the columns cue and outcome, or for a choice task outcome_0, outcome_1 and so on."
_UNREAD = {
    r"(outcome|magnitude|amount|reward|points|payoff|gain|loss|prob|probability|preward|pus)s?\d*": (
        "Write what each trial gives in `outcome`, or in outcome_0, outcome_1 and so on, in any unit."
    ),
    r"scored?|missed|forced": "Say which responses are scored under `measurement`.",
    r"feedback|learns?": "Mark the trials that give no feedback with 1 in a `probe` column.",
    r"reset": "Learning goes on through a whole list, so give separate runs a list each.",
}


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
        _refuse_unread(table, columns)
        _refuse_codes(table, columns, outcome, probe)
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


def check_order(table: TextTable, rows: Array, remedy: str) -> None:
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


def _outcomes(table: TextTable, column: str, probe: Array) -> Array:
    table.require(column, _NEEDED)
    values = table.numbers(column, "Write a plain number, and 0 for no outcome.")
    table.refuse(np.isnan(values) & ~probe, column, "is no outcome", "Write 0 for none, or 1 in a probe column.")
    table.refuse(abs(values) > 1e12, column, "is too large", "Correct or rescale it.")
    return np.where(probe, 0, values)


def _refuse_codes(table: TextTable, columns: list[str], outcome: Array, probe: Array) -> None:
    """Outcomes may be in any unit, so refuse what looks like a code or a slip and would become that unit."""
    sizes = np.sort(abs(outcome).ravel())
    lone = len(sizes) > 1 and sizes[-2] == 1 and sizes[-1] >= 50
    stray = abs(outcome) == sizes[-1] if lone else codes_among(outcome.ravel()).reshape(outcome.shape)
    for column, bad in zip(columns, stray.T):
        remedy = "Correct it, or mark a trial without feedback in a probe column. If it is real, multiply all by 10."
        table.refuse(bad, column, "is far outside the other outcomes", remedy)
    if np.array_equal(np.unique(outcome[~probe]), [1, 2]):
        remedy = "Write 0 for no outcome and 1 for one. If they are amounts, write 10 and 20."
        raise InputError("the outcomes are all 1 or 2, which could be codes or amounts.", remedy, source=table.name)


def _refuse_unread(table: TextTable, outcomes: list[str]) -> None:
    """Other columns are the lab's own, unless they seem to say what is given, scored or learned."""
    read = {column_key(name) for name in outcomes}
    for name in table.header:
        for pattern, remedy in _UNREAD.items():
            if column_key(name) not in read and re.fullmatch(pattern, column_key(name)):
                raise InputError(
                    f"the column {name!r} would have no effect.",
                    f"{remedy} Then remove the column, or rename it to {f'note_{name}'!r}.",
                    source=f"{table.name}, {table.unit} {table.header_line}",
                )


def _numbered(table: TextTable, stem: str, start: int) -> list[str]:
    return list(takewhile(table.__contains__, (f"{stem}_{i}" for i in count(start))))


def _conditioning(tables: list[TextTable], cues: Sequence[str] | None) -> tuple[Task, list[Array], list[str]]:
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


def _choices(tables: list[TextTable]) -> tuple[Task, list[Array], list[str]]:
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
