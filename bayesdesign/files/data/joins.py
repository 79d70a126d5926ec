"""Columns that a table of trials gets from elsewhere: its file's name, or a second table."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bayesdesign.errors import InputError
from bayesdesign.files.cells import TextTable, meaning
from bayesdesign.files.labels import id_key, identifiers
from bayesdesign.files.tables import read_table
from bayesdesign.spec.data import Lookup

RowKey = tuple[str | float | None, ...]


def with_name_parts(table: TextTable, parts: Mapping[str, str]) -> TextTable:
    """The table with a column for each part of its file's name, other than the id."""
    for column, text in parts.items():
        if column != "id":
            table = _with_column(table, column, [text] * len(table), "data.file_name")
    return table


def read_lookup(spec: Lookup, folder: Path) -> dict[RowKey, tuple[str, ...]]:
    """The cells of the wanted columns, by person and the ``by`` columns."""
    expected = [spec.participant, *spec.by, *spec.columns]
    table = read_table(folder / spec.file, expected, spec, "data.lookup.")
    keys = _keys(table, identifiers(table, spec.participant), spec.by)
    found: dict[RowKey, tuple[str, ...]] = {}
    for row, (key, cells) in enumerate(zip(keys, zip(*map(table.texts, spec.columns)))):
        if found.setdefault(key, cells) != cells:
            problem = f"it gives {list(cells)} where an earlier row gives {list(found[key])}."
            remedy = "Keep one, or name the column that tells them apart under data.lookup.by."
            raise InputError(problem, remedy, source=table.place(row))
    return found


def with_lookup(
    table: TextTable, participants: Sequence[str], spec: Lookup, found: Mapping[RowKey, tuple[str, ...]]
) -> TextTable:
    """The table with the second table's columns. Every trial must have a row there."""
    keys = _keys(table, participants, spec.by)
    for row, key in enumerate(keys):
        if key not in found:
            which = "".join(f", {column} {table.texts(column)[row]!r}" for column in spec.by)
            problem = f"{spec.file} has no row for {participants[row]}{which}."
            raise InputError(problem, "Add one, under the same id.", source=table.place(row))
    for i, column in enumerate(spec.columns):
        table = _with_column(table, column, [found[key][i] for key in keys], "data.lookup")
    return table


def _keys(table: TextTable, participants: Sequence[str], by: Sequence[str]) -> list[RowKey]:
    people = {person: id_key(person) for person in set(participants)}
    return list(zip(map(people.get, participants), *(table.converted(column, meaning) for column in by)))


def _with_column(table: TextTable, column: str, cells: list[str], origin: str) -> TextTable:
    """A column that is there already must say the same."""
    if column not in table:
        return table.with_columns({column: cells})
    for row, (own, cell) in enumerate(zip(table.texts(column), cells)):
        if own != cell and meaning(own) != meaning(cell):
            remedy = "Correct one, or give the two columns different names."
            raise InputError(f"it is {own!r}, and {origin} gives {cell!r}.", remedy, source=table.place(row, column))
    return table
