"""Read a data set, and say how it was read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bayesdesign.errors import InputError
from bayesdesign.files import data_covariates, data_cues, data_scales
from bayesdesign.files.data_columns import RoleReader
from bayesdesign.files.data_computed import names_in
from bayesdesign.files.data_files import groups_in, owned_tables, read_groups
from bayesdesign.files.data_further import Wanted, with_further
from bayesdesign.files.data_options import in_usual_columns, options_on_sides
from bayesdesign.files.data_sessions import session_numbers, split_sessions, with_sessions
from bayesdesign.files.further_columns import numbered
from bayesdesign.files.labels import evident_cues, id_key
from bayesdesign.files.repeats import refuse_repeats
from bayesdesign.files.strays import Strays, outcome_strays, response_strays, timeout_strays
from bayesdesign.files.trial_lists import check_order, rows_by_owner
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.model.scale import among
from bayesdesign.model.table import FORCED, PER_OPTION, RT, SECOND, STATE, by_step, in_two_rows
from bayesdesign.model.trials import Array, Task, Trials, joined, padded
from bayesdesign.spec import limits
from bayesdesign.spec.data import Data


@dataclass(frozen=True)
class Part:
    """One person's rows in one table, in the order of their trials."""

    columns: RoleReader
    rows: Array
    trials: Trials
    numbers: Array | None


def read_data(
    sources: Sequence[Any],
    spec: Data,
    wanted: Wanted,
    designs: Sequence[Task],
    folder: Path,
    planned: Sequence[float] = (),
) -> Dataset:
    """Read paths or DataFrames. The cues and options come from ``spec``, or else from the designs' tasks.

    ``planned`` are the outcomes that the designs can give, which are never taken for strays.
    """
    reading: list[str] = []
    expected = [role for role, name in spec.columns if not name] + spec.columns.named() + list(spec.cue_columns or ())
    expected += [name for text in spec.columns.named() for name in names_in(text)]
    owned = owned_tables(sources, spec, expected, folder, reading)
    tables, owners = [RoleReader(table, spec) for table, _ in owned], [ids for _, ids in owned]
    designs = [task for task in designs if (bool(task.options), task.steps) == (wanted.choice, wanted.steps)]
    if wanted.choice:
        options = _option_count(tables, spec, designs)
        tables = [in_usual_columns(each, options, reading) for each in tables]
        task, rows = _choices(tables, options, wanted, designs, reading)
    else:
        task, rows = _conditioning(tables, spec, wanted, designs, reading)
    rows = [trials.scored_with_cs(task) for trials in rows]
    task, rows = with_further(task, tables, rows, wanted, designs)
    sessions, rows = with_sessions(tables, rows)
    people = _people(tables, rows, owners, spec)
    trials = padded([joined([part.trials for part in parts]) for parts in people.values()])
    trials, masks = split_sessions(trials, sessions, task.steps)
    groups = _groups(tables, owners, people, folder)
    covariates = data_covariates.read_covariates(owned, list(people), spec, folder)
    dataset = Dataset(task, trials, tuple(people), groups, reading, covariates=covariates, sessions=masks)
    parts = [part for own in people.values() for part in own]
    if not spec.allow_extremes:
        _refuse_extremes(parts, dataset, spec, np.array(planned))
    if wanted.choice and wanted.steps == 1 and not (spec.codes.choice or designs or _stated_options(tables[0])):
        for found in timeout_strays(trials.response[trials.learns], trials.outcome[trials.learns]):
            _refuse(found, parts, "choice")
    reading += _echo(tables[0], dataset, wanted.measures) + _restarts(parts)
    return replace(dataset, trials=in_two_rows(task, trials)) if task.steps == 2 else dataset


def _people(tables: list[RoleReader], rows: list[Trials], owners: list[list[str]], spec: Data) -> dict[str, list[Part]]:
    """Everyone's parts, under the first spelling of their id."""
    people: dict[str, list[Part]] = {}
    spellings: dict[str, str] = {}
    for columns, trials, ids in zip(tables, rows, owners):
        numbers = columns.trial_numbers()
        for written, own in rows_by_owner(ids).items():
            person = spellings.setdefault(id_key(written), written)
            if person in people and spec.several_files is None and not _is_new_session(trials[own], people[person]):
                problem = f"{written} is in an earlier file too{'' if person == written else f', as {person}'}."
                remedy = "Set data.several_files to continue or reset, or give each file's people their own ids."
                raise InputError(problem, remedy, source=columns.table.place(own[0]))
            ordered = []
            for sitting in _by_session(own, trials):
                own_numbers = None if numbers is None else numbers[sitting]
                refuse_repeats(columns.table, sitting, trials[sitting], own_numbers, columns.further("trial"))
                ordered.append(_in_order(columns, sitting, numbers, trials.stage[sitting]))
            order = np.concatenate(ordered)
            reset = _resets(trials.stage[order]) | trials.reset[order]
            reset[0] = person in people and (reset[0] or spec.several_files == "reset")
            part = replace(trials[order], reset=reset, stage=np.zeros(len(own), np.int64))
            people.setdefault(person, []).append(
                Part(columns, order, part, None if numbers is None else numbers[order])
            )
    return people


def _is_new_session(trials: Trials, earlier: list[Part]) -> bool:
    return not any(np.isin(session_numbers(trials), session_numbers(part.trials)).any() for part in earlier)


def _by_session(rows: Array, trials: Trials) -> list[Array]:
    """One person's rows, session by session."""
    numbers = session_numbers(trials)[rows]
    return [rows[numbers == number] for number in dict.fromkeys(numbers.tolist())]


def _resets(blocks: Array) -> Array:
    """Where the block changes. A row in no block changes nothing."""
    reset, placed = np.zeros(len(blocks), bool), np.flatnonzero(blocks >= 0)
    reset[placed[1:]] = np.diff(blocks[placed]) != 0
    return reset


def _in_order(columns: RoleReader, rows: Array, numbers: Array | None, blocks: Array) -> Array:
    """Sorted by a named trial column: within each block, if the numbers start again."""
    if numbers is None or not columns.spec.columns.trial:
        check_order(columns.table, rows, "Set data.columns.trial to sort by it, or rename it to keep the rows' order.")
        return rows
    own = numbers[rows]
    _, first, block = np.unique(blocks, return_index=True, return_inverse=True)
    turn = first[block] if len(np.unique(own)) < len(own) else np.zeros(len(own))
    order = np.lexsort((own, turn))
    shared = np.concatenate([[False], (np.diff(own[order]) == 0) & (np.diff(turn[order]) == 0)])
    if (bad := np.isnan(own[order]) | shared).any():
        remedy = (
            "Number each person's trials once, or remove data.columns.trial to keep the rows' order. "
            "If learning starts again with the numbers, name the block's column under data.reset."
        )
        mask = np.isin(np.arange(len(numbers)), rows[order][bad])
        columns.table.refuse(mask, columns.name("trial"), "does not place this trial", remedy)
    return rows[order]


def _restarts(parts: list[Part]) -> list[str]:
    """Says so if trial numbers start again where learning does not."""
    for part in parts:
        goes_on = ~part.trials.reset[1:] & (np.diff(session_numbers(part.trials)) == 0)
        if part.numbers is not None and (again := (np.diff(part.numbers) < 0) & goes_on).any():
            return [
                f"Trial numbers start again ({part.columns.table.place(part.rows[again.argmax() + 1])}), and learning "
                "goes on across them. If it starts again too, name the block's column under data.reset."
            ]
    return []


def _groups(
    tables: list[RoleReader], owners: list[list[str]], people: dict[str, list[Part]], folder: Path
) -> tuple[str, ...] | None:
    """Everyone's group, or None if nobody has one."""
    spec = tables[0].spec
    listed = read_groups(spec.groups, folder, optional=bool(spec.covariates)) if spec.groups else None
    groups = listed or {}
    for columns, ids in zip(tables, owners):
        if columns.has("group") and listed is None:
            groups_in(columns.table, ids, columns.name("group"), groups)
    if not (groups or listed is not None or spec.columns.group):
        return None
    for person, (first, *_) in people.items():
        if id_key(person) not in groups:
            source = (
                spec.groups.file if spec.groups and listed is not None else first.columns.table.place(first.rows[0])
            )
            remedy = "Give everyone one, under the same id. An empty cell, NA or null is no group."
            raise InputError(f"{person} has no group.", remedy, source=source)
    return tuple(groups[id_key(person)] for person in people)


def _refuse_extremes(parts: list[Part], dataset: Dataset, spec: Data, planned: Array) -> None:
    outcomes = dataset.trials.taught()
    if dataset.trials.learns.any() and not spec.codes.outcome:
        unplanned = ~among(np.concatenate(outcomes), planned)
        for found in outcome_strays(outcomes, spec.outcome_range):
            _refuse(replace(found, mask=found.mask & unplanned), parts, "outcome")
    if dataset.trials.scored.any() and not dataset.task.options:
        for found in response_strays(dataset.trials.responses(), spec.response_range):
            _refuse(found, parts, "response")


def _refuse(found: Strays, parts: list[Part], role: str) -> None:
    """Name the cell of the first stray. Responses are counted over scored rows, and the rest over rows that teach."""
    if not found.mask.any():
        return
    position = int(found.mask.argmax())
    for part in parts:
        rows = part.rows[part.trials.scored if role == "response" else part.trials.learns]
        if position < len(rows):
            table = part.columns.table
            table.refuse(np.arange(len(table)) == rows[position], part.columns.name(role), found.problem, found.remedy)
        position -= len(rows)


def _conditioning(
    tables: list[RoleReader], spec: Data, wanted: Wanted, designs: list[Task], reading: list[str]
) -> tuple[Task, list[Trials]]:
    cues = spec.cues or spec.cue_columns or tuple(dict.fromkeys(cue for task in designs for cue in task.cue_names))
    if not cues:
        cues = evident_cues((label for each in tables for label in each.labels()), "data.cues", tables[0].table.name)
    task, present = data_cues.task_and_cues(tables, cues, designs)
    index = {row: i for i, row in enumerate(task.types)}
    reading.append(f"Cues: {', '.join(cues)}. Trial types: {', '.join(task.labels)}.")
    reading += data_cues.described(task)
    types = [np.array([index[row] for row in rows]) for rows in present]
    rows = [each.trials(kinds, 0, False, wanted.measures) for each, kinds in zip(tables, types)]
    return task, data_scales.on_their_scales(tables, rows, wanted, reading)


def _stated_options(columns: RoleReader) -> int | None:
    """The options, by ``data.options`` or by the columns that there are for each."""
    named = {stem: getattr(columns.spec.columns, stem) for stem in PER_OPTION}
    most = max(len(numbered(columns.table, stem) if names is None else names) for stem, names in named.items())
    return columns.spec.options or (most if 2 <= most <= limits.OPTIONS else None)


def _option_count(tables: list[RoleReader], spec: Data, designs: list[Task]) -> int | None:
    """The options, unless only the choices can tell."""
    planned, coded = {task.options for task in designs}, spec.codes.choice
    options = _stated_options(tables[0]) or (planned.pop() if len(planned) == 1 else None)
    options = options or (min(max(*coded.values(), 1) + 1, limits.OPTIONS) if coded else None)
    listed = len(numbered(tables[0].table, "outcome"))
    return options or options_on_sides(tables) or (listed if 2 <= listed <= limits.OPTIONS else None)


def _choices(
    tables: list[RoleReader], options: int | None, wanted: Wanted, designs: list[Task], reading: list[str]
) -> tuple[Task, list[Trials]]:
    spec = tables[0].spec
    stimuli = max((task.cues for task in designs), default=None)
    if wanted.steps == 2:
        options = options or 2
        states = None if spec.codes.state else stimuli - 1 if stimuli else options
        rows = [each.two_step_trials(options, states, wanted.measures) for each in tables]
        states = max(states or 2, *(int(trials.type.max()) for trials in rows))
        reading.append(f"Options: {options}, at each of two steps. States: {states}.")
        return replace(Task.choice(1 + states, options), steps=2), rows
    stimuli = None if spec.codes.stimulus else stimuli
    shown = any(each.has("stimulus") for each in tables) or min((task.cues for task in designs), default=1) > 1
    types = [each.indices("stimulus", stimuli) if shown else np.zeros(len(each.table)) for each in tables]
    rows = [each.trials(kinds.astype(np.int64), options, True, wanted.measures) for each, kinds in zip(tables, types)]
    made = np.concatenate([trials.response[trials.scored | trials.learns] for trials in rows])
    chosen = np.unique(made).astype(int).tolist()
    if options is None and chosen != list(range(len(chosen))):
        codes = ", ".join(f"{option}: {i}" for i, option in enumerate(chosen))
        remedy = f"Choices count from 0. Set `data.codes.choice: {{{codes}}}`, or set data.options."
        remedy += " List a code for no choice under data.missing."
        raise InputError(f"the choices are {chosen}, so the options are in doubt.", remedy, source=tables[0].table.name)
    task = Task.choice(int(max(kinds.max() for kinds in types)) + 1, options or max(len(chosen), 2))
    unused = "".join(f" Nobody chose option {k}." for k in range(task.options) if k not in chosen)
    reading.append(f"Options: {task.options}. Stimuli: {task.cues}.{unused}")
    return task, rows


def _echo(columns: RoleReader, dataset: Dataset, measures: Sequence[str]) -> list[str]:
    """``dataset`` has one row per trial."""
    spec, task, trials = columns.spec, dataset.task, dataset.trials
    if task.steps == 2:
        roles = ["choice", STATE, SECOND + "choice"]
    elif task.options:
        roles = ["choice", *["stimulus"] * columns.has("stimulus")]
    else:
        roles = ["response", "cue"][: 2 - bool(spec.cue_columns)]
    roles += [role for name in measures for role in by_step(name, task.steps)]
    parts = []
    for role in (*roles, "outcome"):
        codes = ", ".join(f"{code} = {value}" for code, value in (getattr(spec.codes, role, None) or {}).items())
        parts.append(f"{role} from {columns.name(role)!r}" + (f" ({codes})" if codes else ""))
    shown, lengths = (trials.type >= 0) & task.shows_cs[trials.type], (trials.type >= 0).sum(axis=1)
    span = f"{lengths.min()}" + (f" to {lengths.max()}" if np.ptp(lengths) else "")
    forced = trials.columns[FORCED] & bool(task.options)
    unmeasured = ~np.isnan(trials.response) & ~trials.scored & ~trials.columns[FORCED] & shown
    missed = shown & ~trials.scored & ~forced & ~unmeasured
    lines = [
        f"Columns: {'; '.join(parts)}.",
        f"People: {len(dataset.people)}, with {span} trials each. Missed trials: {missed.sum()}. "
        f"Probes: {trials.probes(dataset.task).sum()}. Resets: {trials.reset.sum()}.",
    ]
    if spec.columns.left:
        what = spec.choice_is or "side"
        lines.append(f"Offers from {spec.columns.left!r} and {spec.columns.right!r}. The choice is the {what}.")
    if forced.any():
        lines.append(f"Forced choices, which teach and are not scored: {forced.sum()}.")
    if unmeasured.any():
        lines.append(f"Responses without {' or '.join(measures)}, which teach and are not scored: {unmeasured.sum()}.")
    if RT in measures and spec.rt_unit == "ms":
        lines.append("Reaction times are divided by 1000. Parameters and log-likelihoods are for seconds.")
    if task.steps == 2 and missed.any():
        lines.append("A trial without a first choice is missed as a whole. With only the first, that one counts.")
    if task.columns:
        lines.append(f"Further columns: {', '.join(task.columns)}.")
    if task.conditions:
        lines.append(f"Conditions: {', '.join(task.conditions)}.")
    if dataset.groups:
        lines.append(f"Groups: {', '.join(f'{name} ({n})' for name, n in Counter(dataset.groups).items())}.")
    if dataset.sessions:
        sizes = ", ".join(f"{name} ({mask.any(axis=1).sum()})" for name, mask in dataset.sessions.items())
        lines.append(f"Sessions: {sizes}. Learning starts again in each, and a person's own estimates cover them all.")
    return lines + data_covariates.described(dataset.covariates)
