"""The smallest detectable effects, against the noncentral t and F, and against a simulation of those very effects."""

import numpy as np
import pytest
from scipy import optimize, stats

from bayesdesign.goals.base.detectable import Slope
from tests.helpers import normal, one_model, score
from tests.planned import CLEAR, groups_of, hypothesis, planned, with_noise


def found(rest, d, simulations, groups=None, effect="a - b", **settings):
    study = (groups or groups_of(a=30, b=30)) | {"effects": [{"parameter": "alpha", "group": "a", "d": d}]}
    return score(planned(study, rest, g=hypothesis(effect, **settings)), simulations=simulations)


def textbook(power_of, wanted):
    return optimize.brentq(lambda effect: power_of(effect) - wanted, 0.1, 2)


def t_power(effect):
    return stats.nct.sf(stats.t.ppf(0.975, 58), 58, effect * np.sqrt(15))


@pytest.mark.parametrize(("d", "settings"), [(0, {}), (-0.3, {}), (1.5, {}), (-0.8, {"sign": "negative"})])
def test_with_clear_measurement_they_are_the_t_tests(d, settings):
    result = found(CLEAR, d, 400, **settings)
    for each in result["detectable"]:
        low, high = each["interval"]
        assert each["d"] == pytest.approx(textbook(t_power, each["power"]), rel=0.05)
        assert low < each["by"] < high < 1.15 * low


@pytest.mark.parametrize("d", [0.3, pytest.param(2, marks=pytest.mark.slow)])
def test_an_omnibus_tests_are_those_of_the_noncentral_f(d):
    def power(effect):
        return stats.ncf.sf(stats.f.ppf(0.95, 2, 87), 2, 87, effect**2 * 20)

    for each in found(CLEAR, d, 1000, groups_of(a=30, b=30, c=30), "group")["detectable"]:
        assert each["d"] == pytest.approx(textbook(power, each["power"]), rel=0.08)


def test_with_noisy_measurement_a_study_of_that_effect_has_that_power():
    smallest = found(with_noise(0.15), 0, 600)["detectable"][0]
    assert found(with_noise(0.15), smallest["d"], 600)["value"] == pytest.approx(smallest["power"], abs=0.07)


def found_in_a_small_hierarchical_study(d, alpha):
    design = {"reversal": {"trials": 40, "reverse_every": 20, "reward_probability": 0.8}}
    rest = one_model("rw_softmax", design, sampling={"alpha": alpha, "beta": normal(5, 1.5)})
    return found(rest, d, 400, groups_of(a=15, b=15), test="hierarchical")


@pytest.mark.slow
def test_so_has_a_small_hierarchical_study_that_declares_no_effect():
    smallest = found_in_a_small_hierarchical_study(0, normal(0.4, 0.15))["detectable"][0]
    confirmed = found_in_a_small_hierarchical_study(smallest["d"], normal(0.4, 0.15))
    assert confirmed["value"] == pytest.approx(smallest["power"], abs=0.07)


@pytest.mark.slow
def test_a_power_is_not_promised_where_people_would_pile_up_at_a_bound():
    alpha = {"dist": "Beta", "mu": 0.4, "sigma": 0.15}
    assert found_in_a_small_hierarchical_study(-2.3, alpha)["value"] < 0.8
    assert found_in_a_small_hierarchical_study(-1.9, alpha)["detectable"][1]["by"] is None


def test_none_are_given_if_the_data_say_nothing_about_the_parameter():
    assert "detectable" not in found(with_noise(20), 0, 100)


@pytest.mark.slow
def test_an_effect_that_the_parameters_range_cannot_hold_is_out_of_reach():
    smallest = found(with_noise(0.6), 0, 4000, groups_of(a=4, b=4))["detectable"]
    assert [each["by"] for each in smallest] == [None] * 3


@pytest.mark.parametrize("effect", [0, 0.3])
def test_an_estimate_that_is_shrunk_by_half_needs_twice_the_effect(effect):
    random, error = np.random.default_rng(0), 0.05
    in_samples = random.normal(effect, 0.1, 5000)
    statistics = (in_samples / 2 + random.normal(0, 0.03, 5000)) / error
    assert 1 / Slope.of_t(statistics, in_samples).value == pytest.approx(2 * error, rel=0.03)
