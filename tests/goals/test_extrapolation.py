"""Stand-in studies, which extrapolate a plan's simulations."""

import numpy as np
import pytest
from scipy import linalg, stats

from bayesdesign.analysis.statistics import Statistics
from bayesdesign.goals.base.extrapolation import Extrapolation
from tests.helpers import score
from tests.planned import CLEAR, groups_of, hypothesis, planned


@pytest.mark.parametrize("hypotheses", [2, 3])
def test_their_correlation_has_the_one_root_that_no_rounding_can_turn(hypotheses):
    random, ones = np.random.default_rng(0), np.ones((1, 50))
    statistics = random.normal(size=(hypotheses, hypotheses)) @ random.normal(size=(hypotheses, 50))
    found = [Statistics(each[None], ones, each[None], 30 * ones, spread=ones) for each in statistics]
    root = Extrapolation.of(None, found, effects_vary=False).correlation_root
    assert root == pytest.approx(linalg.sqrtm(np.corrcoef(statistics)))


def test_a_small_studys_curve_has_the_skew_of_the_noncentral_t():
    study = groups_of(a=8, b=8) | {"effects": [{"parameter": "alpha", "group": "a", "d": 2}]}
    curve = score(planned(study, CLEAR, g=hypothesis("a - b")), simulations=1500)["curve"]
    people = np.array(curve["participants"])
    expected = stats.nct.sf(stats.t.ppf(0.975, people - 2), people - 2, np.sqrt(people))
    assert curve["power"] == pytest.approx(expected, abs=0.02)
