"""Read a data set, one step after another."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayesdesign.files.data.computed import names_in
from bayesdesign.files.data.covariates import read_covariates
from bayesdesign.files.data.days import days_as_gaps
from bayesdesign.files.data.extremes import refuse_extremes, refuse_timeout_codes
from bayesdesign.files.data.further import Wanted, with_further
from bayesdesign.files.data.groups import read_groups
from bayesdesign.files.data.options import in_usual_columns
from bayesdesign.files.data.people import by_person
from bayesdesign.files.data.repeats import refuse_outcomes_apart
from bayesdesign.files.data.sessions import split_sessions, with_sessions
from bayesdesign.files.data.set_sizes import by_block, with_block_column, with_labels
from bayesdesign.files.data.sources import read_tables
from bayesdesign.files.data.study_columns import with_study_columns
from bayesdesign.files.data.summary import restart_lines, summary_lines
from bayesdesign.files.data.task import choice_trials, conditioning_trials, option_count, stated_options
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.special_trials import SpecialTrials
from bayesdesign.model.table import in_two_rows
from bayesdesign.model.trials import Task, joined, padded
from bayesdesign.spec.data import Data
from bayesdesign.spec.study import Study


def read_data(
    sources: Sequence[Any],
    spec: Data,
    wanted: Wanted,
    designs: Sequence[Task],
    folder: Path,
    planned: Sequence[float] = (),
    study: Study | None = None,
) -> Dataset:
    """Read paths or DataFrames. The cues and options come from ``spec``, or else from the designs' tasks.

    ``planned`` are the outcomes that the designs can give, which are never taken for outliers. A ``study``'s
    sessions and covariates are read if they are there.
    """
    reading: list[str] = []
    expected = [role for role, name in spec.columns if not name] + spec.columns.named() + list(spec.cue_columns or ())
    expected += [name for text in spec.columns.named() for name in names_in(text)]
    tables = read_tables(sources, spec, expected, folder, reading)
    if study:
        spec = with_study_columns(spec, study, tables, folder)
        tables = [replace(each, spec=spec) for each in tables]
    for each in tables:
        refuse_outcomes_apart(each.table, spec, "choice" if wanted.choice else "response")
    designs = [task for task in designs if (bool(task.options), task.steps) == (wanted.choice, wanted.steps)]
    if wanted.set_sizes:
        tables = with_block_column(tables)
    if wanted.choice:
        options = option_count(tables, spec, designs)
        tables = [in_usual_columns(each, options, reading) for each in tables]
        task, rows = choice_trials(tables, options, wanted, designs, reading)
    else:
        task, rows = conditioning_trials(tables, spec, wanted, designs, reading)
    rows = [trials.scored_with_cs(task) for trials in rows]
    task, rows = with_further(task, tables, rows, wanted, designs)
    if wanted.set_sizes:
        rows = with_labels(tables, rows)
    sessions, rows = with_sessions(tables, rows)
    named = [Path(each).expanduser() for each in sources if isinstance(each, str | Path)]
    people = by_person(tables, rows, named, reading)
    trials = padded([joined([segment.trials for segment in segments]) for segments in people.values()])
    trials, masks = split_sessions(trials, sessions, task.steps)
    if spec.columns.day:
        trials = days_as_gaps(trials, list(people), spec.columns.day, reading)
    if wanted.set_sizes:
        task, trials = by_block(task, trials, list(people), reading)
    groups = read_groups(tables, people, folder)
    covariates = read_covariates(tables, list(people), spec, folder)
    dataset = Dataset(task, trials, tuple(people), groups, reading, covariates=covariates, sessions=masks)
    segments = [segment for own in people.values() for segment in own]
    if not spec.allow_extremes:
        refuse_extremes(segments, dataset, spec, np.array(planned))
    if wanted.choice and wanted.steps == 1 and not (spec.codes.choice or designs or stated_options(tables[0])):
        refuse_timeout_codes(segments, trials)
    dataset = replace(dataset, special_trials=SpecialTrials.of(task, trials))
    reading += summary_lines(tables[0], dataset, wanted.measures) + restart_lines(segments)
    return replace(dataset, trials=in_two_rows(task, trials)) if task.steps == 2 else dataset
