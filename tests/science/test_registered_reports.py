"""Planned studies give the textbook's figures under near-perfect measurement, and keep their promises under noise.

The textbook's figures are from the noncentral t and F distributions, Lan and DeMets's spending, and simulated JZS Bayes
factors. Sizes are people a group. The noisy studies are simulated in plain NumPy, and analysed as `fit` does.
"""

import numpy as np
import pytest
from scipy import special, stats

import bayesdesign as bd
from bayesdesign.analysis.data import StudyData
from bayesdesign.analysis.hierarchical import HierarchicalAnalysis
from bayesdesign.analysis.rules import EFFECT, NO_EFFECT
from bayesdesign.analysis.statistics import Statistics
from tests.helpers import normal, one_model, score, setup_of, within
from tests.planned import groups_of, hypothesis, planned
from tests.studies import ONE_STIMULUS, choosing, likelihood_of

pytestmark = pytest.mark.slow

CLEAR_STUDIES, NOISY_STUDIES = 2000, 600
POINTS, OF_SIZE, MOST_FALSE = 0.03, 0.05, 0.07


def moved(d, **cell):
    return {"effects": [{"parameter": "alpha", "group": "a", "d": d} | cell]}


def two_groups(size, d, **settings):
    return groups_of(a=size, b=size) | moved(d) | settings


def scored(study, goal):
    return score(planned(study, g=goal), simulations=CLEAR_STUDIES)


def check_share(what, found, textbook):
    print(f"{what}: {found['value']:.1%}, and the textbook has {textbook:.1%}")
    assert found["value"] == pytest.approx(textbook, abs=POINTS)


def check_size(what, found, textbook):
    print(f"{what}: {found:.3g}, and the textbook has {textbook}")
    assert found == pytest.approx(textbook, rel=OF_SIZE)


@pytest.mark.parametrize(
    ("study", "goal", "unknown", "unit", "textbook"),
    [
        (two_groups(70, 0.5), hypothesis("a - b"), "participants", 0.5, 85.0),
        (two_groups(50, 0.5), hypothesis("a - b"), "effect", 0.5, 0.655),
        (groups_of(a=70, b=70), hypothesis("a - b", equivalence={"d": 0.5}), "participants", 0.5, 87.3),
    ],
    ids=["people", "smallest effect", "people for equivalence"],
)
def test_solving_for_90_percent_power(study, goal, unknown, unit, textbook):
    settings = {"simulations": CLEAR_STUDIES, "solve": {"for": unknown, "power": 0.9}}
    check_size(unknown, unit * bd.run(planned(study, g=goal) | settings)["solution"][unknown], textbook)


def test_an_omnibus_test_of_three_groups():
    found = scored(groups_of(a=40, b=40, c=40) | moved(0.6), hypothesis("group", test="hierarchical"))
    check_share("omnibus", found, 0.788)


def test_an_interaction_of_groups_and_sessions():
    study = groups_of(a=40, b=40) | moved(0.5, session="y") | {"sessions": ["x", "y"], "stability": 0.6}
    check_share("interaction", scored(study, hypothesis("group:session")), 0.695)


@pytest.mark.parametrize(
    ("spending", "most", "power", "expected"), [("pocock", 94, 0.898, 65.9), ("obrien_fleming", 86, 0.905, 75.7)]
)
def test_two_looks(spending, most, power, expected):
    found = scored(two_groups(most, 0.5, looks=2, spending=spending), hypothesis("a - b"))
    check_size("expected size", found["expected_participants"]["value"] / 2, expected)
    check_share(spending, found, power)


@pytest.mark.further
def test_a_bayes_factor():
    found = scored(two_groups(50, 0.5), hypothesis("a - b", alternative="greater", bayes_factor=6, test="hierarchical"))
    check_share("effect", found["decisions"]["effect"], 0.514)
    check_share("no effect under the null", found["under_null"]["decisions"]["no_effect"], 0.37)


def test_a_sequential_bayes_factor():
    study = two_groups(100, 0.5, looks={"from": 40, "every": 20})
    found = scored(study, hypothesis("a - b", alternative="greater", bayes_factor=10))
    null = found["under_null"]
    check_share("effect", found["decisions"]["effect"], 0.838)
    check_size("expected size", found["expected_participants"]["value"] / 2, 59.4)
    check_share("effect under the null", null["decisions"]["effect"], 0.018)
    check_share("no effect under the null", null["decisions"]["no_effect"], 0.338)  # 26% at the last look alone
    check_size("expected size under the null", null["expected_participants"]["value"] / 2, 87.8)


MEAN, SD, GUESSERS, STABILITY = 0.4, 0.12, 0.1, 0.6
NOISY = one_model(
    "rw_softmax",
    {"reversal": {"trials": 140, "reverse_every": 20, "reward_probability": 0.8}},
    sampling={"alpha": {"dist": "Beta", "mu": MEAN, "sigma": SD}, "beta": normal(5, 1.5)},
) | {"measurement": {"non_learners": GUESSERS}}


def noisy_study(random, size, d):
    """``d`` is groups x sessions: how many SDs each cell's mean lies above the usual one. Groups take turns."""
    groups, sessions = np.shape(d)
    means = np.tile(MEAN + SD * np.array(d), (size, 1))
    lasting, passing = random.normal(size=(len(means), 1)), random.normal(size=means.shape)
    ranks = special.ndtr(np.sqrt(STABILITY) * lasting + np.sqrt(1 - STABILITY) * passing)
    concentration = means * (1 - means) / SD**2 - 1
    alpha = stats.beta.ppf(ranks, means * concentration, (1 - means) * concentration)
    guesses = random.random(len(means)) < GUESSERS
    trials = {name: choosing(random, own, guesses) for name, own in zip("xy" if sessions > 1 else [""], alpha.T)}
    return StudyData(trials, tuple("abc"[:groups] * size))


def share_deciding(decision, study, goal, d):
    """The share of independently simulated studies in which the scenario's plan makes a decision."""
    setup = setup_of(planned(study, NOISY, g=goal | {"test": "hierarchical"}))
    family, likelihood = setup.scenario.goals["g"].family, likelihood_of("rw_softmax", ONE_STIMULUS)
    plan, random = family.analysis_plan(setup.models, ONE_STIMULUS, GUESSERS), np.random.default_rng(0)
    effect, numbers = plan.hypotheses[0].effect, []
    for _ in range(NOISY_STUDIES):
        data = noisy_study(random, family.study.group_sizes[0], d)
        looks = (data.only(np.arange(len(data.groups)) < size) for size in family.study.look_sizes)
        numbers.append([HierarchicalAnalysis.of(likelihood, each).statistics(effect).numbers()[0] for each in looks])
    decided = plan.decide([Statistics(*np.transpose(numbers), effect.terms)])
    return float(np.mean(decided.decisions[0, -1] == decision))


def test_a_solved_size_has_its_power_with_noisy_choices_and_guessers():
    goal = hypothesis("a - b", test="hierarchical")
    settings = {"simulations": NOISY_STUDIES, "solve": {"for": "participants", "power": 0.9}}
    people = bd.run(planned(two_groups(40, 1), NOISY, g=goal) | settings)["solution"]["participants"]
    power = share_deciding(EFFECT, two_groups(people // 2, 1), goal, [[1], [0]])
    print(f"{people} people were promised 90%, and had {power:.1%}")
    assert power == pytest.approx(0.9, abs=2.58 * np.sqrt(2 * 0.9 * 0.1 / NOISY_STUDIES))  # both are simulated


TWICE = {"sessions": ["x", "y"], "stability": STABILITY}
NULLS = {
    "omnibus": (EFFECT, groups_of(a=30, b=30, c=30), hypothesis("group"), [[0], [0], [0]]),
    "interaction": (EFFECT, groups_of(a=30, b=30) | TWICE, hypothesis("group:session"), [[0.5, 1], [0, 0.5]]),
    "equivalence": (NO_EFFECT, groups_of(a=60, b=60), hypothesis("a - b", equivalence={"d": 0.8}), [[0.8], [0]]),
    "three looks": (EFFECT, two_groups(45, 0, looks=3, spending="pocock"), hypothesis("a - b"), [[0], [0]]),
}


@pytest.mark.parametrize("case", NULLS)
@pytest.mark.core_cases("omnibus")
def test_the_level_holds_with_noisy_choices_and_guessers(case):
    rate = share_deciding(*NULLS[case])
    print(f"{case}: {rate:.1%} false claims")
    assert rate <= MOST_FALSE


def test_a_mean_keeps_its_level_when_a_covariate_predicts_it():
    """An error that took the sample's average age as the population's would give about 14%."""
    model = one_model("rw", {"notation": "12A+ | 12A-"}, sampling={"alpha": normal(0.4, 0.1), "sd": 0.1})
    study = {"participants": 40, "covariates": {"age": {"alpha": 0.7}}}
    goal = hypothesis(None, against=0.4, test="hierarchical")
    found = score(planned(study, model, g=goal), simulations=300, analysis={"check_fit": False})
    assert within(found["false_positive_rate"], 0.05)
