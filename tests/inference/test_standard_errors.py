"""Standard errors of point fits, against regression's formulas and against the scatter of the estimates."""

from dataclasses import replace

import numpy as np
import pytest

from bayesdesign.goals.base.evaluator import Cohort, Kept, Need
from bayesdesign.inference.estimators import fitter_for
from bayesdesign.model.draws import Draws
from bayesdesign.simulation.people import CohortSimulator
from bayesdesign.simulation.pipeline import Pipeline
from bayesdesign.spec.models import Analysis
from tests.helpers import one_model, setup_of


def fitted(scenario, people):
    setup = setup_of(scenario)
    need = Need(Cohort("m", setup.models["m"]), people, ("m",), kept=Kept(errors=True))
    pipeline = Pipeline.of(setup, setup.schedule(setup.scenario.designs["d"]), need, 0)
    return pipeline(0, people).fits["m"]


@pytest.mark.parametrize("method", ["mle", "map"])
@pytest.mark.parametrize(
    ("use", "design", "truth"),
    [
        ("rw", {"notation": "40A+/10A-/10B+/40B- | 10A+/40A-/40B+/10B-"}, {"alpha": 0.3, "sd": 0.1}),
        (
            "rw_softmax",
            {"reversal": {"trials": 1000, "reverse_every": 20, "reward_probability": 0.8}},
            {"alpha": 0.4, "beta": 4},
        ),
    ],
)
def test_errors_match_the_scatter_of_the_estimates(use, design, truth, method):
    fits = fitted(one_model(use, design, sampling=truth) | {"analysis": {"method": method}}, 1000)
    for j, name in enumerate(fits.names):
        if name in fits.free:
            assert np.sqrt(np.mean(fits.errors[:, j] ** 2)) == pytest.approx(fits.estimates[:, j].std(), rel=0.1), name
        else:
            assert np.isnan(fits.errors[:, j]).all()


@pytest.mark.parametrize("response", ["rating", "scr"])
def test_a_censored_responses_errors_match_the_scatter(response):
    design = {"notation": "120A+/30A-/30B+/120B- | 30A+/120A-/120B+/30B-"}
    truth = {"alpha": 0.3, "intercept": 0, "sd": 0.2} | ({"habituation": 0.002} if response == "scr" else {})
    fits = fitted(one_model("rw", design, response=response, sampling=truth, fitting={"w0": 0}), 1000)
    free = [fits.names.index(name) for name in fits.free]
    errors = np.sqrt(np.mean(fits.errors[:, free] ** 2, axis=0))
    np.testing.assert_allclose(errors, fits.estimates[:, free].std(axis=0), rtol=0.1)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e18])
def test_a_mean_has_its_textbook_error_in_any_unit(unit):
    setup = setup_of(one_model("baseline_gaussian", {"notation": "50A+"}))
    schedule, model = setup.schedule(setup.scenario.designs["d"]), setup.models["m"]
    trials = CohortSimulator.of(setup, schedule, Cohort("m", model), 0).simulate(0, 5)[1]
    trials = replace(trials, response=unit * trials.response)
    fitter = fitter_for(model.with_scale_factor(unit), schedule.task, Analysis(), with_errors=True)
    fits, sd = fitter(trials, fitter.layout.pack(trials), Draws(0, 0, 5)), trials.response.std(axis=1)
    np.testing.assert_allclose(fits.errors[:, fits.names.index("intercept")], sd / 50**0.5, rtol=1e-5)
    np.testing.assert_allclose(fits.errors[:, fits.names.index("sd")], sd / 100**0.5, rtol=1e-5)


def test_an_estimate_at_a_bound_has_no_error():
    fits = fitted(one_model("rw_softmax", sampling={"alpha": 0.95}), 100)
    assert fits.at_bound.any() and np.isnan(fits.errors[fits.at_bound]).all()
