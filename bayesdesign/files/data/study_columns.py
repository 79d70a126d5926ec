"""The columns that a scenario's study implies, so that its data need no ``data`` section."""

from collections.abc import Sequence
from pathlib import Path

from bayesdesign.files.cells import column_key
from bayesdesign.files.data.groups import table_of_people
from bayesdesign.files.data.roles import RoleReader
from bayesdesign.spec.data import Data
from bayesdesign.spec.study import Study


def with_study_columns(spec: Data, study: Study, readers: Sequence[RoleReader], folder: Path) -> Data:
    """The settings with the study's sessions and covariates named, as far as the tables have them."""
    if study.sessions and spec.columns.session is None and all(each.has("session") for each in readers):
        spec = spec.model_copy(update={"columns": spec.columns.model_copy(update={"session": "session"})})
    listed, tables = spec.covariates or (), [each.table for each in readers]
    unlisted = [name for name in study.covariates if column_key(name) not in map(column_key, listed)]
    if unlisted and spec.groups:
        tables.append(table_of_people(spec.groups, folder, unlisted))
    found = [name for name in unlisted if any(name in table for table in tables)]
    return spec.model_copy(update={"covariates": (*listed, *found) or None})
