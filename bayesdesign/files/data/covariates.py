"""Each person's covariates, from the trials' tables or from the file with a row per person."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bayesdesign.errors import InputError
from bayesdesign.files.data.groups import table_of_people
from bayesdesign.files.data.roles import RoleReader
from bayesdesign.files.labels import id_key, identifiers
from bayesdesign.files.outliers import codes_among
from bayesdesign.model.trials import Array
from bayesdesign.spec.data import Data, Missing


def read_covariates(tables: list[RoleReader], people: Sequence[str], spec: Data, folder: Path) -> dict[str, Array]:
    """Each covariate's value for everyone, which is NaN for a person who has none."""
    if not spec.covariates:
        return {}
    by_person: list[RoleReader] = []
    if spec.groups:
        table = table_of_people(spec.groups, folder, spec.covariates)
        by_person = [RoleReader(table, spec, identifiers(table, spec.groups.participant))]
    covariates = {}
    for name in spec.covariates:
        sources = [each for each in by_person if name in each.table] or [each for each in tables if name in each.table]
        if not sources:
            table = [*by_person, *tables][0].table
            table.require(name, f"Add it, or correct data.covariates. {table.column_list}")
        found: dict[str, float] = {}
        for reader in sources:
            _add_values(reader, name, found)
        covariates[name] = np.array([found.get(id_key(person), np.nan) for person in people])
    return covariates


def _add_values(reader: RoleReader, column: str, found: dict[str, float]) -> None:
    """Add each person's number to ``found``, by the key of their id."""
    table, spec = reader.table, reader.spec
    remedy = "A covariate is a number. Write two categories as 0 and 1, and leave the cell empty if there is no value."
    codes = (spec.missing.covariates or ()) if isinstance(spec.missing, Missing) else ()
    values = table.numbers(column, remedy, ~table.marked(column, codes))
    if isinstance(spec.missing, tuple):
        doubtful = table.marked(column, spec.missing) & codes_among(values)
        remedy = "Give the codes by column, as in `data.missing: {response: [999], covariates: [999]}`."
        table.refuse(doubtful, column, "is in data.missing, but a plain list there does not cover covariates", remedy)
    table.refuse_too_large(values, column)
    for row in np.flatnonzero(~np.isnan(values)).tolist():
        person, value = reader.participants[row], float(values[row])
        if (first := found.setdefault(id_key(person), value)) != value:
            problem = f"{person} has both {first:g} and {value:g}."
            raise InputError(problem, "Give each person one value of a covariate.", source=table.place(row, column))
