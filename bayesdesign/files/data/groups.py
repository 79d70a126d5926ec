"""Which group each person is in, from the trials' tables or from the file with a row per person."""

from collections.abc import Sequence
from pathlib import Path

from bayesdesign.errors import InputError
from bayesdesign.files.cells import TextTable, is_unnamed, require_visible
from bayesdesign.files.data.roles import RoleReader
from bayesdesign.files.data.segments import Segment
from bayesdesign.files.labels import id_key, identifiers, spelling_key
from bayesdesign.files.tables import read_table
from bayesdesign.spec.data import Groups


def read_groups(tables: list[RoleReader], people: dict[str, list[Segment]], folder: Path) -> tuple[str, ...] | None:
    """Everyone's group, or None if nobody has one."""
    spec = tables[0].spec
    listed = _in_second_file(spec.groups, folder, optional=bool(spec.covariates)) if spec.groups else None
    groups = listed or {}
    for reader in tables:
        if reader.has("group") and listed is None:
            _add_groups(reader.table, reader.participants, reader.name("group"), groups)
    if not (groups or listed is not None or spec.columns.group):
        return None
    for person, (first, *_) in people.items():
        if id_key(person) not in groups:
            source = spec.groups.file if spec.groups and listed is not None else first.reader.table.place(first.rows[0])
            remedy = "Give everyone one, under the same id. An empty cell, NA or null is no group."
            raise InputError(f"{person} has no group.", remedy, source=source)
    return tuple(groups[id_key(person)] for person in people)


def _add_groups(table: TextTable, participants: Sequence[str], column: str, groups: dict[str, str]) -> None:
    """Add each person's group to ``groups``, by the key of their id. Spellings that differ in case are one group."""
    table.converted(column, require_visible)
    spellings = {spelling_key(name): name for name in set(groups.values())}
    pairs = list(zip(participants, table.texts(column)))
    for person, text in dict.fromkeys(pairs):
        if not is_unnamed(text):
            group = spellings.setdefault(spelling_key(text), text)
            if groups.setdefault(id_key(person), group) != group:
                problem = f"{person} is in both {groups[id_key(person)]!r} and {text!r}."
                place = table.place(pairs.index((person, text)), column)
                raise InputError(problem, "Give each person one group.", source=place)


def table_of_people(spec: Groups, folder: Path, columns: Sequence[str]) -> TextTable:
    """The file with a row per person, in which these columns are expected beside the id."""
    return read_table(folder / spec.file, [spec.participant, *columns], spec, "data.groups.")


def _in_second_file(spec: Groups, folder: Path, optional: bool) -> dict[str, str] | None:
    """The groups in a second file, by the key of each id. None if they are ``optional`` and it has none."""
    table = table_of_people(spec, folder, [spec.group])
    if optional and spec.group == "group" and spec.group not in table:
        return None
    groups: dict[str, str] = {}
    _add_groups(table, identifiers(table, spec.participant), spec.group, groups)
    return groups
