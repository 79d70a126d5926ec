"""Stand-in studies, which extrapolate a plan's simulations."""

import numpy as np
import pytest
from scipy import linalg

from bayesdesign.analysis.statistics import Statistics
from bayesdesign.goals.base.extrapolation import Extrapolation


@pytest.mark.parametrize("hypotheses", [2, 3])
def test_their_correlation_has_the_one_root_that_no_rounding_can_turn(hypotheses):
    random, ones = np.random.default_rng(0), np.ones((1, 50))
    statistics = random.normal(size=(hypotheses, hypotheses)) @ random.normal(size=(hypotheses, 50))
    found = [Statistics(each[None], ones, each[None], 30 * ones, spread=ones) for each in statistics]
    root = Extrapolation.of(None, found, effects_vary=False).correlation_root
    assert root == pytest.approx(linalg.sqrtm(np.corrcoef(statistics)))
