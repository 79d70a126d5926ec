"""The control variate assumes that the effect in people's true values has the declared mean and its own error."""

import numpy as np
import pytest

import bayesdesign as bd
from bayesdesign.goals.base import hypothesis_evaluator
from bayesdesign.goals.base.control_variates import controlled
from tests.helpers import one_model
from tests.planned import groups_of, hypothesis, planned

STUDIES = 300
SKEWED = one_model(
    "rw", {"notation": "6A+"}, sampling={"alpha": {"dist": "Beta", "mu": 0.3, "sigma": 0.15}, "sd": 0.05}
) | {"measurement": {"non_learners": 0.3, "dropout": 0.1}}
GROUPS = groups_of(a=40, b=25) | {"effects": [{"parameter": "alpha", "group": "a", "d": 0.6}]}
SESSIONS = GROUPS | {"sessions": ["x", "y"], "stability": 0.7}
SESSIONS["effects"] = [{"parameter": "alpha", "group": "a", "session": "y", "d": 0.6}]
SELECTED = GROUPS | {"covariates": {"age": {"alpha": 0.6, "non_learners": 0.6}}}
CASES = {
    "groups": (GROUPS, hypothesis("a - b")),
    "another scale": (GROUPS, hypothesis("a - b", parameter="logit(alpha)")),
    "equivalence": (GROUPS, hypothesis("a - b", equivalence={"d": 1.5})),
    "sessions": (SESSIONS, hypothesis("y - x")),
    "interaction": (SESSIONS, hypothesis("group:session")),
    "one mean": (GROUPS, hypothesis(None, against=0.25)),
    "groups whose non-learners are older": (SELECTED, hypothesis("a - b")),
    "one mean, where non-learners are older": (SELECTED, hypothesis(None, against=0.25)),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_control_has_the_moments_that_are_assumed(monkeypatch, case):
    scores, result = [], hypothesis_evaluator.HypothesisEvaluator.result

    def noted(real, perfect, true_value):
        scores.extend((perfect.estimate[-1] - true_value) / np.sqrt(np.mean(perfect.error[-1] ** 2)))
        return controlled(real, perfect, true_value)

    def with_control(self, samples):
        self.controlled_power(samples)
        return result(self, samples)

    monkeypatch.setattr(hypothesis_evaluator, "controlled", noted)
    monkeypatch.setattr(hypothesis_evaluator.HypothesisEvaluator, "result", with_control)
    study, goal = CASES[case]
    bd.evaluate(planned(study, SKEWED, g=goal | {"test": "separate"}) | {"simulations": STUDIES}, workers=1)
    assert np.mean(scores) == pytest.approx(0, abs=3.5 / STUDIES**0.5)
    assert np.std(scores) == pytest.approx(1, abs=3.5 / (2 * STUDIES) ** 0.5)
