"""Apply a scenario's models and analysis to a data set."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayesdesign.analysis.design_matrix import DesignMatrix
from bayesdesign.fitting import comparison, population, predictions, recovery
from bayesdesign.fitting.analyses import Analyses
from bayesdesign.fitting.challenge import challenge_claims
from bayesdesign.fitting.checks.adequacy import check_models
from bayesdesign.fitting.checks.choices import FreePlay
from bayesdesign.fitting.dataset import Dataset
from bayesdesign.fitting.effects import Effects, find_effects
from bayesdesign.fitting.estimation import fit_model, fit_separately
from bayesdesign.fitting.exploratory import learns_from_outcomes
from bayesdesign.fitting.group_means import group_means
from bayesdesign.fitting.group_populations import hierarchy
from bayesdesign.fitting.hypotheses import StudyPlan
from bayesdesign.fitting.person_records import person_records
from bayesdesign.fitting.records import FitFindings, FittedModel, Scales
from bayesdesign.fitting.split_half import split_half
from bayesdesign.inference.fits import count_flags
from bayesdesign.model.draws import seed_for
from bayesdesign.record import plain
from bayesdesign.simulation.context import Document, RunContext
from bayesdesign.simulation.describe import settled
from bayesdesign.simulation.scaling import undivided_models
from bayesdesign.simulation.setup import StudySetup
from bayesdesign.spec.models import Analysis


@dataclass
class Fitted:
    """The findings, each model's columns of per-trial values, and each model's ArviZ object."""

    findings: FitFindings
    trials: dict[str, dict[str, Any]]
    posteriors: dict[str, Any]

    @property
    def document(self) -> Document:
        """The findings by their stored keys. The models are plain data, to which a pilot adds its declarations."""
        return self.findings.stored() | {"models": plain(self.findings.models)}


def fit_dataset(setup: StudySetup, dataset: Dataset, context: RunContext, select: bool = True) -> Fitted:
    """Fit every model to everyone. With ``select``, also check and compare the models, and test effects."""
    compared = comparison.compared_people(setup, dataset) if select else dataset
    setup = dataset.settled(setup)
    study = StudyPlan.of(setup, dataset.task)  # which refuses a faulty plan before anything is fitted
    fits, posteriors, models, trials, arviz_objects = {}, {}, {}, {}, {}
    as_one = not select and setup.scenario.analysis.uses_mcmc  # a pilot's trace is the whole sample's population
    design = DesignMatrix.of((replace(dataset, groups=None, covariates={}) if as_one else dataset).study)
    play = FreePlay(setup, dataset) if dataset.task.options else None
    for name, model in setup.models.items():
        posterior = fit_model(setup, name, dataset, design, context)
        found, trace = posterior.fits, posterior.trace
        shift = dataset.log_units(model).sum(axis=1)  # from the rescaled responses to the file's
        fits[name] = replace(found, loglik=found.loglik - shift, log_evidence=found.log_evidence - shift)
        posteriors[name] = posterior
        trials[name] = predictions.per_trial(model, dataset, found)
        seed = seed_for(setup.scenario.seed, name)
        predictive = (
            play.predictive(name, posterior) if play else predictions.predictive_check(model, dataset, posterior, seed)
        )
        if setup.scenario.analysis.uses_mcmc:
            arviz_objects[name] = predictions.arviz_object(model, dataset, posterior, trace, seed)
        estimated = None
        if trace is not None:
            separate = fit_separately(setup.changed(analysis=Analysis()), name, dataset, context).fits
            estimated = population.estimate(model, trace, separate)
        models[name] = FittedModel(
            free=list(found.free),
            fits=count_flags([found.flags]),
            derived=list(found.derived),
            samples={"predictive": predictive},
            population=estimated,
            **settled(model),
        )
    best = comparison.select_for_people(setup, dataset, fits, context)
    analyses, effects = Analyses(setup, dataset, fits, context), Effects({}, [])
    populations = analyses.populations() if select else {}
    if select:
        effects = find_effects(analyses, study, {name: each.trace for name, each in posteriors.items()})
    learning = {
        name: each for name, each in populations.items() if learns_from_outcomes(setup.models[name], dataset.task)
    }
    for name, analysis in populations.items():
        models[name] = models[name].model_copy(update={"hierarchy": hierarchy(analysis, dataset, name in learning)})
    by_model = [
        person_records(name, fits[name], posteriors[name], best[:, k], dataset, learning.get(name))
        for k, name in enumerate(fits)
    ]
    recovers = select and setup.scenario.analysis.check_fit and len(dataset.people) >= recovery.FEWEST_PEOPLE
    generators = recovery.in_fitted_populations(analyses) if recovers else None
    selection = None
    if select and len(fits) > 1 and len(compared.people) > 1:
        members = np.isin(dataset.people, compared.people)
        own_fits = {name: fits[name][members] for name in fits}
        selection = comparison.select_for_group(setup, compared, own_fits, context, generators)
    challenge, adequacy = None, None
    if select and setup.scenario.analysis.check_fit:
        effects, selection, challenge = challenge_claims(analyses, study, effects, selection, compared)
        adequacy = check_models(setup, dataset, posteriors, play, context)
    findings = FitFindings(
        reading=dataset.reading,
        special_trials=dataset.special_trials,
        excluded=dataset.excluded,
        options=dataset.task.options,
        continuous=dataset.task.continuous or None,
        models=models,
        scale=_scales(setup, dataset),
        fits=[record for person in zip(*by_model) for record in person],
        selection=selection,
        adequacy=adequacy,
        challenge=challenge,
        recovery=recovery.recover(setup, dataset, generators, context) if generators else None,
        split_half=split_half(setup, dataset, context) if recovers else None,
        groups=group_means(analyses, populations, effects),
        effects=effects.effects or None,
        hypotheses=effects.hypotheses,
        stopping=effects.stopping,
    )
    return Fitted(findings, trials, arviz_objects)


def _scales(setup: StudySetup, dataset: Dataset) -> Scales:
    return Scales(
        outcomes=[dataset.outcomes.zero, dataset.outcomes.one],
        responses=[dataset.responses.zero, dataset.responses.one],
        losses=dataset.task.losses,
        scale_factor=dataset.scale_factor,
        undivided=undivided_models(setup.models, dataset.task),
    )
