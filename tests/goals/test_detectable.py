"""The smallest detectable effects, against the noncentral t and against a simulation of those very effects."""

import numpy as np
import pytest
from scipy import optimize, stats

from bayesdesign.goals.base.extrapolation import effect_per_shift
from tests.helpers import score
from tests.planned import CLEAR, groups_of, hypothesis, planned, with_noise


def found(rest, d, simulations):
    study = groups_of(a=30, b=30) | {"effects": [{"parameter": "alpha", "group": "a", "d": d}]}
    return score(planned(study, rest, g=hypothesis("a - b")), simulations=simulations)


@pytest.mark.parametrize("d", [0, -0.3, 1.5])
def test_with_clear_measurement_they_are_the_t_tests(d):
    def power(effect):
        return stats.nct.sf(stats.t.ppf(0.975, 58), 58, effect * np.sqrt(15))

    for each in found(CLEAR, d, 300)["detectable"]:
        textbook = optimize.brentq(lambda effect, each=each: power(effect) - each["power"], 0.1, 2)
        assert each["d"] == pytest.approx(textbook, rel=0.05)


def test_with_noisy_measurement_a_study_of_that_effect_has_that_power():
    smallest = found(with_noise(0.15), 0, 600)["detectable"][0]
    assert found(with_noise(0.15), smallest["d"], 600)["value"] == pytest.approx(smallest["power"], abs=0.07)


def test_none_are_given_if_the_data_say_nothing_about_the_parameter():
    assert "detectable" not in found(with_noise(20), 0, 100)


@pytest.mark.parametrize("effect", [0, 0.3])
def test_an_estimate_that_is_shrunk_by_half_needs_twice_the_effect(effect):
    random, error = np.random.default_rng(0), 0.05
    in_samples = random.normal(effect, 0.1, 5000)
    statistics = (in_samples / 2 + random.normal(0, 0.03, 5000)) / error
    assert effect_per_shift(statistics, in_samples) == pytest.approx(2 * error, rel=0.03)
