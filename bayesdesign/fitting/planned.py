"""Run a planned test on real data, exactly as its goal states it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdesign.analysis.data import EVERYONE, ONLY_SESSION, StudyData, order_covariates
from bayesdesign.analysis.effects import NON_LEARNERS, THE_COVARIATE, Effect
from bayesdesign.analysis.hypothesis import Hypothesis, StudyLayout
from bayesdesign.analysis.separate import Observed
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.errors import InputError
from bayesdesign.fitting.analyses import Analyses
from bayesdesign.fitting.contrasts import person_contrasts
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.goals.base.parameter import estimated_quantity, model_named
from bayesdesign.model.trials import Array
from bayesdesign.words import listed

_REMEDIES = {
    "group": "Give the groups the same names in the scenario and in the data's column `group`",
    "session": "Name the column of sessions under data.columns.session, with the planned names in it",
    "covariate": "Add it as a column, and list it under data.covariates by the name that the plan gives it",
}


class Tested(NamedTuple):
    """An effect in the data's own names, and its statistics. A test that the data do not allow says why."""

    effect: Effect
    statistics: Statistics
    problem: str | None = None


def planned_test(hypothesis: Hypothesis, analyses: Analyses) -> Tested:
    """The test in a model with exactly the planned predictors: the study's, or else those that its effect names."""
    effect, data = hypothesis.effect, analyses.dataset.study
    try:
        _require_estimable(hypothesis, analyses)
        effect = _in_the_data(effect, data)
        layout = hypothesis.layout or StudyLayout(
            effect.groups, effect.sessions, (effect.covariate,) if effect.covariate else (), order=False
        )
        layout = _layout_in_the_data(layout, data)
        planned = _as_planned(layout, analyses.dataset)
        fitted = analyses.as_fitted(hypothesis.model, effect)
        if hypothesis.test == "hierarchical":
            analysis = analyses.hierarchical(hypothesis.model, planned)
            return Tested(effect, analysis.statistics(fitted), analysis.obstacle(fitted))
        observed = _observed(replace(hypothesis, effect=fitted), layout, planned, analyses)
        return Tested(effect, observed.statistics(effect, hypothesis.ranks))
    except InputError as error:
        return Tested(effect, Statistics.undefined(), f"{error.problem} {error.remedy}".strip().removesuffix("."))


def _require_estimable(hypothesis: Hypothesis, analyses: Analyses) -> None:
    """Refuse what a plan would refuse: an unclear model, or a parameter that it does not estimate."""
    models, parameter = analyses.declared.models, hypothesis.effect.parameter
    name = model_named(None if hypothesis.model_is_ambiguous else hypothesis.model, models)
    if not hypothesis.responses and parameter != NON_LEARNERS:
        estimated_quantity(parameter, name, models[name], analyses.dataset.task)


def _in_the_data(effect: Effect, data: StudyData) -> Effect:
    covariate = effect.covariate
    if covariate == THE_COVARIATE and len(data.covariates) == 1:
        (covariate,) = data.covariates
    return replace(
        effect,
        groups=tuple(_named(name, data.groups, "group") for name in effect.groups),
        sessions=tuple(_named(name, data.sessions, "session") for name in effect.sessions),
        covariate=covariate and _named(covariate, data.covariates, "covariate"),
    )


def _layout_in_the_data(layout: StudyLayout, data: StudyData) -> StudyLayout:
    """Every predictor is needed, even a covariate that no hypothesis names: without it the test is another one."""
    measured = [name for name, values in data.covariates.items() if not np.isnan(values).all()]
    return replace(
        layout,
        groups=tuple(_named(name, data.groups, "group") for name in layout.groups),
        sessions=tuple(_named(name, data.sessions, "session") for name in layout.sessions),
        covariates=tuple(_named(name, measured, "covariate") for name in layout.covariates),
    )


def _named(name: str, known: Iterable[str], kind: str) -> str:
    """The data's spelling of a name, whatever its letter case."""
    known = list(dict.fromkeys(known))
    matches = [each for each in known if each == name] or [each for each in known if each.casefold() == name.casefold()]
    if len(matches) == 1:
        return matches[0]
    has = "they have none" if known in ([], [EVERYONE], [ONLY_SESSION]) else f"theirs are {listed(known)}"
    raise InputError(f"the data have no {kind} for {name}: {has}.", f"{_REMEDIES[kind]}.")


def _members(layout: StudyLayout, data: StudyData) -> Array:
    return np.isin(data.groups, layout.groups or data.groups)


def _as_planned(layout: StudyLayout, dataset: Dataset) -> StudyData:
    """Only the groups, the sessions and the covariates that the plan simulated."""
    data = dataset.study
    planned = StudyData(
        {name: data.sessions[name] for name in layout.sessions or data.sessions},
        data.groups if layout.groups else (EVERYONE,) * len(data.groups),
        {name: data.covariates[name] for name in layout.covariates} | (_order(layout, dataset) if layout.order else {}),
    ).only(_members(layout, data))
    if not planned.attended.any():
        raise InputError("nobody in it has a scored trial.", "")
    return planned


def _order(layout: StudyLayout, dataset: Dataset) -> dict[str, Array]:
    """Which session each person did first: as the data's own covariates say, or else by the order of their rows."""
    masks = np.array([dataset.sessions[name] for name in layout.sessions])
    first = np.where(masks.any(axis=2), masks.argmax(axis=2), np.inf).argmin(axis=0)
    by_rows = order_covariates(first, layout.sessions)
    if by_rows.keys() <= dataset.covariates.keys():
        return {name: dataset.covariates[name] for name in by_rows}
    if (first == first[0]).all():
        problem = (
            f"the study allows for the order of sessions, but everyone's rows start with {layout.sessions[first[0]]}."
        )
        columns = listed(f"`{name}`" for name in by_rows)
        remedy = (
            "Put each person's rows in the order in which they were run, "
            f"or list {columns} (1 or 0) under data.covariates."
        )
        raise InputError(problem, remedy)
    return by_rows


def _observed(hypothesis: Hypothesis, layout: StudyLayout, planned: StudyData, analyses: Analyses) -> Observed:
    """People's mean responses, or their separate estimates."""
    dataset, model = analyses.dataset, hypothesis.model
    if hypothesis.responses:
        rows = person_contrasts(dataset, hypothesis.responses, analyses.setup.models[model])
        by_session = dict(zip(dataset.study.sessions, rows))
        values = {name: by_session[name] for name in planned.sessions}
    else:
        parameter = hypothesis.effect.parameter
        values = {name: analyses.separate(model, parameter, name) for name in layout.sessions or (ONLY_SESSION,)}
    table = np.column_stack(list(values.values()))[_members(layout, dataset.study)]
    return replace(Observed.of(planned, table), sessions=tuple(values))
