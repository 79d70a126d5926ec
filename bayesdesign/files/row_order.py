"""Each person's rows of a table, and their order by trial number, in data and in trial lists alike."""

from collections.abc import Sequence

import numpy as np

from bayesdesign.errors import InputError
from bayesdesign.files.cells import TextTable, number_in
from bayesdesign.files.column import Column
from bayesdesign.model.trials import Array
from bayesdesign.spec import limits


def rows_by_person(participants: Sequence[str]) -> dict[str, Array]:
    """Each person's row numbers, in order of first appearance."""
    column = Column.of(participants)
    ends = np.bincount(column.codes).cumsum()
    return dict(zip(column.texts, np.split(np.argsort(column.codes, kind="stable"), ends[:-1])))


def check_order(table: TextTable, rows: Array, remedy: str) -> None:
    """Refuse too many trials, and rows that a ``trial`` column says are out of order."""
    if len(rows) > limits.TRIALS:
        problem = f"one person has {len(rows):,} trials."
        raise InputError(problem, f"The limit is {limits.TRIALS:,}.", source=table.place(rows[0]))
    if "trial" in table and all_differ(numbers := numbers_at(table, "trial", rows)):
        late = rows[1:][np.diff(numbers) < 0]
        table.refuse(late, "trial", "follows a later trial, so the rows' order is in doubt", remedy)


def numbers_at(table: TextTable, name: str, rows: Array) -> Array:
    """A column's numbers on these rows, and NaN for any other cell."""
    column = table.columns[table.require(name)]
    if column.plain_numbers is not None:
        return column.plain_numbers[column.codes[rows]]
    return np.array([number_in(column[row]) for row in rows], float)


def all_differ(numbers: Array) -> bool:
    """Whether each trial has a number of its own."""
    return not np.isnan(numbers).any() and len(np.unique(numbers)) == len(numbers)
