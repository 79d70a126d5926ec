"""A data set's effects: the planned tests first, and then all others, under Holm's correction."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from bayesdesign.analysis.data import ONLY_SESSION
from bayesdesign.analysis.effects import NON_LEARNERS, Effect
from bayesdesign.analysis.rules import SignificanceTest, holm
from bayesdesign.analysis.separate import Observed
from bayesdesign.analysis.statistics import Statistics
from bayesdesign.fitting import exploratory
from bayesdesign.fitting.analyses import Analyses
from bayesdesign.fitting.effect_records import EffectFound, HypothesisResult, Stopping
from bayesdesign.fitting.hypotheses import Answered, StudyPlan, decide_goals
from bayesdesign.fitting.planned import planned_test
from bayesdesign.fitting.sampled_effects import posterior_of

EXPLORATORY_RULE = SignificanceTest()


class Test(NamedTuple):
    """A row of the effects, what it is about, and how the same test is made of any other effect."""

    found: EffectFound
    effect: Effect
    statistics: Callable[[Effect], Statistics]


class Effects(NamedTuple):
    """``effects`` has the planned tests of parameters too, at its start. ``tests`` has the test behind each."""

    hypotheses: dict[str, HypothesisResult]
    effects: list[EffectFound]
    tests: Sequence[Test] = ()
    stopping: Stopping | None = None


def find_effects(analyses: Analyses, study: StudyPlan | None, traces: Mapping[str, Any] | None = None) -> Effects:
    """``traces`` has models' hierarchical fits by PyMC."""
    (answers, stopping), populations = decide_goals(analyses, study), analyses.populations()
    planned = [
        Test(each.found.model_copy(update={"planned": name}), each.effect, partial(_as_planned, each, analyses))
        for name, each in answers.items()
        if not (each.found.problem or each.hypothesis.responses)
    ]
    explored: list[Test] = []
    stated = [each.effect for each in answers.values()]
    for model in analyses.setup.models:
        answered = [each.effect for each in planned if each.found.model == model]
        if analyses.setup.scenario.analysis.test == "separate":
            explored += _explored_separately(analyses, model, stated, answered)
        elif model in populations:
            explored += _explored(analyses, model, stated, answered, (traces or {}).get(model))
    tests = [*planned, *_corrected(explored)]
    return Effects({name: each.result for name, each in answers.items()}, [t.found for t in tests], tests, stopping)


def _as_planned(answered: Answered, analyses: Analyses, effect: Effect) -> Statistics:
    return planned_test(replace(answered.hypothesis, effect=effect), analyses).statistics


def _estimated(analyses: Analyses, model: str) -> list[str]:
    """The declared model's quantities, and then any extension's. A habit's pace means nothing in those who lack it."""
    fitted = analyses.setup.models[model]
    paces = [added.names[added.add_on.pace] for added in fitted.structure.added.values() if added.add_on.pace]
    return [*analyses.fits[model].estimated, *(name for name in fitted.free if name not in paces)]


def _explored(
    analyses: Analyses, model: str, planned: list[Effect], answered: list[Effect], trace: Any
) -> Iterator[Test]:
    population = analyses.hierarchical(model, analyses.dataset.study)

    def statistics(effect: Effect) -> Statistics:
        return population.statistics(analyses.as_fitted(model, effect))

    names = [*_estimated(analyses, model), *(effect.parameter for effect in answered)]
    if exploratory.learns_from_outcomes(analyses.setup.models[model], analyses.dataset.task):
        names.append(NON_LEARNERS)
    parameters: list[exploratory.Levels] = [(name,) for name in dict.fromkeys(names)]
    parameters += exploratory.between_conditions(analyses.setup.models[model])
    covariates = [each.name for each in population.design.covariates]
    effects = exploratory.effects_on(parameters, population.design.groups, covariates, population.sessions)
    for effect in exploratory.unplanned(effects, planned, answered):
        found = EffectFound.of(model, effect, statistics(effect), EXPLORATORY_RULE, population.obstacle(effect))
        if trace is not None and found.t is not None:
            found = found.model_copy(update={"posterior": posterior_of(effect, population, trace)})
        yield Test(found, effect, statistics)


def _explored_separately(
    analyses: Analyses, model: str, planned: list[Effect], answered: list[Effect]
) -> Iterator[Test]:
    """Only groups are compared."""
    groups = analyses.dataset.study.groups

    def statistics(effect: Effect) -> Statistics:
        estimates = analyses.separate(model, analyses.as_fitted(model, effect).parameter)
        return Observed(estimates[None, :, None], groups, (ONLY_SESSION,)).statistics(effect)

    parameters = [(name,) for name in _estimated(analyses, model)]
    for effect in exploratory.unplanned(exploratory.effects_on(parameters, Counter(groups)), planned, answered):
        yield Test(EffectFound.of(model, effect, statistics(effect), EXPLORATORY_RULE), effect, statistics)


def _corrected(explored: list[Test]) -> Iterator[Test]:
    """The tests of all models are one family, so that a whole fit makes a false claim no more often than one test."""
    adjusted = iter(holm([each.found.p for each in explored if each.found.p is not None]).tolist())
    for test in explored:
        p = None if test.found.p is None else next(adjusted)
        verdict = {"p_adjusted": p, "claimed": p is not None and p <= EXPLORATORY_RULE.level}
        yield test._replace(found=test.found.model_copy(update=verdict))
