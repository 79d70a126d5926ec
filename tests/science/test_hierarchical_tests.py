"""The hierarchical test keeps its level and its power among guessers, unequal spreads and small groups.

Most studies are simulated in plain NumPy, and go through the analysis that `fit` calls. The reference powers are those
of a likelihood-ratio test in a mixture that is fitted by quadrature.
"""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from scipy import special

import bayesdesign as bd
from bayesdesign.analysis.data import StudyData
from bayesdesign.analysis.effects import NON_LEARNERS, Effect
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.analysis.rules import SignificanceTest, holm
from bayesdesign.files.scenarios import read_scenario
from bayesdesign.fitting.exploratory import effects_on
from bayesdesign.inference.population.likelihood import Likelihood
from tests.helpers import normal, one_model, score, setup_of
from tests.studies import ONE_STIMULUS, TWO_CUES, as_trials, careless_raters, choosing, key_pressers, likelihood_of
from tests.textbook.simulators import beta_distributed, conditioning

pytestmark = pytest.mark.slow

STUDIES = 1000
MOST_FALSE, MOST_FAILED, POWER_MARGIN = 0.07, 0.01, 0.04
USUAL = (0.38, 0.15)  # alpha's mean and SD
CHOICES, CONDITIONING = ("rw_softmax", ONE_STIMULUS), ("rw", TWO_CUES)
DIFFERENCE = Effect(("alpha",), groups=("a", "b"))


def in_groups(trials, names="ab"):
    return StudyData({"": trials}, tuple(np.repeat(list(names), len(trials) // len(names)).tolist()))


def two_groups(random, size, first=USUAL, second=USUAL, guessers=(0, 0)):
    alpha = np.concatenate([beta_distributed(random, *each, size) for each in (first, second)])
    return in_groups(choosing(random, alpha, np.concatenate([np.arange(size) < count for count in guessers])))


def unequal_logit_spreads(random):
    return in_groups(choosing(random, special.expit(random.normal(-0.5, np.repeat([0.3, 1.5], 60)))))


def guessers_with_symptoms(random):
    guesses = np.arange(100) < 15
    trials = choosing(random, beta_distributed(random, *USUAL, 100), guesses)
    return StudyData({"": trials}, ("everyone",) * 100, {"symptoms": random.normal(1.2 * guesses)})


def rare_diagnosis(random):
    """As a covariate. The fifth who have it differ far more from each other, around the same mean."""
    has_it = np.arange(60) < 12
    trials = choosing(random, beta_distributed(random, 0.45, np.where(has_it, 0.2, 0.08), 60))
    return StudyData({"": trials}, ("everyone",) * 60, {"diagnosis": 1.0 * has_it})


def conditioned(random, people=60, non_learners=8, names="ab"):
    alpha = beta_distributed(random, *USUAL, people)
    return in_groups(as_trials(*conditioning(random, alpha, np.arange(people) < non_learners)), names)


def eight_outliers(random, trials, size, **habit):
    return in_groups(trials(random, beta_distributed(random, *USUAL, 2 * size), 8, **habit))


def p_values(model, study, effects, studies=STUDIES):
    """Studies x effects."""
    random, likelihood = np.random.default_rng(0), likelihood_of(*model)
    analyses = (HierarchicalAnalysis.of(likelihood, study(random)) for _ in range(studies))
    return np.array([[SignificanceTest().p(each.statistics(effect))[0] for effect in effects] for each in analyses])


def share_significant(case, p):
    print(f"{case}: {np.mean(p <= 0.05):.1%} significant, {np.isnan(p).mean():.1%} failed")
    assert np.isnan(p).mean() <= MOST_FAILED
    return np.mean(p <= 0.05)


NO_EFFECT = {
    "guessers in one group": (CHOICES, partial(two_groups, size=40, guessers=(10, 0)), DIFFERENCE),
    "unequal spreads": (CHOICES, partial(two_groups, size=100, first=(0.25, 0.07), second=(0.25, 0.2)), DIFFERENCE),
    "high rates": (CHOICES, partial(two_groups, size=60, first=(0.7, 0.06), second=(0.7, 0.22)), DIFFERENCE),
    "equal logit means": (CHOICES, unequal_logit_spreads, Effect(("logit(alpha)",), groups=("a", "b"))),
    "guessers with symptoms": (CHOICES, guessers_with_symptoms, Effect(("alpha",), covariate="symptoms")),
    "a rare diagnosis with a wider spread": (CHOICES, rare_diagnosis, Effect(("alpha",), covariate="diagnosis")),
    "conditioning with non-learners in one group": (CONDITIONING, conditioned, DIFFERENCE),
    "high raters": (CONDITIONING, partial(eight_outliers, trials=careless_raters, size=30, level=1), DIFFERENCE),
    "noisy raters": (CONDITIONING, partial(eight_outliers, trials=careless_raters, size=30, noise=0.7), DIFFERENCE),
    "favourite keys": (CHOICES, partial(eight_outliers, trials=key_pressers, size=40), DIFFERENCE),
}


@pytest.mark.parametrize("case", NO_EFFECT)
@pytest.mark.core_cases("guessers in one group", "unequal spreads", "guessers with symptoms")
def test_the_level_holds(case):
    model, study, effect = NO_EFFECT[case]
    assert share_significant(case, p_values(model, study, [effect])) <= MOST_FALSE


@pytest.mark.parametrize("studies", [200, STUDIES])
@pytest.mark.core_cases("200")
def test_three_groups_by_five_parameters_rarely_give_any_claim(studies):
    names = list(likelihood_of(*CONDITIONING).scales)
    effects = effects_on([(name,) for name in (*names, NON_LEARNERS)], Counter("abc" * 15))
    p = p_values(CONDITIONING, partial(conditioned, people=45, non_learners=0, names="abc"), effects, studies)
    assert len(names) == 5 and share_significant("any claim", holm(p).min(axis=1)) <= MOST_FALSE


@pytest.mark.parametrize(("guessers", "reference"), [(6, 0.645), (0, 0.724)])
@pytest.mark.core_cases("6-0.645")
def test_the_power_is_the_references(guessers, reference):
    study = partial(two_groups, size=40, first=(0.45, 0.15), second=(0.35, 0.15), guessers=(guessers, guessers))
    power = share_significant(f"{guessers} guessers a group", p_values(CHOICES, study, [DIFFERENCE]))
    assert power >= reference - POWER_MARGIN


def test_a_plans_power_is_the_references():
    goal = read_scenario("group_power").scenario.goals["hierarchical"].document()
    found = bd.evaluate("group_power", set={"goals": {"g": goal}, "simulations": STUDIES}).designs["task"]["g"]
    print(f"group_power: {found['value']:.1%}, false positives {found['false_positive_rate']['value']:.1%}")
    assert found["value"] >= 0.689 - POWER_MARGIN and found["false_positive_rate"]["value"] <= MOST_FALSE


def test_the_level_holds_in_a_plan_with_groups_of_ten():
    task = {"reversal": {"trials": 140, "reverse_every": 20, "reward_probability": 0.8}}
    scenario = one_model("rw_softmax", task, sampling={"alpha": normal(*USUAL), "beta": normal(5, 1.5)})
    groups = {"a": {"participants": 10}, "b": {"participants": 10}}
    found = score(scenario, {"type": "group_difference", "parameter": "alpha", "groups": groups}, simulations=STUDIES)
    print(f"groups of ten: {found['false_positive_rate']['value']:.1%} significant, {found['undefined']} failed")
    assert found["false_positive_rate"]["value"] <= MOST_FALSE and found["undefined"] <= MOST_FAILED * STUDIES


def test_a_large_noisy_study_of_skin_conductance_has_intervals_around_its_true_effect():
    """With 600 people and six parameters, an error that everyone's integrals shared would collapse the spreads."""
    random, model = np.random.default_rng(0), setup_of(one_model("rw", response="scr")).models["m"]
    likelihood = Likelihood.of(model.settled(TWO_CUES.facts), TWO_CUES)
    for _ in range(3):
        alpha = np.concatenate([beta_distributed(random, mean, 0.12, 300) for mean in (0.38, 0.2)])
        cues, outcomes, clear = conditioning(random, alpha, np.zeros(600, bool))
        responses = np.maximum(random.normal(clear * np.exp(-0.03 * np.arange(60)), 1), 0)
        analysis = HierarchicalAnalysis.of(likelihood, in_groups(as_trials(cues, outcomes, responses)))
        found = analysis.statistics(DIFFERENCE)
        assert abs(found.estimate[0] - 0.18) < 2.58 * found.error[0]
        assert np.linalg.eigvalsh(analysis.fitted.marginal.population.covariances).min() > 1e-4
