"""Each person's evidence for each model, under that model's fitted population.

This follows hierarchical Bayesian inference (Piray et al. 2019). Every model has a population of independent normal z
values, which is fitted to the people in proportion to their *responsibility*: the probability that they follow it.
The responsibilities, the models' frequencies r and the populations are updated in turn, for the likelihood

    p(y[n]) = (1 - share) sum_k r[k] p(y[n] | learner of k) + share mean_k p(y[n] | non-learner of k)

It differs from theirs in allowing for that share of non-learners, who say nothing about r, and in integrating over a
person's parameters by expectation propagation. A population is a point estimate here, and each person's evidence bears
an equal part of Akaike's penalty for it. Their variational bound penalises a model more as it loses people, which named
winners among equally common models.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from bayesdesign.analysis.selection import SelectionRule
from bayesdesign.inference.population.fit import FINER
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.inference.population.marginal import Marginal
from bayesdesign.inference.population.mixture import LEARNER, OUTLIER, PRIOR_PEOPLE, Mixture, Predictors, patterns
from bayesdesign.inference.population.study import StudySites
from bayesdesign.model.model import Model
from bayesdesign.model.trials import Array, Trials
from bayesdesign.spec.models import Analysis

FEWEST_PEOPLE = 3
FIRST_ROUNDS, MOST_ROUNDS, UNDAMPED_ROUNDS = 6, 60, 2
FREQUENCY_ROUNDS = 8  # in each of those, since they cost little
DAMPING = 0.7  # the share of the way that a site then moves in one round, which keeps it from swinging
MOST_GROWTH = 1.5  # of a variance in one round; more could make a posterior improper
SETTLED = 0.008  # the largest change of a responsibility in the last round
# As how many people a population's prior counts. At the start it is the fitting priors'. Then it is the population that
# suits everyone, which keeps a model from narrowing to the few people in whom it can mimic a rival.
MEAN_PRIOR_PEOPLE, FIRST_VARIANCE_PRIOR_PEOPLE, VARIANCE_PRIOR_PEOPLE = 0.1, 1.0, 10.0


@dataclass(frozen=True)
class HierarchicalEvidence:
    """One study's people."""

    log_evidence: Array  # people x models, as a learner. It is NaN for anyone who could not be fitted.
    not_learning: Array  # each person's probability of being a non-learner

    @property
    def non_learners(self) -> Array:
        """Who more probably does not learn."""
        return self.not_learning > 0.5

    @property
    def of_learners(self) -> Array:
        """The log evidence that a model is selected by, which is NaN for the non-learners too."""
        return np.where(self.non_learners[:, None], np.nan, self.log_evidence)


@dataclass(frozen=True)
class _Candidate:
    """One model's people and population."""

    study: StudySites
    population: Mixture
    prior: Mixture  # what the population is drawn towards
    prior_people: float  # the weight of that prior's variances

    @cached_property
    def marginal(self) -> Marginal:
        predictors = Predictors.one_group(len(self.study.people))
        return Marginal.of(self.study.by_pattern(), self.population, predictors, patterns(1))

    @property
    def log_evidence(self) -> Array:
        """People x kinds. The population has a mean and a variance for each of their parameters."""
        learner, non_learner = (len(each.scales) for each in self.study.likelihoods)
        parameters = 2 * np.array([learner, non_learner, non_learner])
        return self.marginal.log_evidence - parameters / len(self.study.people)

    def with_new_sites(self, fineness: int = 1, share: float = DAMPING) -> "_Candidate":
        return replace(self, study=self.study.refined(self.marginal, fineness, share))

    def fitted_to(self, weights: Array) -> "_Candidate":
        """One step of expectation maximisation. ``weights`` is people x kinds, of which outliers say nothing."""
        weights, size = weights[:, :OUTLIER].ravel(), self.study.size
        means = self.marginal.means[:, :OUTLIER].reshape(-1, size)
        variances = np.diagonal(self.marginal.covariances[:, :OUTLIER], axis1=2, axis2=3).reshape(-1, size)
        mean = (weights @ means + MEAN_PRIOR_PEOPLE * self.prior.means) / (weights.sum() + MEAN_PRIOR_PEOPLE)
        squares = weights @ ((means - mean) ** 2 + variances) + self.prior_people * np.diag(self.prior.covariances[0])
        most = MOST_GROWTH * np.diag(self.population.covariances[0])
        covariance = np.diag(np.minimum(squares / (weights.sum() + self.prior_people), most))
        return replace(self, population=replace(self.population, means=mean, covariances=covariance[None]))


def is_applicable(
    models: Iterable[Model], people: int, rule: SelectionRule, analysis: Analysis, calibrate: bool | None
) -> bool:
    """Whether a group's models are compared in this way. ``calibrate`` is the goal's.

    It takes the place of the calibration, which is for separate fits, unless the scenario asks for that or for LOO.
    """
    asks_for_another = analysis.evidence == "loo" or (analysis.calibrate if calibrate is None else calibrate)
    has_populations = analysis.pooling == "hierarchical" and all(model.free for model in models)
    return has_populations and people >= FEWEST_PEOPLE and rule.method == "random_effects" and not asks_for_another


@np.errstate(all="ignore")
def hierarchical_evidence(likelihoods: Sequence[Likelihood], trials: Trials, usable: Array) -> HierarchicalEvidence:
    """Fit all models to one study at once. ``usable`` is a mask of the people to analyse.

    If the populations cannot be fitted, nobody has any evidence.
    """
    log_evidence, not_learning = np.full((len(trials), len(likelihoods)), np.nan), np.full(len(trials), np.nan)
    if studies := _of_the_same_people(likelihoods, trials, usable & trials.observed.any(axis=1)):
        with suppress(np.linalg.LinAlgError):
            evidence, responsibilities = _alternate([_fitted_to_everyone(study) for study in studies])
            log_evidence[studies[0].people] = evidence[..., LEARNER]
            not_learning[studies[0].people] = 1 - responsibilities[..., LEARNER].sum(axis=1)
    return HierarchicalEvidence(log_evidence, not_learning)


def _of_the_same_people(likelihoods: Sequence[Likelihood], trials: Trials, usable: Array) -> list[StudySites]:
    """Each model's study of those who have a likelihood under all models, or none if they are too few."""
    while usable.sum() >= FEWEST_PEOPLE:
        studies = [StudySites.of(likelihood, [trials], usable[None]) for likelihood in likelihoods]
        if all(len(study.people) == usable.sum() for study in studies):
            return studies
        usable = np.all([np.isin(np.arange(len(trials)), study.people) for study in studies], axis=0)
    return []


def _fitted_to_everyone(study: StudySites) -> _Candidate:
    """The start, at which no model is behind because its fitting priors suit these people less."""
    prior = Mixture.first(Predictors.one_group(len(study.people)), study.size, sessions=1)
    wide = replace(prior, covariances=np.eye(study.size)[None])
    candidate = _Candidate(study, wide, prior, FIRST_VARIANCE_PRIOR_PEOPLE)
    for number in range(FIRST_ROUNDS):
        candidate = candidate.fitted_to(candidate.marginal.probabilities)
        candidate = candidate.with_new_sites(share=1.0 if number < UNDAMPED_ROUNDS else DAMPING)
    return replace(candidate, prior=candidate.population, prior_people=VARIANCE_PRIOR_PEOPLE)


def _alternate(candidates: list[_Candidate]) -> tuple[Array, Array]:
    """The log evidence and the responsibilities, both as people x models x kinds."""
    people, models = len(candidates[0].study.people), len(candidates)
    responsibilities = np.tile(patterns(1).prior / models, (people, models, 1))
    for _ in range(MOST_ROUNDS):
        before, responsibilities = responsibilities, _updated(responsibilities, _evidence(candidates))
        if np.abs(responsibilities - before).max() < SETTLED:
            break
        candidates = [each.fitted_to(responsibilities[:, k]).with_new_sites() for k, each in enumerate(candidates)]
    evidence = _evidence([each.with_new_sites(FINER) for each in candidates])
    return evidence, _updated(responsibilities, evidence)


def _evidence(candidates: Sequence[_Candidate]) -> Array:
    return np.stack([each.log_evidence for each in candidates], axis=1)


def _updated(responsibilities: Array, evidence: Array) -> Array:
    """The responsibilities after some rounds of variational Bayes for the frequencies, as in ``random_effects``."""
    people, models, _ = evidence.shape
    likelihood = special.softmax(evidence, axis=(1, 2))
    for _ in range(FREQUENCY_ROUNDS):
        counts = responsibilities.sum(axis=0)
        shares = (counts.sum(axis=0) + PRIOR_PEOPLE * patterns(1).prior) / (people + PRIOR_PEOPLE)
        frequencies, learners = np.full(counts.shape, 1 / models), counts[:, LEARNER]
        frequencies[:, LEARNER] = np.exp(special.digamma(1 + learners) - special.digamma(models + learners.sum()))
        joint = likelihood * shares * frequencies
        responsibilities = joint / joint.sum(axis=(1, 2), keepdims=True)
    return responsibilities
