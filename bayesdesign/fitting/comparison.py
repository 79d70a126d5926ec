"""Select models for real people, as the scenario's goals plan to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from bayesdesign.analysis import hierarchical_evidence, intervals
from bayesdesign.analysis.calibration import Calibration
from bayesdesign.analysis.evidence import HIERARCHICAL, Calibrated, best_models
from bayesdesign.analysis.random_effects import frequency_intervals, random_effects
from bayesdesign.analysis.selection import EvidenceIn, SelectionRule, SeparateEvidence, draw_models, regrouped
from bayesdesign.errors import InputError
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.records import FalseWinnerRate, GroupSelection, ModelRecovery, ModelStanding
from bayesdesign.fitting.replications import Replications, comparable
from bayesdesign.goals.base import calibration
from bayesdesign.goals.base.evaluator import Cohort, Need
from bayesdesign.goals.base.mixed_studies import mixed_studies
from bayesdesign.goals.base.selection import inverse_of, selected_by_lot, tally
from bayesdesign.goals.model_selection import ModelSelection
from bayesdesign.inference.fits import Fits
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.model.draws import seed_for
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array
from bayesdesign.simulation.context import RunContext
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.spec.models import Analysis

FEWEST_STUDIES, MOST_STUDIES = 20, 400  # behind a false-winner rate
FALSE_WINNER_PEOPLE = 800  # who are simulated for it where fits are separate, unless the fewest studies take more
MOST_REGROUPED = 50_000  # the places in all the studies that those people are shuffled into
HIERARCHICAL_FITS = 3200  # people times models, where whole studies are fitted
CONFUSION_PEOPLE, FEWEST_CONFUSION_PEOPLE = 400, 100  # in all where fits are separate, and from each model
# The analysis that gives each kind of evidence fastest. SMC estimates the marginal likelihood, and leave-one-out
# cross-validation tends to AIC (Stone 1977).
_MARGINAL, _AIC = Analysis(method="bayes", evidence="marginal"), Analysis(evidence="aic")
# What simulated false winners are fitted by. PyMC is too slow for them, so a fast kind of evidence takes its place.
FASTEST = {"bic": Analysis(), "aic": _AIC, "loo": _AIC, "marginal": _MARGINAL, "smc": _MARGINAL}


def _goals(setup: StudySetup, for_group: bool) -> list[ModelSelection]:
    goals = [goal for goal in setup.scenario.goals.values() if isinstance(goal, ModelSelection)]
    return [goal for goal in goals if goal.for_group() == for_group]


def select_for_people(setup: StudySetup, dataset: Dataset, fits: Mapping[str, Fits], context: RunContext) -> Array:
    """People x models: each person's best models, as the first goal for one person says, or else by plain evidence."""
    goal = next(iter(_goals(setup, for_group=False)), None)
    names = goal.compared_models(list(fits)) if goal else list(fits)
    best = np.zeros((len(dataset.people), len(fits)), bool)
    if comparable(setup, names):
        candidates, calibrate = {name: fits[name] for name in names}, None
        if goal and len(names) > 1 and calibration.is_wanted(goal.calibrate, setup.scenario.analysis.calibrate, 1):
            replications = Replications.of(setup, dataset, context)
            calibrate = _calibration(replications, calibration.as_noisy_as(candidates, setup.models), 1)[0]
        columns = [list(fits).index(name) for name in names]
        best[:, columns] = best_models(calibration.evidence(list(candidates.values()), calibrate))
    return best


def _calibration(replications: Replications, models: Mapping[str, Model], size: int) -> tuple[Calibration, Calibrated]:
    """For a group of that size, with its record."""
    needs = calibration.needs(models, size)
    learned = calibration.learn(needs, replications.people(needs, "Calibrating the evidence"))
    return learned, calibration.described(needs, replications.source)


def _group_goal(setup: StudySetup) -> ModelSelection:
    """The first goal for a group, or else one for a person, or else the default rule."""
    return [*_goals(setup, for_group=True), *_goals(setup, for_group=False), ModelSelection(type="model_selection")][0]


def compared_people(setup: StudySetup, dataset: Dataset) -> Dataset:
    """Those for whom one model is selected: the group that the goal names, or else everyone."""
    if (group := _group_goal(setup).group) is None:
        return dataset

    def is_member(name: str | None) -> bool:
        return name is not None and name.casefold() == group.casefold()

    members = np.array([is_member(name) for name in dataset.groups or ()], bool)
    if not members.any():
        problem = f"a model is to be selected for the group {group!r}, and nobody in the data is in it."
        remedy = "Give the data a group column with the study's names, or remove `group` from the model selection."
        raise InputError(problem, remedy, ["goals"])
    if excluded := dataset.excluded:
        excluded = excluded.model_copy(update={"people": [each for each in excluded.people if is_member(each.group)]})
    return replace(dataset.only(members), excluded=excluded)


def select_for_group(
    setup: StudySetup,
    dataset: Dataset,
    fits: Mapping[str, Fits],
    context: RunContext,
    generators: Mapping[str, Model] | None = None,
    with_false_winners: bool = True,
) -> GroupSelection | None:
    """The model of these people, who are the ``compared_people``.

    Given the candidates in their fitted populations as ``generators``, it also simulates their confusion matrix.
    """
    goal = _group_goal(setup)
    rule = goal.selection_rule(list(fits))
    if not comparable(setup, rule.models):
        return None
    candidates, people = {name: fits[name] for name in rule.models}, len(dataset.people)
    planned = calibration.as_noisy_as(candidates, setup.models)
    size, analysis = goal.group_size() if goal.for_group() else people, setup.scenario.analysis
    replications = Replications.of(setup, dataset, context)
    calibrate = calibrated = None
    non_learners = np.zeros(people, bool)
    if hierarchical := hierarchical_evidence.is_applicable(planned.values(), people, rule, analysis, goal.calibrate):
        likelihoods = [Likelihood.of(setup.models[name], dataset.task) for name in rule.models]
        with context.progress.task("Fitting the models' populations together", 1):
            found = hierarchical_evidence.hierarchical_evidence(likelihoods, dataset.trials, dataset.study.present)
        evidence, non_learners = found.of_learners, found.non_learners
    else:
        if calibration.is_wanted(goal.calibrate, analysis.calibrate, size):
            calibrate, calibrated = _calibration(replications, planned, size)
        evidence = calibration.evidence(list(candidates.values()), calibrate)

    decided = rule(evidence[None])
    included, effects = decided.included[0], random_effects(evidence[None], decided.included)
    best_for, frequencies = best_models(evidence[included]).sum(axis=0), effects.alpha[0] / effects.alpha.sum()
    credible: list[list[float] | None] = [None] * len(rule.models)
    if analysis.check_fit:
        sampled = frequency_intervals(evidence[included], seed_for(setup.scenario.seed, "frequencies"))
        credible = [[min(low, each), max(high, each)] for (low, high), each in zip(sampled, frequencies)]
    models = {
        name: ModelStanding(
            best_for=int(best_for[k]),
            summed_log_evidence=float(candidates[name].log_evidence[included].sum()),
            alpha=float(effects.alpha[0, k]),
            frequency=float(frequencies[k]),
            frequency_interval=credible[k],
            exceedance=float(effects.exceedance[0, k]),
            protected_exceedance=float(effects.protected[0, k]),
            probability=float(decided.probabilities[0, k]),
        )
        for k, name in enumerate(rule.models)
    }
    recruited = max(int(included.sum()), hierarchical_evidence.FEWEST_PEOPLE if hierarchical else 1)
    measure = HIERARCHICAL if hierarchical else FASTEST["bic" if calibrate else analysis.evidence].evidence
    simulations = _Simulations(replications, rule, recruited + replications.excluded, measure, calibrate)
    has_generators = generators is not None and set(rule.models) <= set(generators)
    return GroupSelection(
        rule=rule.method,
        threshold=rule.threshold,
        group=goal.group,
        people=int(included.sum()),
        left_out=list(compress(dataset.people, ~included & ~non_learners)),
        winner=rule.outcomes[decided.decisions[0]],
        omnibus_risk=float(effects.omnibus_risk[0]),
        models=models,
        false_winner_rate=simulations.false_winner_rate(planned) if with_false_winners else None,
        calibration=calibrated,
        evidence=HIERARCHICAL if hierarchical else None,
        non_learners=list(compress(dataset.people, non_learners)) if hierarchical else None,
        confusion=simulations.confusion(generators) if generators and has_generators else None,
    )


class SelectionEffort(NamedTuple):
    """The simulated people behind a group's selection, each of whom is fitted with all these models."""

    models: tuple[str, ...]
    people: int
    hierarchical: bool


def effort(setup: StudySetup, people: int) -> SelectionEffort:
    """What ``select_for_group`` simulates for a group of that size."""
    goal, analysis = _group_goal(setup), setup.scenario.analysis
    if len(setup.models) < 2 or people < 2:
        return SelectionEffort((), 0, False)
    rule = goal.selection_rule(list(setup.models))
    if not comparable(setup, rule.models):
        return SelectionEffort((), 0, False)
    models, size = [setup.models[name] for name in rule.models], goal.group_size() if goal.for_group() else people
    hierarchical = hierarchical_evidence.is_applicable(models, people, rule, analysis, goal.calibrate)
    simulated = people * _false_winner_studies(len(models), people, hierarchical)
    if analysis.check_fit:
        simulated += people * _confusion_studies(len(models), people, hierarchical)
    if not hierarchical and calibration.is_wanted(goal.calibrate, analysis.calibrate, size):
        simulated += len(models) * calibration.people_per_model(len(models), size)
    return SelectionEffort(rule.models, simulated, hierarchical)


def _false_winner_studies(models: int, people: int, hierarchical: bool) -> int:
    """How many studies of that size are simulated for the false-winner rate."""
    wanted = HIERARCHICAL_FITS // models if hierarchical else FALSE_WINNER_PEOPLE
    return int(np.clip(wanted // people, FEWEST_STUDIES, MOST_STUDIES))


def _confusion_studies(models: int, people: int, hierarchical: bool) -> int:
    """Likewise for the confusion matrix."""
    return math.ceil(max(0 if hierarchical else CONFUSION_PEOPLE, FEWEST_CONFUSION_PEOPLE * models) / people)


@dataclass(frozen=True)
class _Simulations:
    """The comparison, repeated in simulated studies in which all models are equally common."""

    replications: Replications
    rule: SelectionRule
    people: int  # in each study
    evidence: str  # what the data were judged by, or its fast equivalent if that needs PyMC
    calibrate: Calibration | None

    def _evidence_in(self, generators: Mapping[str, Model], studies: int, label: str) -> EvidenceIn:
        replications, names = self.replications, self.rule.models

        def under_populations(shares: Mapping[str, float]) -> Array:
            task = replications.schedule.task
            likelihoods = [Likelihood.of(replications.setup.on(task).models[name], task) for name in names]
            cells = {name: [(Cohort(name, generators[name]), self.people)] for name in names}
            wanted = mixed_studies(likelihoods, cells, shares, studies, replications.seed)
            return replications.studies(wanted, label)

        def evidence_of(name: str, places: Array) -> Array:
            need = Need(Cohort(name, generators[name]), int(places.sum()), names)
            sample = replications.fitted_by(FASTEST[self.evidence]).people([need], f"{label}: {name}").of(need)
            evidence = calibration.evidence([sample.fits[each] for each in names], self.calibrate)
            return np.where(sample.stayed[:, None], evidence, np.nan)

        if self.evidence == HIERARCHICAL:
            return under_populations
        return SeparateEvidence(evidence_of, studies, self.people, replications.seed)

    def false_winner_rate(self, planned: Mapping[str, Model]) -> FalseWinnerRate | None:
        """In the planned populations. A rival's fitted one can mimic the true model, whose win is then not false."""
        hierarchical, replications = self.evidence == HIERARCHICAL, self.replications
        simulated = _false_winner_studies(len(planned), self.people, hierarchical)
        evidence = self._evidence_in(planned, simulated, "Simulating false winners")(self.rule.equal_shares)
        pool, wanted = None, min(MOST_STUDIES, MOST_REGROUPED // self.people)
        if not hierarchical and wanted > simulated:  # a separate fit is the same in any study
            pool, evidence = simulated * self.people, regrouped(evidence, wanted, replications.seed)
        if not len(named := self.rule.names_a_winner(evidence)):
            return None
        rate = intervals.regrouped_share(named, simulated) if pool else intervals.share(named)
        return FalseWinnerRate(**rate.stored(), simulated_on=replications.source, evidence=self.evidence, pool=pool)

    def confusion(self, generators: Mapping[str, Model]) -> ModelRecovery:
        """How often each person's own model has the best evidence."""
        names, shares, seed = self.rule.models, self.rule.equal_shares, self.replications.seed
        studies = _confusion_studies(len(names), self.people, self.evidence == HIERARCHICAL)
        evidence = self._evidence_in(generators, studies, "Recovering the models")(shares).reshape(-1, len(names))
        true_model = draw_models(list(shares.values()), len(evidence), seed)
        selected = selected_by_lot(evidence, seed_for(seed, "ties"))
        by_model = {name: selected[true_model == k] for k, name in enumerate(names)}
        counts = tally({name: row[row < len(names)] for name, row in by_model.items()}, names)
        return ModelRecovery(
            counts=counts,
            inverse=inverse_of(counts),
            left_out={name: int((row == len(names)).sum()) for name, row in by_model.items()},
            simulated_on=self.replications.source,
            evidence=self.evidence,
        )
