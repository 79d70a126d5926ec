"""Populations whose mean is moved."""

import numpy as np
import pytest

from bayesdesign.analysis.quantity import everyone
from tests.helpers import one_model, setup_of
from tests.planned import groups_of, hypothesis, planned


def learning_rates(by):
    design = {"reversal": {"trials": 40, "reverse_every": 20, "reward_probability": 0.8}}
    rest = one_model("rw_softmax", design, sampling={"alpha": {"dist": "Beta", "mu": 0.4, "sigma": 0.15}})
    study = groups_of(a=15, b=15) | {"effects": [{"parameter": "alpha", "group": "a", "by": by}]}
    setup = setup_of(planned(study, rest, g=hypothesis("a - b")))
    (design,) = setup.scenario.designs.values()
    moved = setup.evaluators(setup.schedule(design).task, ["g"], 1, 0)["g"].declared.arms[0].generators[0]
    return everyone(moved.sampling)[:, moved.names.index("alpha")]


def test_the_sd_is_kept_until_a_bound_is_near_and_then_shrinks_without_a_jump():
    means = np.linspace(0.12, 0.02, 11)
    moved = np.array([learning_rates(mean - 0.4) for mean in means])
    sds = moved.std(axis=1)
    assert moved.mean(axis=1) == pytest.approx(means, abs=1e-3)
    assert sds[0] == pytest.approx(0.15, abs=1e-3)
    assert np.diff(sds).max() < 1e-3 and np.diff(sds).min() > -0.03
