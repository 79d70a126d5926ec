"""Read a lab's own trial lists, or exported ones."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bayesdesign.designs.cues import with_contexts
from bayesdesign.designs.schedule import Lists
from bayesdesign.engine.fields import USUAL
from bayesdesign.errors import InputError
from bayesdesign.files.cells import TextTable, column_key, meaning
from bayesdesign.files.column import is_missing
from bayesdesign.files.disk import in_natural_order, matching
from bayesdesign.files.exports import FORMATS, PSYCHOPY_PREFIX
from bayesdesign.files.further_columns import condition_number, filled, is_numeric, numbered, offers, one_per_option
from bayesdesign.files.labels import cues_in, evident_cues, identifiers, trial_types
from bayesdesign.files.outliers import codes_among
from bayesdesign.files.row_order import check_order, rows_by_person
from bayesdesign.files.tables import SUFFIXES, read_table
from bayesdesign.model.table import FORCED, FULL_FEEDBACK, PROBE, RESET, RT, RULE, RULE_FILE, TAKEN
from bayesdesign.model.trials import CONDITION, CONTEXT, FEEDBACK, MAGNITUDE, OFFERED, Array, Task, Trials, padded
from bayesdesign.spec import limits

_COLUMNS = ("cue", "outcome", "probe", "stage", "stimulus", "outcome_0", "outcome_1", "participant", "list", "trial")
_NEEDED = "A list has the columns cue and outcome, or for a choice task outcome_0, outcome_1 and so on."
_UNREAD = {
    r"(outcome|magnitude|amount|reward|points|payoff|gain|loss|prob|probability|preward|pus)s?\d*": (
        "Write what each trial gives in `outcome`, or in outcome_0, outcome_1 and so on, in any unit."
    ),
    r"scored?|missed|forced": "Say which responses are scored under `measurement`.",
    r"(full)?feedback\d*|learns?": (
        "Mark the trials that give no feedback with 1 in a `probe` column, and those that show every option's outcome "
        "with 1 in a `full_feedback` column."
    ),
    r"offered\d*": "In a choice task, write 1 in offered_0, offered_1 and so on for the options on offer.",
}
_OF_EXPORTS = r"(cue|shown)\d+|trialtype|showncontext"
_RESERVED = (*TAKEN, *USUAL, RT, "index", "step", "branch", "teaches", "recorded")


def list_files(patterns: Sequence[Path]) -> list[Path]:
    """The files behind paths, folders and wildcards. Of an export's folder, one format is taken."""
    files = []
    for path in (path for pattern in patterns for path in matching(pattern)):
        if path.is_dir():
            path = next((path / name for name in FORMATS if (path / name).is_dir()), path)
            inside = [each for each in path.glob("[!.~]*") if each.suffix.lower() in (*SUFFIXES, ".json")]
            files += in_natural_order(list(path.glob("sub-*/**/beh/*_beh.tsv")) or inside)
        else:
            files.append(path)
    if not files:
        raise InputError("no list was found there.", f"Lists end in {', '.join(SUFFIXES)} or .json.")
    return files


def list_table(path: Path) -> TextTable:
    """A file of lists."""
    return with_usual_names(read_table(path, _COLUMNS))


def with_usual_names(table: TextTable) -> TextTable:
    """The columns that were renamed for PsychoPy, under their usual names. They replace PsychoPy's own."""
    if f"{PSYCHOPY_PREFIX}trial" not in table.header or "shown_1" not in table:
        return table
    names = ["" if PSYCHOPY_PREFIX + name in table.header else name for name in table.header]
    return replace(table, header=[name.removeprefix(PSYCHOPY_PREFIX) for name in names])


def read_lists(tables: list[TextTable], cues: Sequence[str] | None, contexts: Sequence[str] | None = None) -> Lists:
    """One list per table, or per value of a ``participant`` or ``list`` column."""
    for table in (each for each in tables if RULE in each):
        remedy = "Its rule would be lost. Use the design that these lists were exported from."
        table.refuse(table.marked(RULE, [RULE_FILE]), RULE, "shows that the task reacts to choices", remedy)
    task, types, outcomes = _choices(tables) if "outcome_0" in tables[0] else _conditioning(tables, cues, contexts)
    conditions: list[str] = []
    whole = [_planned(table, kinds, outcomes, task.options, conditions) for table, kinds in zip(tables, types)]
    read = {*_COLUMNS, *outcomes, RESET, *whole[0].columns}
    if task.contexts:
        read.add(CONTEXT)
    own = [_own_columns(table, read, task.options) for table in tables]
    extra = [name for name in own[0] if _can_be_read(name) and all(is_numeric(table, name) for table in tables)]
    parts = []
    for table, trials in zip(tables, whole):
        if trials.columns.keys() != whole[0].columns.keys():
            problem = (
                f"it differs from {tables[0].name} in {', '.join(sorted({*trials.columns} ^ {*whole[0].columns}))}."
            )
            raise InputError(problem, "Give every list the same columns.", source=table.name)
        further = {name: filled(table, name, trials.scored) for name in extra}
        parts += _by_owner(table, trials.with_columns(further))
    task = replace(task, columns=tuple(parts[0].columns), conditions=tuple(conditions))
    unread = dict.fromkeys(name for names in own for name in names if name not in extra)
    return Lists(task, padded(parts), unread=tuple(unread))


def _by_owner(table: TextTable, trials: Trials) -> list[Trials]:
    owner = next((identifiers(table, name) for name in ("participant", "list") if name in table), [""] * len(table))
    stage = np.array([str(meaning(text)) for text in table.texts("stage")] if "stage" in table else owner)
    parts = []
    for rows in rows_by_person(owner).values():
        check_order(table, rows, "Sort the rows, or remove that column.")
        changes = np.concatenate([[0], np.cumsum(stage[rows][1:] != stage[rows][:-1])])
        parts.append(replace(trials[rows], stage=changes))
    return parts


def _planned(table: TextTable, types: Array, outcomes: list[str], options: int, conditions: list[str]) -> Trials:
    """A table's rows as trials. Its new condition labels are added to ``conditions``."""
    probe, reset = (table.flags(name) if name in table else np.zeros(len(table), bool) for name in (PROBE, RESET))
    outcome = np.column_stack([_outcomes(table, column, probe) for column in outcomes])
    _refuse_codes(table, outcomes, outcome, probe)
    trials = Trials.planned(types, outcome if options else outcome[:, 0], probe, np.zeros_like(types))
    columns: dict[str, Array] = {}
    if options:
        forced = _forced(table, options)
        trials = replace(trials, response=forced, scored=np.isnan(forced))
        columns = _per_option(table, trials, options)
    if CONDITION in table:
        columns[CONDITION] = np.array(table.converted(CONDITION, lambda text: condition_number(text, conditions)))
    return replace(trials, reset=reset, columns=columns)


def _forced(table: TextTable, options: int) -> Array:
    """The option that must be taken, or NaN."""
    if FORCED not in table:
        return np.full(len(table), np.nan)
    remedy = f"Write the option that must be taken, from 0 to {options - 1}, and -1 or nothing on a free trial."
    values = np.nan_to_num(table.numbers(FORCED, remedy), nan=-1)
    table.refuse(~np.isin(values, range(-1, options)), FORCED, "is not an option", remedy)
    if (values >= 0).all():
        table.refuse(values >= 0, FORCED, "forces that option, and no trial is left free", remedy)
    return np.where(values >= 0, values, np.nan)


def _per_option(table: TextTable, trials: Trials, options: int) -> dict[str, Array]:
    found: dict[str, Sequence[Array] | Array] = {}
    shown = one_per_option(table, FULL_FEEDBACK, options)
    if not shown and FULL_FEEDBACK in table:
        shown = [FULL_FEEDBACK] * options
    found[FEEDBACK] = [
        np.where(table.flags(name) & trials.learns, trials.outcome[:, k], np.nan) for k, name in enumerate(shown)
    ]
    needed = np.ones((options, len(table)), bool)
    if names := one_per_option(table, OFFERED, options):
        found[OFFERED] = offers(table, names, needed[0], [(FORCED, trials.response)] if FORCED in table else [])
        needed = np.array(found[OFFERED], bool)
    found[MAGNITUDE] = [filled(table, *each) for each in zip(one_per_option(table, MAGNITUDE, options), needed)]
    return {f"{stem}_{k}": values for stem, each in found.items() for k, values in enumerate(each)}


def _can_be_read(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_") and name.casefold() not in _RESERVED


def _outcomes(table: TextTable, column: str, probe: Array) -> Array:
    table.require(column, _NEEDED)
    values = table.numbers(column, "Write a plain number, and 0 for no outcome.")
    table.refuse(np.isnan(values) & ~probe, column, "is no outcome", "Write 0 for none, or 1 in a probe column.")
    table.refuse_too_large(values, column)
    return np.where(probe, 0, values)


def _refuse_codes(table: TextTable, columns: list[str], outcome: Array, probe: Array) -> None:
    """Outcomes may be in any unit, so refuse what looks like a code or a slip and would become that unit."""
    sizes = np.sort(abs(outcome).ravel())
    lone = len(sizes) > 1 and sizes[-2] == 1 and sizes[-1] >= 50
    outlier = abs(outcome) == sizes[-1] if lone else codes_among(outcome)
    for column, bad in zip(columns, outlier.T):
        remedy = "Correct it, or mark a trial without feedback in a probe column. If it is real, multiply all by 10."
        table.refuse(bad, column, "is far outside the other outcomes", remedy)
    if np.array_equal(np.unique(outcome[~probe]), [1, 2]):
        remedy = "Write 0 for no outcome and 1 for one. If they are amounts, write 10 and 20."
        raise InputError("the outcomes are all 1 or 2, which could be codes or amounts.", remedy, source=table.name)


def _own_columns(table: TextTable, read: set[str], options: int) -> list[str]:
    """The other columns. One that seems to say what is given, scored or learned is refused."""
    names = {name for name in read if not name.startswith(FEEDBACK)}
    if options:
        names = names - {"outcome", "cue"} | {FORCED, *(numbered(table, FULL_FEEDBACK) or [FULL_FEEDBACK])}
    else:
        names -= {"outcome_0", "outcome_1", "stimulus"}
    keys = set(map(column_key, names))
    own = [name for name in table.header if name and column_key(name) not in keys]
    for name in own:
        for pattern, remedy in _UNREAD.items():
            if re.fullmatch(pattern, column_key(name)):
                raise InputError(
                    f"the column {name!r} would have no effect.",
                    f"{remedy} Then remove the column, or rename it to {f'note_{name}'!r}.",
                    source=table.header_place,
                )
    return [name for name in own if not re.fullmatch(_OF_EXPORTS, column_key(name))]


def _exported_contexts(tables: list[TextTable]) -> list[str]:
    exported = [table for table in tables if CONTEXT in table and f"shown_{CONTEXT}" in table]
    return sorted({text for table in exported for text in table.texts(CONTEXT) if text})


def _conditioning(
    tables: list[TextTable], cues: Sequence[str] | None, contexts: Sequence[str] | None
) -> tuple[Task, list[Array], list[str]]:
    for table in tables:
        table.require("cue", _NEEDED)
    elements = {text for table in tables for column in numbered(table, "cue", 1) for text in table.texts(column)}
    labels = (text for table in tables for text in table.texts("cue"))
    names = cues or sorted(text for text in elements if not is_missing(text))
    names = names or evident_cues(labels, "the design's `cues`", tables[0].name)
    contexts = contexts or _exported_contexts(tables)
    names = with_contexts(names, contexts)
    written = [[each or () for each in table.converted("cue", lambda text: cues_in(text, names))] for table in tables]
    return *trial_types(tables, written, names, contexts), ["outcome"]


def _choices(tables: list[TextTable]) -> tuple[Task, list[Array], list[str]]:
    columns = max((numbered(table, "outcome", 0) for table in tables), key=len)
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
