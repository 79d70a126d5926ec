"""Add-ons against plain NumPy, on stock models and on a user's."""

from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from scipy import special, stats

import bayesdesign as bd
from bayesdesign.analysis.extensions import Preferences, extended, suitable
from bayesdesign.engine.compiled import compile_model
from bayesdesign.inference.point import PointFitter
from bayesdesign.model.draws import Draws
from bayesdesign.model.trials import Task
from bayesdesign.simulation.agreement import agrees
from tests import textbook
from tests.helpers import REVERSAL, STOCK, normal, one_model, prose, save, setup_of
from tests.model.contract import TASKS, as_rows, planned_trials

ALL = ["kernel", "forgetting", "lapse"]
ONE_STIMULUS = Task.choice(1, 2)
BANDIT = {"reversal": {"trials": 60, "reversals": 2, "reward_probability": 0.8}}
DAY = {"trials": 12, "p_cs": {"A": 0.5, "B": 0.5}, "p_us": {"A": 0.8, "B": 0.2}}
TWO_DAYS = {"cues": ["A", "B"], "stages": [DAY, DAY | {"reset": True}]}
FADING = {"habituation": 0.1, "habituation_recovery": 0.75, "habituation_share": 0.7, "habituation_shift": 0.4}
slow = pytest.mark.slow


def model_of(use, **entry):
    return setup_of({"models": {"m": {"use": use, **entry}}}).models["m"]


def followed(use, design, values, **entry):
    """One simulated person's data, and each trial's log-likelihood at the values that made them."""
    scenario = one_model(use, design, sampling=values, fitting=values, **entry) | {"scale": "as_written"}
    data = bd.simulate(scenario, participants=1).data
    return data, bd.fit(scenario | {"analysis": {"check_fit": False}}, data).trials["loglik"].to_numpy()


@pytest.mark.parametrize(
    ("name", "kind", "add_ons"),
    [
        ("rw_softmax", "all at once", [*ALL, "preference", "preference_1"]),
        ("two_step_hybrid", "two steps", [*ALL, "preference"]),
        ("rw_diffusion", "limited offer", [*ALL, "preference"]),
        pytest.param("dual_sticky", "full feedback", ["kernel", "forgetting"], marks=slow),
        pytest.param("rw_choice_kernel", "plain", ["stickiness", "forgetting"], marks=slow),
        pytest.param("go_no_go", "plain", ["forgetting"], marks=slow),
    ],
)
def test_an_extended_model_simulates_scores_and_fits_as_the_textbook_says(name, kind, add_ons):
    task, draws = TASKS[kind], Draws(0, 0, 200)
    model = model_of(name, **{"with": add_ons}).settled(task.facts)
    compiled, truth = compile_model(model, task), model.sampling.values(model.sampling.scores(draws))
    trials, _ = compiled.simulator(None)(truth, planned_trials(task, 200, model.response.offers == 2), draws)
    assert agrees(compiled, truth, trials)
    at_truth = compiled.follow(truth, trials).loglik.sum(axis=1)
    for person in range(3):
        p, rows = dict(zip(model.names, truth[person])), as_rows(task, trials[person])
        assert at_truth[person] == pytest.approx(textbook.loglik(name, p, rows, task.options), abs=1e-6)
    fitter = PointFitter.of(compiled, model.fitting, False, "bic", False)
    assert (fitter(trials[:4], compiled.layout.pack(trials[:4]), Draws(0, 0, 4)).loglik >= at_truth[:4] - 1e-6).all()


def test_a_prediction_error_of_zero_counts_as_an_update():
    values = {"alpha": 1, "q0": 0.5, "beta": 3, "forgetting": 0.3}
    data, loglik = followed("rw_softmax", BANDIT, values, **{"with": ["forgetting"]})
    assert loglik.sum() == pytest.approx(textbook.loglik("rw_softmax", values, data))


class Counting:
    """It counts wins and tries, and keeps its last choice as an index. Its names clash with the kernel's."""

    response, parameters = "softmax", {"beta_kernel": (-5, 5)}
    initial = staticmethod(lambda p, task: {"wins": np.ones(2), "tries": np.full(2, 2.0), "kernel": 0})
    predict = staticmethod(lambda p, state, cues: state["wins"] / state["tries"])
    bias = staticmethod(lambda p, state, cues: p.beta_kernel * np.eye(2)[state["kernel"]])

    @staticmethod
    def update(p, state, cues, choice, outcome):
        state["wins"][choice] += outcome
        state["tries"][choice] += 1
        return state | {"kernel": choice}


def test_a_users_counts_decay_and_their_last_choice_does_not():
    values = {"beta": 4, "beta_kernel": -0.5, "forgetting": 0.2, "alpha_kernel": 0.3, "added_beta_kernel": 1.5}
    data, loglik = followed(Counting, BANDIT, values, **{"with": ["kernel", "forgetting"]})
    wins, tries, kernel, last, expected = np.ones(2), np.full(2, 2.0), np.zeros(2), 0, []
    for choice, outcome in zip(data["choice"].astype(int), data["outcome"]):
        expected.append(special.log_softmax(4 * wins / tries - 0.5 * np.eye(2)[last] + 1.5 * kernel)[choice])
        chosen, last = np.eye(2)[choice], choice
        wins = np.where(chosen, wins + outcome, wins + 0.2 * (1 - wins))
        tries = np.where(chosen, tries + 1, tries + 0.2 * (2 - tries))
        kernel += 0.3 * (chosen - kernel)
    np.testing.assert_allclose(loglik, expected)


PROBIT = """
import numpy as np
from scipy.special import ndtr
choices, parameters = True, {"gain": (0, 10)}
def mean(p, values): return [ndtr(p.gain * (values[k] - values[1 - k])) for k in (0, 1)]
def log_probability(p, values, choice): return np.log(mean(p, values)[choice])
def sample(p, values, noise): return noise.choice(mean(p, values))
"""


def test_a_users_response_without_a_bias_takes_the_kernel_as_value_and_lapses():
    values = {"alpha": 0.4, "gain": 2, "alpha_kernel": 0.3, "beta_kernel": 0.5, "lapse": 0.1}
    entry = {"response": save("probit.py", PROBIT), "with": ["kernel", "lapse"]}
    data, loglik = followed("rw_softmax", BANDIT, values, **entry)
    weights = np.log(list(textbook.equations("rw_softmax")(values | {"beta": 1}, textbook.trials_of(data))))
    lead = np.where(data["choice"] == 1, 1, -1) * (weights[:, 1] - weights[:, 0])
    np.testing.assert_allclose(np.exp(loglik), 0.9 * stats.norm.cdf(2 * lead) + 0.05)


def faded(data, start):
    """As FADING says, over two sessions of 12 trials."""
    t = np.arange(len(data)) % 12 + 0.25 * 12 * (np.arange(len(data)) >= 12)
    return 0.4 + 0.3 * start + (0.7 * start - 0.4) * np.exp(-0.1 * t)


def predictions(data, alpha):
    found = []
    for day in (data[:12], data[12:]):
        w = {"A": 0.0, "B": 0.0}
        for cue, outcome in zip(day["cue"], day["outcome"]):
            found.append(w[cue])
            w[cue] += alpha * (outcome - w[cue])
    return np.array(found)


@pytest.mark.parametrize("response", ["gaussian", "gaussian_ar1", "gaussian+rating"])
def test_a_response_habituates_towards_a_level(response):
    values = {"alpha": 0.3, "w0": 0, "intercept": 1, "slope": 2, "sd": 0.2} | FADING
    carried = 0.5 * response.endswith("ar1")
    values |= {"autocorrelation": carried} if carried else {}
    values |= {"rating_intercept": 0.3, "rating_slope": 0.4, "rating_sd": 0.02} if "+" in response else {}
    data, loglik = followed("rw", TWO_DAYS, values, response=response, **{"with": ["habituation"]})
    noise = data["response"].to_numpy() - faded(data, 1 + 2 * predictions(data, 0.3))
    share = carried * (np.arange(24) % 12 > 0)
    expected = stats.norm.logpdf(noise, share * np.roll(noise, 1), 0.2 * np.sqrt(1 - share**2))
    if "+" in response:
        expected += stats.norm.logpdf(data["rating"], 0.3 + 0.4 * predictions(data, 0.3), 0.02)
    np.testing.assert_allclose(loglik, expected)


LOGISTIC = """
import numpy as np
parameters = {"width": (0.01, 1)}
def mean(p, prediction): return prediction
def log_probability(p, prediction, response):
    z = (response - prediction) / p.width
    return -z - 2 * np.log(1 + np.exp(-z)) - np.log(p.width)
def sample(p, prediction, noise): return prediction + p.width * noise.logistic()
"""


def test_the_prediction_habituates_in_a_users_response_without_a_slope():
    entry = {"response": save("logistic.py", LOGISTIC), "with": ["habituation"]}
    data, loglik = followed("rw", TWO_DAYS, {"alpha": 0.3, "w0": 0, "width": 0.1} | FADING, **entry)
    np.testing.assert_allclose(
        loglik, stats.logistic.logpdf(data["response"], faded(data, predictions(data, 0.3)), 0.1)
    )


@pytest.mark.parametrize(
    ("use", "entry", "possible"),
    [
        ("rw_softmax_sticky", {}, ALL),
        ("rw_softmax", {"response": "softmax_lapse"}, ["kernel", "forgetting"]),
        ("go_no_go", {"fitting": {"lapse": 0}}, ALL),
        ("rw_choice_kernel", {}, ["forgetting", "lapse"]),
        ("rw_choice_kernel", {"fitting": {"alpha_kernel": 1}}, ALL),
        ("rw_counterfactual", {}, ["kernel", "lapse"]),
        ("win_stay_lose_shift", {}, ["kernel", "lapse"]),
        ("kalman_bandit", {}, ALL),
        ("kalman_bandit", {"fitting": {"decay": 0.9}}, ["kernel", "lapse"]),
        ("rw", {}, ["habituation"]),
        ("rw", {"response": "scr+rating"}, []),
        ("rw", {"response": "scr", "fitting": {"habituation": 0}}, ["habituation"]),
    ],
)
def test_a_model_can_take_on_the_habits_that_it_lacks(use, entry, possible):
    model = model_of(use, **entry)
    task = ONE_STIMULUS if model.response.choices else TASKS["compounds"]
    assert model.possible_add_ons(task) == possible
    for name in possible:
        larger = model.with_add_on(name)
        assert larger.free.keys() > model.free.keys() and name not in larger.possible_add_ons(task)
        larger.structure.check_add_ons(task)


@pytest.mark.parametrize(
    ("use", "entry", "options", "gained"),
    [
        ("rw_softmax", {}, 2, {"preference"}),
        ("rw_softmax", {}, 4, {"preference", "preference_1", "preference_2"}),
        ("rw_softmax", {}, 5, set()),
        ("baseline_softmax", {}, 2, set()),
        ("baseline_softmax", {}, 3, {"preference_1"}),
        ("biased_guess", {}, 2, set()),
        ("go_no_go", {}, 2, set()),
        ("go_no_go", {"fitting": {"go_bias": 0}}, 2, {"preference"}),
    ],
)
def test_a_model_can_take_on_the_preferences_that_it_lacks(use, entry, options, gained):
    model = model_of(use, **entry)
    larger = extended(model, suitable((Preferences(options),), model, Task.choice(1, options)))
    assert larger.free.keys() - model.free.keys() == gained


def test_forgetting_is_not_offered_where_it_could_not_be_compiled():
    assert STOCK["rw_softmax"].possible_add_ons(Task.choice(64, 2)) == ["kernel", "lapse"]


def test_extending_a_model_gives_what_a_scenario_declares():
    entry = {"fitting": {"beta": normal(3, 1)}, "correlations": {"alpha": {"q0": 0.2}}}
    plain = model_of("rw_softmax", **entry)
    extended = plain.with_add_on("kernel").with_varying("beta", ["a", "b"]).with_add_on("forgetting")
    assert extended == model_of("rw_softmax", vary={"beta": ["a", "b"]}, **{"with": ["forgetting", "kernel"]}, **entry)
    compiled = compile_model(plain.with_add_on("kernel").with_add_on("forgetting"), ONE_STIMULUS)
    assert compile_model(plain.with_add_on("forgetting").with_add_on("kernel"), ONE_STIMULUS) is compiled
    assert compiled.equations.response.fast_path == "softmax"
    assert cloudpickle.loads(cloudpickle.dumps(compiled.structure)).names == compiled.names


def test_the_shift_of_habituation_scales_with_the_data():
    model = STOCK["rw"].with_scale_factor(100).with_add_on("habituation")
    assert model == STOCK["rw"].with_add_on("habituation").with_scale_factor(100)
    assert model.free["habituation_shift"].upper == 1000


def test_a_non_learner_habituates_and_has_no_other_habit():
    def means(model, task):
        model, draws = model.settled(task.facts), Draws(0, 0, 1)
        compiled, truth = compile_model(model, task).non_learner, model.sampling.values(model.sampling.scores(draws))
        trials, _ = compiled.simulator(None)(truth, planned_trials(task, 1, False), draws)
        return compiled.follow(truth, trials).means

    np.testing.assert_allclose(means(model_of("rw_softmax", **{"with": ALL}), TASKS["plain"]), 0.5)
    fading = model_of("rw", sampling={"intercept": 1} | FADING, **{"with": ["habituation"]})
    np.testing.assert_allclose(means(fading, TASKS["compounds"]).ravel(), 0.7 + 0.3 * np.exp(-0.1 * np.arange(120)))


@pytest.mark.parametrize(
    ("use", "entry", "problem"),
    [
        ("rw", {"with": ["kernel"]}, "kernel extends choice models"),
        ("rw_softmax", {"with": ["habituation"]}, "habituation extends conditioning models"),
        ("rw", {"with": ["habituation"], "response": "scr"}, "has habituation of its own"),
        ("win_stay_lose_shift", {"with": ["forgetting"]}, "nothing to forget"),
        ("rw_softmax", {"with": ["lapses"]}, "'lapses' is not allowed"),
    ],
)
def test_an_add_on_without_a_meaning_is_refused(use, entry, problem):
    with pytest.raises(bd.InputError, match=problem) as refusal:
        bd.simulate(one_model(use, **entry))
    assert "models.m.with" in str(refusal.value)


@pytest.mark.parametrize(
    ("learner", "stock"),
    [("q_sticky", "rw_softmax_sticky"), ("q_kernel", "rw_choice_kernel"), ("choice_kernel", "choice_kernel")],
)
def test_an_earlier_pilots_declaration_keeps_its_meaning(learner, stock):
    entry = setup_of(one_model(stock)).scenario.models["m"].document()
    declaration = {"learner": learner} | {key: entry[key] for key in ("response", "sampling", "fitting")}
    assert model_of(save("pilot.yaml", declaration)) == STOCK[stock]


@slow
def test_add_ons_reach_the_methods_and_the_resolved_scenario():
    scenario = one_model("rw_choice_kernel", REVERSAL, **{"with": ["forgetting"]}) | {
        "goals": {"g": {"type": "estimation_error", "parameter": "forgetting"}},
        "robustness": {"careless": {"models": {"m": {"with": ["lapse"]}}}},
        "simulations": 8,
    }
    text = prose(bd.evaluate(scenario, out="out").page.methods)
    assert "In m, a choice kernel" in text and "at the rate forgetting" in text
    assert "In the people simulated as m, the choice was random" in text
    assert setup_of(Path("out/resolved.yaml")).models == setup_of(scenario).models


@slow
def test_a_pilots_declaration_keeps_the_add_ons():
    scenario = one_model("rw_softmax", BANDIT, **{"with": ["forgetting"]})
    bd.pilot(scenario, bd.simulate(scenario, participants=12), out="out")
    model = model_of("out/m_pilot.yaml")
    assert model.structure.add_ons == ("forgetting",) and model.sampling["forgetting"].versions
