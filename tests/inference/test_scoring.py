"""The information of a population."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from bayesdesign.inference.population.scoring import LEAST_INFORMATION, inverse_root


@given(st.integers(0, 10_000), st.sampled_from([0.5, 0.94, 0.96, 1.5]))
def test_the_errors_are_those_of_the_information_that_is_left_but_never_too_little(seed, most_lost):
    random = np.random.default_rng(seed)
    root = linalg.cholesky(stats.wishart.rvs(10, np.eye(5), random_state=random), lower=True)
    axes, shares = root @ stats.ortho_group.rvs(5, random_state=random), np.linspace(0, most_lost, 5)
    found = inverse_root(axes @ axes.T, axes * shares @ axes.T)
    assert found @ found.T == pytest.approx(linalg.inv(axes * np.maximum(1 - shares, LEAST_INFORMATION) @ axes.T))
