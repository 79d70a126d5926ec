"""Which tables hold a data set, whose rows they are, and which group each person is in."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bayesdesign.errors import InputError, shorten
from bayesdesign.files.cells import TextTable, is_unnamed
from bayesdesign.files.disk import in_natural_order, matching
from bayesdesign.files.labels import id_key, identifiers
from bayesdesign.files.tables import SUFFIXES, read_table, table_of
from bayesdesign.spec.data import Data, Groups

_EMPTY = "Skipped rows with no trial in them"


def owned_tables(
    sources: Sequence[Any], spec: Data, expected: Sequence[str], folder: Path, reading: list[str]
) -> list[tuple[TextTable, list[str]]]:
    """Each table, from a path or a DataFrame, with every row's participant."""
    if not sources:
        raise InputError("no data were given.", "Name a file, a folder or a pattern after the scenario.")
    frames = [each for each in sources if hasattr(each, "itertuples")]
    tables = [(table_of("the DataFrame", each.columns, each.itertuples(index=False)), None) for each in frames]
    files = _files([Path(each) for each in sources if not hasattr(each, "itertuples")], spec, folder, reading)
    column, owned = spec.columns.participant or "participant", []
    for whole, person in [*tables, *((read_table(path, expected, spec.sheet), person) for path, person in files)]:
        table = _trial_rows(whole, spec, reading)
        if person is None or spec.columns.participant:
            remedy = (
                "Name the id column under data.columns.participant, or take ids from file names with data.file_name."
            )
            table.require(column, f"{remedy} The columns are: {', '.join(table.header)}.")
            owned.append((table, identifiers(table, column)))
        else:
            owned.append((table, [person] * len(table)))
    named = spec.file_name and not spec.columns.participant
    source = f"the file name ({spec.file_name})" if named else f"the column {column!r}"
    reading.insert(0, f"Read {len(owned)} table{'s' * (len(owned) > 1)}, with ids from {source}.")
    return owned


def _trial_rows(table: TextTable, spec: Data, reading: list[str]) -> TextTable:
    """The rows that ``data.keep`` picks, less those that hold nothing of a trial, such as rest screens."""
    if spec.keep:
        kept = table.marked(spec.keep.column, spec.keep.values)
        if not kept.any():
            found = ", ".join(list(dict.fromkeys(table.texts(spec.keep.column)))[:10])
            remedy = f"Check data.keep. The column {spec.keep.column!r} has: {shorten(found, 200)}."
            raise InputError("no row is kept.", remedy, source=table.name)
        table = table.only(kept)

    def present(*roles: str) -> list[str]:
        return [name for role in roles if (name := getattr(spec.columns, role) or role) in table]

    placing = [*present("cue", "stimulus"), *(spec.cue_columns or ()), *filter(None, [spec.reset])]
    if not placing:  # an empty row is then a missed choice
        return table
    columns = [*placing, *present("choice", "response", "outcome")]
    empty = np.logical_and.reduce([np.array(table.converted(column, is_unnamed), bool) for column in columns])
    if empty.all() or not empty.any():
        return table
    if not any(line.startswith(_EMPTY) for line in reading):
        reading.append(f"{_EMPTY}, such as {table.place(int(empty.argmax()))}.")
    return table.only(~empty)


def _files(sources: list[Path], spec: Data, folder: Path, reading: list[str]) -> list[tuple[Path, str | None]]:
    """Each file once, with the id in its name."""
    shape = re.escape(spec.file_name or "*").replace(r"\*", ".*?").replace(r"\{id\}", "(?P<id>.+?)")
    groups = (folder / spec.groups.file).resolve() if spec.groups else None
    files: dict[Path, tuple[Path, str | None]] = {}
    skipped = []
    for source in (path for pattern in sources for path in matching(pattern)):
        inside = list(source.glob("[!.~]*"))
        if spec.file_name and not any(re.fullmatch(shape, path.name, re.IGNORECASE) for path in inside):
            inside = list(source.rglob("[!.~]*"))
        found = [p for p in inside if p.is_file() and (spec.file_name or p.suffix.lower() in SUFFIXES)]
        for path in in_natural_order(found) if source.is_dir() else [source]:
            if path.resolve() == groups:
                continue
            if match := re.fullmatch(shape, path.name, re.IGNORECASE):
                files[path.resolve()] = (path, match.groupdict().get("id"))
            elif not source.is_dir():
                raise InputError(f"its name is not like {spec.file_name!r}.", "Check data.file_name.", source=str(path))
            elif path.suffix.lower() in SUFFIXES:
                skipped.append(path.name)
    if skipped:
        reading.append(f"Skipped {len(skipped)} files whose names do not match, such as {', '.join(skipped[:3])}.")
    if sources and not files:
        wanted = spec.file_name or ", ".join(f"*{suffix}" for suffix in SUFFIXES)
        raise InputError(f"no file there is named like {wanted}.", "Check the path.", source=str(sources[0]))
    return list(files.values())


def groups_in(table: TextTable, owners: Sequence[str], column: str, groups: dict[str, str]) -> None:
    """Add each person's group to ``groups``, by the key of their id. Spellings that differ in case are one group."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold().rstrip(".")

    spellings = {key(name): name for name in groups.values()}
    for row, (person, text) in enumerate(zip(owners, table.texts(column))):
        if not text.isprintable():
            raise InputError(f"{text!r} holds a control character.", "Remove it.", source=table.place(row, column))
        if not is_unnamed(text):
            group = spellings.setdefault(key(text), text)
            if groups.setdefault(id_key(person), group) != group:
                problem = f"{person} is in both {groups[id_key(person)]!r} and {text!r}."
                raise InputError(problem, "Give each person one group.", source=table.place(row, column))


def read_groups(spec: Groups, folder: Path, optional: bool) -> dict[str, str] | None:
    """The groups in a second file, by the key of each id. None if they are ``optional`` and it has none."""
    table = read_table(folder / spec.file, [spec.participant, spec.group])
    if optional and spec.group == "group" and spec.group not in table:
        return None
    groups: dict[str, str] = {}
    groups_in(table, identifiers(table, spec.participant), spec.group, groups)
    return groups
