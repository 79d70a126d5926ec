"""Which tables hold a data set, and whose rows they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayesdesign.errors import InputError
from bayesdesign.files.cells import TextTable, number_in
from bayesdesign.files.data.joins import read_lookup, with_lookup, with_name_parts
from bayesdesign.files.data.paths import data_paths
from bayesdesign.files.data.roles import RoleReader
from bayesdesign.files.data.rows import OF_A_LIST, RowCounts, trial_rows
from bayesdesign.files.data.wide import lengthened
from bayesdesign.files.labels import id_key, identifiers
from bayesdesign.files.row_order import rows_by_person
from bayesdesign.files.tables import read_table, table_of_frame
from bayesdesign.model.table import SESSION_POSITION
from bayesdesign.model.trials import GAP, SESSION
from bayesdesign.spec.data import Data
from bayesdesign.words import counted


def read_tables(
    sources: Sequence[Any], spec: Data, expected: Sequence[str], folder: Path, reading: list[str]
) -> list[RoleReader]:
    """Each table, from a path or a DataFrame, with every row's participant."""
    if not sources:
        raise InputError("no data were given.", "Name a file, a folder or a pattern after the scenario.")
    frames = [each for each in sources if hasattr(each, "itertuples")]
    tables: list[tuple[TextTable, dict[str, str]]]
    tables = [(table_of_frame(each), {}) for each in frames]
    paths = [Path(each) for each in sources if not hasattr(each, "itertuples")]
    files = data_paths(paths, spec, expected, folder, reading)
    tables += [(read_table(path, expected, spec), parts) for path, parts in files]
    listed = read_lookup(spec.lookup, folder) if spec.lookup else {}
    column, readers = spec.columns.participant or "participant", []
    counts = RowCounts()
    for given, parts in tables:
        whole, person = with_name_parts(given, parts), parts.get("id")
        whole = lengthened(whole, spec.wide, reading) if spec.wide else whole
        table = trial_rows(whole, spec, counts)
        if person is None or spec.columns.participant:
            remedy = (
                "Name the id column under data.columns.participant, or take ids from file names with data.file_name."
            )
            table.require(column, f"{remedy} {table.column_list}")
            readers.append(RoleReader(table, spec, identifiers(table, column)))
        else:
            readers.append(RoleReader(table, spec, [person] * len(table)))
    readers = list(_with_lists_sessions(readers, counts))
    reading += counts.lines()
    if spec.lookup:
        readers = [replace(r, table=with_lookup(r.table, r.participants, spec.lookup, listed)) for r in readers]
    named = spec.file_name and not spec.columns.participant
    source = f"the file name ({spec.file_name})" if named else f"the column {column!r}"
    reading.insert(0, f"Read {counted(len(readers), 'table')}, with ids from {source}.")
    return readers


def _with_lists_sessions(readers: list[RoleReader], counts: RowCounts) -> Iterator[RoleReader]:
    """PsychoPy writes its own session over a list's. One that does not change at a gap is counted from the gaps."""
    gaps_so_far: dict[str, int] = {}
    for reader in readers:
        table = reader.table
        if all(name in table for name in (SESSION, GAP, *OF_A_LIST)) and SESSION_POSITION not in table:
            cells, wrong = np.array(table.texts(SESSION), object), np.zeros(len(table), bool)
            written, gap = np.nan_to_num(table.mapped(SESSION, number_in, float), nan=1), table.numbers(GAP) > 0
            for person, rows in rows_by_person(reader.participants).items():
                gaps = gaps_so_far.get(id_key(person), 0) + np.cumsum(gap[rows])
                gaps_so_far[id_key(person)] = gaps[-1]
                if (gap[rows] & (np.diff(written[rows], prepend=1) == 0)).any():
                    cells[rows], wrong[rows] = (1 + gaps).astype(str), True
            counts.add("Trials whose session was overwritten, and is counted from the list's gaps", table, wrong)
            table = table.with_columns({SESSION: cells.tolist()})
        yield replace(reader, table=table)
