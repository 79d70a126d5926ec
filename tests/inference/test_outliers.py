"""People who rate at random or favour a key are non-learners, and leave the learners' population alone."""

from functools import partial

import numpy as np
import pytest
from scipy import integrate, stats

from bayesdesign.analysis.data import StudyData
from bayesdesign.analysis.effects import Effect
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.inference.links import Link
from bayesdesign.inference.population.fit import fit_population
from bayesdesign.inference.population.gibbs import Chains
from bayesdesign.inference.population.likelihood import Likelihood
from bayesdesign.inference.population.mixture import Predictors
from bayesdesign.inference.population.study import StudySites
from bayesdesign.model.trials import Task
from tests.helpers import STOCK, normal, one_model, setup_of
from tests.studies import ONE_STIMULUS, TWO_CUES, as_trials, careless_raters, key_pressers, likelihood_of
from tests.textbook.simulators import beta_distributed

CHOICES, CONDITIONING = ("rw_softmax", ONE_STIMULUS), ("rw", TWO_CUES)
HABITS = {
    "middle ratings": (CONDITIONING, partial(careless_raters, level=0.7)),
    "high ratings": (CONDITIONING, partial(careless_raters, level=1)),
    "noisy ratings": (CONDITIONING, partial(careless_raters, noise=0.7)),
    "one rating": (CONDITIONING, partial(careless_raters, noise=0)),
    "a favourite key": (CHOICES, partial(key_pressers, share=0.75)),
    "one key": (CHOICES, partial(key_pressers, share=1)),
}


def sites_of(likelihood, trials):
    return StudySites.of(likelihood, [trials], np.ones((1, len(trials)), bool))


@pytest.mark.parametrize("habit", HABITS)
def test_a_difference_is_as_if_the_outliers_had_been_left_out(habit):
    random, (model, people) = np.random.default_rng(0), HABITS[habit]
    trials, groups = people(random, beta_distributed(random, 0.38, 0.15, 60), 8), ("a",) * 30 + ("b",) * 30
    everyone, learners = (
        HierarchicalAnalysis.of(likelihood_of(*model), StudyData({"": trials[first:]}, groups[first:]))
        for first in (0, 8)
    )
    assert everyone.not_learning()[:8].min() > 0.5
    assert everyone.not_learning()[8:].mean() < 0.05  # a very slow learner looks like a guesser
    found, expected = (each.statistics(Effect(("alpha",), groups=("a", "b"))) for each in (everyone, learners))
    assert found.estimate == pytest.approx(expected.estimate, abs=0.2 * expected.error[0])
    assert found.error == pytest.approx(expected.error, rel=0.1)


def test_one_careless_rater_leaves_a_small_pilots_spreads_alone():
    random = np.random.default_rng(0)
    trials = careless_raters(random, beta_distributed(random, 0.38, 0.1, 14), 1)
    likelihood = Likelihood.of(STOCK["rw"].settled(TWO_CUES.facts), TWO_CUES, Link)

    def draws(trials):
        chains = Chains(fit_population(sites_of(likelihood, trials), Predictors.one_group(len(trials))), 8, seed=0)
        chains.run(1, 100)
        return chains.run(500)

    everyone, learners = draws(trials), draws(trials[1:])
    assert everyone.not_learning[..., 0].mean() > 0.5
    assert np.median(everyone.sds, axis=(0, 1)) == pytest.approx(np.median(learners.sds, axis=(0, 1)), rel=0.2)


def test_the_evidence_for_a_level_of_ones_own_is_the_integral_over_its_prior():
    fitting = {"w0": 0, "slope": 1, "sd": 0.3, "intercept": normal(0, 2)}
    model = setup_of(one_model("rw", fitting=fitting)).models["m"]
    trials = careless_raters(np.random.default_rng(0), np.full(3, 0.3), 3)
    outliers = sites_of(Likelihood.of(model.settled(TWO_CUES.facts), TWO_CUES), trials).outliers
    exact = stats.multivariate_normal(np.zeros(60), 0.3**2 * np.eye(60) + 2**2).logpdf(trials.response)
    assert outliers.under_fitting_priors == pytest.approx(exact, abs=0.01)


def test_the_evidence_for_a_favourite_among_three_is_the_integral_over_its_share():
    random, task = np.random.default_rng(0), Task.choice(1, 3)
    choices = random.choice(3, size=(2, 40), p=[0.15, 0.7, 0.15])
    study = sites_of(likelihood_of("rw_softmax", task), as_trials(0 * choices, 1.0 * (choices == 0), 1.0 * choices))

    def likelihood(angle, counts):
        share = np.sin(angle)
        return np.mean(((1 + 2 * share) / 3) ** counts * ((1 - share) / 3) ** (40 - counts)) * 2 / np.pi

    exact = [integrate.quad(likelihood, 0, np.pi / 2, (np.bincount(own, minlength=3),), epsabs=0)[0] for own in choices]
    assert study.as_outlier == pytest.approx(np.log(exact), abs=0.01)
