"""The population fit against quadrature, its derivatives against finite differences, and its limit against SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special, stats

from bayesdesign.analysis.data import StudyData
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.inference.population import imputation
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.inference.population.marginal import Marginal
from bayesdesign.inference.population.mixture import MEANS_PRECISION
from bayesdesign.inference.population.scoring import Scoring
from tests.helpers import one_model, setup_of
from tests.studies import ONE_STIMULUS, TWO_CUES, as_trials, choosing, likelihood_of
from tests.textbook.simulators import beta_distributed, conditioning

STEP = 1e-5


def test_the_population_and_each_persons_posterior_are_those_of_quadrature():
    random, people = np.random.default_rng(0), 80
    trials = choosing(random, beta_distributed(random, 0.35, 0.15, people), np.arange(people) < 12, trials=80)
    trials.response[:3] = random.random((3, 80)) < 0.8  # three of the guessers favour one key
    data = StudyData({"": trials}, ("everyone",) * people)
    analysis = HierarchicalAnalysis.of(likelihood_of("rw_softmax", ONE_STIMULUS), data)

    scales = list(analysis.study.likelihood.scales.values())
    axes = [np.linspace(*scale.z(np.array(ends), 9), 45) for scale, ends in zip(scales, [(0.003, 0.98), (0.7, 30)])]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    alpha, beta = (scale.value(column) for scale, column in zip(scales, grid.T))
    logs, q, everyone = np.zeros((people, len(grid))), np.full((people, 2, len(grid)), 0.5), np.arange(people)
    for choice, outcome in zip(trials.response.astype(int).T, trials.outcome.T):
        logs += special.log_expit(beta * (q[everyone, choice] - q[everyone, 1 - choice]))
        q[everyone, choice] += alpha * (outcome[:, None] - q[everyone, choice])
    over_guessing, seconds = np.exp(logs - 80 * np.log(0.5)), trials.response.sum(axis=1)
    favouring = 2.0**80 * special.beta(seconds + 0.5, 80.5 - seconds) / np.pi  # under Jeffreys's prior

    def unpacked(x):
        root = np.array([[np.exp(x[2]), 0], [x[4], np.exp(x[3])]])
        covariance, shares = root @ root.T, special.softmax([0, *x[5:]])
        return covariance, shares, special.softmax(stats.multivariate_normal(x[:2], covariance).logpdf(grid))

    def log_posterior(x):
        covariance, shares, density = unpacked(x)
        prior = np.linalg.slogdet(covariance)[1] - np.trace(covariance) - MEANS_PRECISION * x[:2] @ x[:2] / 2
        prior += np.log(shares) @ [4.5, 0.4, 0.1]
        return np.log(shares @ [over_guessing @ density, np.ones(people), favouring]).sum() + prior

    best = optimize.minimize(lambda x: -log_posterior(x), [*grid.mean(axis=0), -1, -1, 0, -2, -3]).x
    (covariance, shares, density), fitted = unpacked(best), analysis.fitted
    population, errors = fitted.marginal.population, np.linalg.norm(fitted.scoring.uncertainty_root, axis=1)
    assert (np.abs(population.means[0] - best[:2]) < 0.2 * errors[:2]).all()
    assert np.sqrt(np.diag(population.covariances[0])) == pytest.approx(np.sqrt(np.diag(covariance)), rel=0.05)
    assert fitted.marginal.shares[0] == pytest.approx(shares, abs=0.005)
    evidence = over_guessing @ density
    learning = shares[0] * evidence / (shares @ [evidence, np.ones(people), favouring])
    assert analysis.not_learning() == pytest.approx(1 - learning, abs=0.03)
    learners = evidence > 1
    exact = over_guessing @ (density * alpha) / evidence
    sds = np.sqrt(over_guessing @ (density * alpha**2) / evidence - exact**2)
    missed_by = (analysis.imputed(("alpha",)).means[:, 0] - exact) / sds  # it takes each posterior as normal
    assert np.abs(missed_by[learners]).max() < 0.25


def test_the_likelihood_at_nodes_has_the_four_digits_of_a_rough_kernel():
    random, likelihood = np.random.default_rng(0), likelihood_of("rw_softmax", ONE_STIMULUS)
    fields = likelihood.layout.pack(choosing(random, np.full(5, 0.4), trials=200))
    means, roots, nodes = random.normal(size=(5, 2)), random.normal(0, 0.5, (5, 2, 2)), random.normal(size=(2, 48))
    exact = likelihood.at(fields, means + (roots @ nodes).transpose(2, 0, 1))
    assert likelihood.around(fields, means, roots, nodes) == pytest.approx(exact.T, rel=1e-4)


@pytest.fixture(scope="module")
def fitted():
    """Two groups, a covariate and two sessions. Some guess in one session or both, and one person misses one."""
    random, people = np.random.default_rng(1), np.arange(24)
    alpha = beta_distributed(random, 0.4, 0.15, 24)
    sessions = {
        "pre": choosing(random, alpha, people % 6 == 0, 40),
        "post": choosing(random, alpha, people % 4 == 0, 40),
    }
    sessions["post"] = sessions["post"].scored_within(people[:, None] != 5)
    data = StudyData(sessions, ("a",) * 10 + ("b",) * 14, {"trait": random.normal(size=24)})
    return HierarchicalAnalysis.of(likelihood_of("rw_softmax", ONE_STIMULUS), data).fitted


def moved(fitted, step):
    """The same sites under a population that is a step away."""
    at = fitted.marginal
    marginal = Marginal.of(fitted.study.by_pattern(), fitted.scoring.moved(step), at.predictors, at.patterns)
    return replace(fitted, scoring=Scoring(marginal))


def slopes(function, fitted, directions):
    differences = [function(moved(fitted, STEP * each)) - function(moved(fitted, -STEP * each)) for each in directions]
    return np.stack(differences, axis=-1) / (2 * STEP)


def test_the_gradient_is_the_log_posteriors(fitted):
    size = len(fitted.scoring.gradient)
    away = moved(fitted, np.random.default_rng(0).normal(0, 0.1, size))
    expected = slopes(lambda each: each.marginal.log_posterior, away, np.eye(size))
    assert np.abs(expected).max() > 1 and away.scoring.gradient == pytest.approx(expected, abs=1e-5)


def test_the_sensitivities_are_the_imputed_values_derivatives(fitted):
    mixes = np.random.default_rng(0).normal(size=(len(fitted.scoring.gradient), 6))
    directions = (fitted.scoring.error_root @ mixes).T

    def learners(each):
        return imputation.of_learners(each, [lambda rows: rows[:, each.study.likelihood.quantities.index("alpha")]])

    of_weights = slopes(lambda each: learners(each).weights, fitted, directions)
    assert learners(fitted).weight_sensitivity @ mixes == pytest.approx(of_weights, abs=1e-5)
    of_sums = slopes(lambda each: learners(each).weights[:, None] * learners(each).means, fitted, directions)
    missed_by = learners(fitted).sensitivity @ mixes - of_sums  # both are integrals over a few nodes
    assert np.linalg.norm(missed_by) < 0.02 * np.linalg.norm(of_sums)
    of_chances = slopes(lambda each: imputation.of_not_learning(each).means, fitted, directions)
    assert imputation.of_not_learning(fitted).sensitivity @ mixes == pytest.approx(of_chances, abs=1e-5)


def test_with_near_perfect_measurement_the_tests_are_those_of_the_learners_true_values():
    random, first, learns = np.random.default_rng(2), np.arange(40) < 15, np.arange(40) >= 3
    alpha = np.where(first, beta_distributed(random, 0.3, 0.15, 40), beta_distributed(random, 0.4, 0.05, 40))
    responses = (1 - (1 - alpha[:, None]) ** np.arange(20)) * learns[:, None] + random.normal(0, 0.002, (40, 20))
    trials = as_trials(np.zeros((40, 20), int), np.ones((40, 20)), responses)
    model = setup_of(one_model("rw", fitting={"w0": 0, "intercept": 0, "slope": 1, "sd": 0.002})).models["m"]
    data = StudyData({"": trials}, tuple(np.where(first, "a", "b").tolist()))
    analysis = HierarchicalAnalysis.of(Likelihood.of(model.settled(TWO_CUES.facts), TWO_CUES), data)
    a, b = alpha[first & learns], alpha[~first]
    expected = {
        Effect(("alpha",), ("a", "b")): stats.ttest_ind(a, b, equal_var=False),
        Effect(("log(alpha)",), ("a", "b")): stats.ttest_ind(np.log(a), np.log(b), equal_var=False),
        Effect(("alpha",), ("a",), null=0.2): stats.ttest_1samp(a, 0.2),
    }
    for effect, test in expected.items():
        found = analysis.statistics(effect)
        assert [found.statistic[0], found.df[0]] == pytest.approx([test.statistic, test.df], rel=0.02)


def test_people_who_learn_weakly_and_respond_much_alike_are_learners_and_not_outliers():
    random = np.random.default_rng(0)
    cues, outcomes, responses = conditioning(random, np.full(40, 0.3), np.zeros(40, bool))
    responses += random.normal(0, 2, responses.shape)
    standardised = 0.3 + 0.3 * stats.zscore(responses, axis=1)
    data = StudyData({"": as_trials(cues, outcomes, standardised)}, ("everyone",) * 40)
    analysis = HierarchicalAnalysis.of(likelihood_of("rw", TWO_CUES), data)
    slope = analysis.statistics(Effect(("slope",)))
    assert analysis.not_learning().mean() < 0.25
    assert slope.estimate[0] == pytest.approx(0.3 / responses.std(), abs=3 * slope.error[0]) and slope.error[0] < 0.05
